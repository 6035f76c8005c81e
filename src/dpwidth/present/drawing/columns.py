"""Panels in the user's own coordinates."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from dpwidth.geometry import bending
from dpwidth.present.draping import visible
from dpwidth.present.drawing.log_axis import set_log
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import (
    BASEMAP_LOOK,
    BOUNDS_LOOK,
    Canvas,
    padded,
    widened,
)
from dpwidth.present.drawing.style import NAVY, SHAPES, TINT, heading, plain
from dpwidth.present.drawing.svg import repeated
from dpwidth.present.presenter import Shape
from dpwidth.present.words import printable
from dpwidth.releases.lengths import distorted, units_agree
from dpwidth.releases.printing import on_the_map
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

_LONGEST_NAME = 40
# Matplotlib's arithmetic fails near the ends of the floats, so larger sizes get a power of ten.
_PLAIN_DIGITS = 12
# A view passes the bounds by this share of its size, which shows their edge and no tick beyond.
_BEYOND = 0.02
# The powers of ten that a log axis can show.
_DECADES = (-323, 300)


def power_of_ten(size: float) -> float:
    """What lengths of about this size are divided by before they are drawn. Most often 1."""
    digits = round(math.log10(size))
    return float(10.0**digits) if abs(digits) > _PLAIN_DIGITS else 1.0


def unit_name(domain: Domain) -> str:
    if domain.plane is not None:
        return "metres on the map" if distorted(domain) else "metres"
    if domain.system is not None:
        return domain.system.units + on_the_map(domain)
    if domain.log and domain.scale is None:
        return "natural-log units" if units_agree(domain) else "own and natural-log units"
    return "the columns' units" if domain.scale is None else "units of the scale"


@dataclass(frozen=True)
class View:
    """The columns as they are drawn. One on a log scale is drawn as its logarithm to base 10, on a
    log axis, so Matplotlib is given `in_data` of what is drawn."""

    names: list[str]
    #: What each column is divided by, from the user's values and from those on the plane.
    powers: Floats
    steps: Floats
    #: One (low, high) row a column.
    bounds: Floats
    log: tuple[int, ...]

    @classmethod
    def of(cls, domain: Domain) -> Self:
        powers = np.array([power_of_ten(high - low) for low, high in domain.bounds])
        powers[log := list(domain.log)] = 1
        given = domain.columns or [f"column {i + 1}" for i in range(domain.dimension)]
        names = []
        for name, power in zip(given, powers, strict=True):
            short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
            names.append(printable(short) + ("" if power == 1 else f" / {power:g}"))
        steps = powers / np.array(domain.scale or 1.0)
        bounds = np.array(domain.bounds) / powers[:, None]
        steps[log] *= math.log(10)
        bounds[log] = np.log10(bounds[log])
        return cls(names, powers, steps, bounds, domain.log)

    def in_data(self, places: Floats, columns: Sequence[int]) -> Floats:
        """Drawn places, whose last axis is these columns, in the coordinates of the axes."""
        logs = np.isin(columns, self.log)
        return np.where(logs, 10 ** places.clip(*_DECADES), places) if logs.any() else places

    def set_axis(self, axes: Axes, name: str, column: int, limits: Floats) -> None:
        """Give the axis "x" or "y" a column's scale and label, and these drawn limits."""
        if column in self.log:
            set_log(axes, name)
        label = self.names[column] + " (log scale)" * (column in self.log)
        axes.set(**{f"{name}lim": self.in_data(limits, [column]), f"{name}label": label})

    def around(self, points: Floats, columns: tuple[int, ...]) -> Floats:
        """The corners of a view of points in these columns. It ends just beyond the bounds."""
        limits, (low, high) = padded(points), self.bounds[list(columns)].T
        room = _BEYOND * (limits[1] - limits[0])
        low, high = np.minimum(low, points.min(axis=0)), np.maximum(high, points.max(axis=0))
        return np.asarray(limits.clip(low - room, high + room))

    def dress(self, axes: Axes, pair: tuple[int, int], limits: Floats) -> None:
        """Label a panel of two columns, set its limits, and mark the bounds."""
        (left, bottom), (right, top) = self.in_data(self.bounds[list(pair)].T, pair)
        plain(axes)
        edge = Rectangle((left, bottom), right - left, top - bottom, fill=False, **BOUNDS_LOOK)
        axes.add_artist(edge).set(zorder=SHAPES, in_layout=False)
        for name, column, ends in zip("xy", pair, limits.T, strict=True):
            self.set_axis(axes, name, column, ends)
        # Values of many digits need room.
        long = (abs(limits).max(axis=0) > 1e4 * np.minimum(np.ptp(limits, axis=0), 100))[0]
        axes.locator_params(nbins=3 if long else 6)

    def pairs(self, picture: Figure) -> tuple[dict[tuple[int, int], Axes], Axes]:
        """A triangle of panels, one for each pair of columns, and a spare one at the top right."""
        size = len(self.names) - 1
        grid = picture.add_gridspec(size, size)
        panels = {
            (i, j): picture.add_subplot(grid[j - 1, i])
            for i, j in itertools.combinations(range(size + 1), 2)
        }
        return panels, picture.add_subplot(grid[: size // 2, size - size // 2 :])

    def blank(self, axes: Axes) -> None:
        """The bounds of the first column, or of the first two, with nothing in them."""
        if len(self.names) > 1:
            self.dress(axes, (0, 1), self.around(self.bounds[:2].T, (0, 1)))
        else:
            self._line(axes, self.bounds[0])

    def interval(self, axes: Axes, ends: Floats, *, close: bool = False) -> None:
        """The part within the bounds of the interval with these ends on the plane."""
        low, high = np.sort(ends.ravel()) / self.steps[0]
        kept = np.clip([low, high], *self.bounds[0])
        if low <= kept[0] and kept[1] <= high:
            axes.axvspan(*self.in_data(kept, [0]), facecolor=TINT, edgecolor=NAVY)
        self._line(axes, kept if close else self.bounds[0])

    def intervals(self, picture: Figure, ends: Floats) -> float:
        """Both views of an interval. Returns the height needed."""
        for axes, close in zip(picture.subplots(2), (False, True), strict=True):
            self.interval(axes, ends, close=close)
            heading(axes, "Close up" if close else "Within the bounds")
        return 2.6

    def _line(self, axes: Axes, shown: Floats) -> None:
        plain(axes)
        axes.vlines(self.in_data(self.bounds[0], [0]), 0, 1, **BOUNDS_LOOK)
        self.set_axis(axes, "x", 0, self.around(shown[:, None], (0,))[:, 0])
        axes.set(ylim=(0, 1), yticks=[])


def tidy(panels: dict[tuple[int, int], Axes]) -> float:
    """Keep the labels on the outside of a triangle of panels. Returns the height needed."""
    for axes in panels.values():
        axes.label_outer()
        axes.locator_params(nbins=3)
    return 5.8 if len(panels) < 6 else 7.5


class Columns(Canvas):
    """Two columns that are no longitude and latitude."""

    #: A panel shows true angles unless what it shows is this many times as long as it is wide.
    most_stretch = 2.5

    def __init__(self, domain: Domain, points: Floats | None, basemap: Any, also: Floats) -> None:
        self.domain, self.view, self.basemap = domain, View.of(domain), basemap
        shown = self.view.bounds.T if points is None else self.placed(points)
        self.has_log = bool(domain.log)
        for i in domain.log:
            # What is not positive has no place on a log axis.
            also = also[also[:, i] > 0]
            also[:, i] = np.log10(also[:, i])
        tight = self.view.around(np.concatenate([shown, also]), (0, 1))
        self.limits, self.ratio = tight, 0.7
        across, up = np.log(self.limits[1] - self.limits[0]) + np.log(self.view.steps)
        if abs(across - up) < math.log(self.most_stretch):
            self.limits, self.ratio = widened(self.limits, self.view.steps[1] / self.view.steps[0])
            # The room that this adds is better spent within the bounds than beyond them.
            beyond = np.maximum((self.limits - self.view.bounds.T) * [[-1], [1]], 0)
            slack = tight[0] - self.limits[0]
            self.limits += np.clip(beyond[0] - beyond[1], -slack, slack)

    def placed(self, points: Floats) -> Floats:
        return points / self.view.steps

    def on_plane(self, places: Floats) -> Floats:
        low, high = self.view.bounds.T
        within = ((low <= places) & (places <= high)).all(axis=1, keepdims=True)
        return np.where(within, places, np.nan) * self.view.steps

    def traced(self, shape: Shape) -> Trace:
        placed = shapely.transform(visible(shape, self.domain), self.placed)
        return Trace.of(placed).moved(self.in_data)

    def in_data(self, places: Floats) -> Floats:
        return self.view.in_data(places, (0, 1))

    @property
    def shows_bounds(self) -> bool:
        low, high = self.view.bounds.T
        return bool((self.limits[0] < low).any() or (self.limits[1] > high).any())

    def dress(self, axes: Axes, *, small: bool = False) -> None:
        self.frame(axes, small)
        if self.basemap is not None and len(self.basemap):
            self._basemap.stroke(axes, gid=repeated("edges"), **BASEMAP_LOOK)

    def frame(self, axes: Axes, small: bool) -> None:
        """Set the limits and the labels, and mark the bounds."""
        self.view.dress(axes, (0, 1), self.limits)
        axes.set_box_aspect(self.ratio)
        if small:
            axes.locator_params(nbins=4)

    @functools.cached_property
    def _basemap(self) -> Trace:
        if not self.has_log:
            return Trace.of(self.basemap).moved(lambda values: values / self.view.powers)
        areas = shapely.get_dimensions(self.basemap) == 2
        lines = np.where(areas, shapely.boundary(self.basemap), self.basemap)
        lines = shapely.get_parts(shapely.clip_by_rect(lines, *np.ravel(self.domain.bounds, "F")))
        lines = bending.to_plane(lines[shapely.get_dimensions(lines) == 1], self.domain)
        return Trace.of(lines).moved(lambda points: self.in_data(self.placed(points)))
