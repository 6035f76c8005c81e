"""The map of eastings and northings, whose axes are in the user's own system."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from dpwidth.present.drawing import style
from dpwidth.present.drawing.backdrop import OnEarth, seams
from dpwidth.present.drawing.columns import Columns
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.surroundings import around
from dpwidth.present.words import printable
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe import MOST_DISTORTION
from dpwidth.terms.globe.projections import metres_between


class Projected(Columns, OnEarth):
    most_stretch = np.inf

    def __init__(self, domain: Domain, points: Floats | None, basemap: Any, also: Floats) -> None:
        super().__init__(domain, points, basemap, also)
        assert domain.system is not None
        self.system = domain.system
        self.taken_in = np.empty((0, 2)) if points is None else self.placed(points)
        names = self.view.names if domain.columns else ("easting", "northing")
        self.view = replace(
            self.view, names=[printable(f"{n} ({self.system.unit})") for n in names]
        )

    @functools.cached_property
    def metres(self) -> float:
        middle = self.limits.mean(axis=0).clip(*self.view.bounds.T)
        step = min(np.ptp(self.limits[:, 0]), np.ptp(self.view.bounds[0])) / 100
        # Toward the middle of the bounds, all of which are on the globe.
        beside = middle + np.copysign([step, 0], self.view.bounds[0].mean() - middle[0])
        ends = self.system.to_degrees(np.array([middle, beside]))
        return float(metres_between(*ends[:1].T, *ends[1:].T)[0] * np.ptp(self.limits[:, 0]) / step)

    def true_at(self) -> str:
        least, most = self.system.scale_range
        return " at the middle" if most > (1 + MOST_DISTORTION) * least else ""

    def trace(self, geometries: Any) -> Trace:
        degrees = Trace.of(around(geometries, self.system, self.limits), seams)
        return Trace(*map(_shown, degrees.moved(functools.partial(self.system.from_crs, None))))

    def trace_basemap(self) -> Trace:
        return Trace.of(self.basemap)

    def dress(self, axes: Axes, *, small: bool = False) -> None:
        self.frame(axes, small)
        axes.locator_params(axis="x", nbins=2 if small else 6)
        axes.locator_params(axis="y", nbins=4 if small else 8)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda value, _: style.coordinate(value))
        self.draw_backdrop(axes, small)
        if not small:
            self.draw_scale_bar(axes, small)


def _shown(path: Path) -> Path:
    """Without the vertices that have no image, such as a pole on Mercator's map."""
    vertices, codes = np.asarray(path.vertices), np.asarray(path.codes)
    kept = np.isfinite(vertices).all(axis=1)
    lines = np.cumsum(codes == Path.MOVETO)[kept]
    return Path(vertices[kept], np.where(np.diff(lines, prepend=0), Path.MOVETO, Path.LINETO))
