"""The fattened frame: a thin shape turned level and stretched across, so that it can be seen."""

import math
from textwrap import fill
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes

from dpwidth.geometry.ground import within_bounds
from dpwidth.present.draping import visible
from dpwidth.present.drawing import style
from dpwidth.present.drawing.columns import power_of_ten, unit_name
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import Canvas, padded
from dpwidth.present.presenter import Shape
from dpwidth.releases.lengths import distorted
from dpwidth.releases.printing import length_symbol, on_the_map
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# A shape is thin if its breadth is under this share of the main panel's width.
_THIN = 0.04


def is_thin(sheet: Canvas, points: Floats) -> bool:
    """Whether points of the plane come out as a mere stroke on the sheet."""
    shares = (sheet.placed(points) - sheet.limits[0]) / np.ptp(sheet.limits, axis=0)
    shares = shares[np.isfinite(shares).all(axis=1)] * [1, sheet.ratio]
    sides = _sides(shares) if len(shares) else None
    return sides is not None and bool(np.hypot(*sides[1]) < _THIN < np.hypot(*sides[0]) / 4)


class Fattened(Canvas):
    """Lengths along and across the least rectangle around some points."""

    ratio = 0.3

    def __init__(self, domain: Domain, points: Floats) -> None:
        self.domain, self.origin = domain, points[0]
        size = abs(points - self.origin).max()
        sides = _sides((points - self.origin) / size)
        along = (points[np.hypot(*(points - self.origin).T).argmax()] - self.origin) / size
        along = along if sides is None else sides[0]
        along = along / math.copysign(math.hypot(*along), along[0])
        self.turn = np.array([along, [-along[1], along[0]]])
        turned = (points - self.origin) @ self.turn.T
        low, lengths = turned.min(axis=0), np.ptp(turned, axis=0)
        self.origin = self.origin + np.array([low[0], low[1] + lengths[1] / 2]) @ self.turn
        #: The middles of the rectangle's short sides, on the plane.
        self.ends = np.array([self.origin, self.origin + lengths[0] * along])
        lengths = np.where(lengths > 0, lengths, lengths[0])
        scales = self._ground_scales(lengths)
        sizes, self.units = zip(*(_unit(domain, each) for each in lengths * scales), strict=True)
        self.steps = np.array(sizes) / scales
        self.limits = padded(self.placed(points)) * [1, 1.25]

    def _ground_scales(self, lengths: Floats) -> Floats:
        """What a unit along and a unit across come to on the ground, where the plane distorts."""
        if self.domain.plane is None or not distorted(self.domain):
            return np.ones(2)
        middle = self.turn @ self.ends.mean(axis=0)
        ground = self.domain.plane.ground
        return ground.sides(self.turn, middle - lengths / 2, middle + lengths / 2) / lengths

    def placed(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ self.turn.T / self.steps)

    def on_plane(self, places: Floats) -> Floats:
        points = self.origin + (places * self.steps) @ self.turn
        return np.where(within_bounds(self.domain, points)[:, None], points, np.nan)

    def traced(self, shape: Shape) -> Trace:
        return Trace.of(shapely.transform(visible(shape, self.domain), self.placed))

    def dress(self, axes: Axes, *, small: bool = False) -> None:
        style.plain(axes)
        self.set_limits(axes)
        axes.set(xlabel=f"along ({self.units[0]})", ylabel=fill(f"across ({self.units[1]})", 20))
        axes.locator_params(axis="y", nbins=4)
        style.heading(axes, "In the fattened frame: from A to B, stretched across", 80)

    def mark_ends(self, axes: Axes, sheet: Canvas) -> None:
        """Name the shape's ends on a sheet."""
        disc = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": style.INK}
        looks: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "size": style.SMALL,
            "color": style.INK,
        }
        ends = sheet.placed(self.ends)
        # Each stands a little beyond its end, and hides none of the shape.
        for name, place in zip("AB", sheet.in_data(ends + (ends - ends[::-1]) / 30), strict=True):
            if np.isfinite(place).all():
                axes.annotate(name, tuple(place), bbox=disc, zorder=style.NOTES, **looks)


def _sides(points: Floats) -> Floats | None:
    """The long and the short side of the least rectangle around the points, unless it is flat."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shapely.multipoints(points)))
    if len(corners) < 4:
        return None
    sides = np.diff(corners[:3], axis=0)
    return np.asarray(sides[np.argsort(-np.hypot(*sides.T))])


def _unit(domain: Domain, length: float) -> tuple[float, str]:
    if domain.plane is not None:
        return (1000.0, "km") if length >= 2000 else (1.0, "m")
    if length_symbol(domain) == "m" and length >= 2000:
        return 1000.0, "km" + on_the_map(domain)
    power = power_of_ten(length)
    return power, unit_name(domain) + ("" if power == 1 else f" / {power:g}")
