"""The usual map, on which meridians are upright and parallels level."""

import functools
import math
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dpwidth.present.drawing import style
from dpwidth.present.drawing.backdrop import seams
from dpwidth.present.drawing.globe.base import Map, latitude, longitude, near
from dpwidth.present.drawing.paths import Trace
from dpwidth.present.drawing.sheet import padded, widened
from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane

# From this many degrees of latitude on, a scale bar names the one at which it is true.
_TALL = 3
_DEGREE_STEPS = [1, 2, 3, 5, 10]


class NorthUp(Map):
    """The axes' own coordinates are degrees. East of the antimeridian they run on past 180."""

    def __init__(self, plane: Plane, basemap: Any, middle: float, shown: Floats) -> None:
        super().__init__(plane, basemap, middle)
        self.taken_in = self.drawn(shown)
        limits = padded(self.taken_in)
        limits[:, 1] = limits[:, 1].clip(-90, 90)
        self.aspect = 1 / math.cos(math.radians(limits[:, 1].mean()))
        limits, _ = widened(limits, self.aspect)
        self.limits = limits.clip((middle - 180, -90), (middle + 180, 90))
        across, up = self.limits[1] - self.limits[0]
        self.ratio = up * self.aspect / across

    def drawn(self, degrees: Floats) -> Floats:
        return np.column_stack([near(degrees[:, 0], self.middle), degrees[:, 1]])

    def degrees(self, places: Floats) -> Floats:
        return places

    def true_at(self) -> str:
        south, north = self.limits[:, 1]
        return f" at {latitude(round((south + north) / 2))}" if north - south > _TALL else ""

    def placed_cells(self, rings: Floats) -> Floats:
        placed = super().placed_cells(rings)
        placed[..., 0] = near(placed[..., 0], placed[:, :1, 0])
        return placed

    def trace(self, geometries: Any) -> Trace:
        # With room for a reader who pans, or who shares the axes with another map.
        size = self.limits[1] - self.limits[0]
        low, high, pieces = self.limits[0] - size / 2, self.limits[1] + size / 2, []
        for turn in range(math.floor((low[0] + 180) / 360), math.floor((high[0] + 180) / 360) + 1):
            shift = np.array([360.0 * turn, 0])
            kept = shapely.clip_by_rect(geometries, *(low - shift), *(high - shift))
            pieces.append(shapely.transform(kept, functools.partial(np.add, shift)))
        return Trace.of(np.concatenate(pieces), seams)

    def graticule(self, axes: Axes, most: int) -> None:
        # A longitude of many digits needs room.
        across = most if np.ptp(self.limits[:, 0]) > 0.1 else most // 2 + 1
        for axis, name, bins in ((axes.xaxis, longitude, across), (axes.yaxis, latitude, most)):
            steps = _DEGREE_STEPS if np.ptp(self.limits[:, 0]) > 60 else [1, 2, 5, 10]
            axis.set_major_locator(MaxNLocator(bins, steps=steps))
            axis.set_major_formatter(name)
        axes.set_axisbelow(True)
        axes.grid(True, color=style.FAINT, linewidth=0.4, alpha=0.5, linestyle="-")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_zorder(style.GROUND + 0.1)
