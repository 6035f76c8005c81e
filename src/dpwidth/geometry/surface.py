"""A heat map as a smooth surface, and the areas in which it is above a level.

Each cell's people are spread by a cubic B-spline about as wide as the cell. The sum is taken on
lines that crowd where the cells are small, and is linear on the four triangles into which
each rectangle between them is cut by its diagonals.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import contourpy
import numpy as np
import shapely

from dpwidth.geometry.tiling import Tiling
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.native import in_parallel, kernel
from dpwidth.terms.arrays import Floats, Ints

# The most lines each way, and how many a spline wants for each of its widths.
_MOST_LINES, _LINES_A_WIDTH = 768, 3
# A contour that crosses more lines than this is mostly noise, and is drawn on coarser ones.
_MOST_CROSSINGS = 2**13
_RAGGED = contourpy.FillType.ChunkCombinedOffsetOffset


class Sheet(NamedTuple):
    """One square's people a unit area, at the crossings of the lines `us` and `vs`."""

    window: Window
    us: Floats
    vs: Floats
    heights: Floats

    @property
    def areas(self) -> Floats:
        """The unit area that each crossing stands for."""
        return np.asarray(np.outer(_stretches(self.us), _stretches(self.vs)) * self.window.area)

    def crossings(self, level: float) -> int:
        """How often the contour at this level crosses a line."""
        above = self.heights > level
        return sum(int(np.diff(above, axis=axis).sum()) for axis in range(2))

    def coarser(self) -> "Sheet":
        """This sheet, averaged onto every other line."""
        us, heights = _halved(self.us, self.heights)
        vs, heights = _halved(self.vs, heights.T)
        return Sheet(self.window, us, vs, np.ascontiguousarray(heights.T))

    def at(self, places: Floats) -> Floats:
        """The heights at (n, 2) unit places: 0 outside the window."""
        inward = self.window.inward(places)
        u, v = (
            np.interp(values, lines, np.arange(len(lines)))
            for values, lines in zip(inward.T, (self.us, self.vs), strict=True)
        )
        i, j = (
            np.minimum(u, len(self.us) - 2).astype(int),
            np.minimum(v, len(self.vs) - 2).astype(int),
        )
        low, high = (
            self.heights[i, k] * (i + 1 - u) + self.heights[i + 1, k] * (u - i) for k in (j, j + 1)
        )
        within = ((inward >= 0) & (inward <= 1)).all(axis=1)
        return np.where(within, low * (j + 1 - v) + high * (v - j), 0.0)

    def above(self, level: float) -> Any:
        """The polygons, in unit places, in which the height is above `level`."""
        lines = contourpy.contour_generator(
            self.us, self.vs, self.heights.T, fill_type=_RAGGED, quad_as_tri=True
        )
        filled: Any = lines.filled(level, np.inf)
        [places], [rings], [outers] = filled
        if places is None:
            return np.empty(0, object)
        found = shapely.from_ragged_array(shapely.GeometryType.POLYGON, places, (rings, outers))
        return shapely.transform(found, self.window.outward)


@dataclass(frozen=True)
class Surface:
    """The greatest of its sheets."""

    sheets: tuple[Sheet, ...]

    @classmethod
    def of(cls, tiling: Tiling, windows: list[Window], people: Floats, widths: Floats) -> Self:
        """The sum of splines with these widths, in their cells' squares."""
        middles = tiling.lows + tiling.sides[:, None] / 2

        def sheet(square: int) -> Sheet:
            own = (tiling.squares == square) & (people > 0)
            return _sheet(windows[square], middles[own], widths[own], people[own])

        return cls(tuple(in_parallel(sheet, range(len(windows)))))

    def levels(self, shares: Floats) -> tuple[Floats, Floats]:
        """The levels above which these shares of the surface's people lie, and the areas there."""
        heights, areas, held = self._ranked
        last = held.searchsorted(shares * held[-1])
        # Just below a height, so that a plateau is inside.
        return heights[last] * (1 - 2**-20), areas[last]

    @property
    def people(self) -> float:
        return float(self._ranked[2][-1])

    @cached_property
    def _ranked(self) -> tuple[Floats, Floats, Floats]:
        """The heights, falling, with the area and the people at each or above it."""
        heights = np.concatenate([sheet.heights.ravel() for sheet in self.sheets])
        areas = np.concatenate([sheet.areas.ravel() for sheet in self.sheets])
        # Sorting is far quicker than `argsort`, so each height's last bits give way to its place.
        last = (1 << len(heights).bit_length()) - 1
        keys = np.sort(heights.view(np.int64) & ~last | np.arange(len(heights)))[::-1]
        heights, areas = (keys & ~last).view(np.float64), areas[keys & last]
        return heights, np.cumsum(areas), np.cumsum(heights * areas)

    def smooth_at(self, share: float) -> "Surface":
        """This surface, or a coarser one if the contour that holds this share would be ragged."""
        [level], _ = self.levels(np.array([share]))
        if sum(sheet.crossings(level) for sheet in self.sheets) <= _MOST_CROSSINGS:
            return self
        return Surface(tuple(sheet.coarser() for sheet in self.sheets)).smooth_at(share)

    def above(self, level: float) -> Any:
        """The polygons, in unit places, in which some sheet is above `level`. They may overlap."""
        return np.concatenate([sheet.above(level) for sheet in self.sheets])


def load_kernels() -> None:
    _sheet(WHOLE, np.full((1, 2), 0.5), np.ones(1), np.ones(1))


def _sheet(window: Window, middles: Floats, widths: Floats, people: Floats) -> Sheet:
    us, vs = (_lines(middles[:, axis], widths) for axis in range(2))
    # A spline narrower than the lines' spacing could fall between them.
    across, up = (
        np.maximum(widths, np.diff(lines)[lines.searchsorted(middle) - 1])
        for lines, middle in zip((us, vs), middles.T, strict=True)
    )
    heights = np.zeros((len(us), len(vs)))
    splines = np.column_stack([middles, across, up, people / window.area])
    ends = np.column_stack(
        [
            lines.searchsorted(middle + side * width)
            for lines, middle, width in zip((us, vs), middles.T, (across, up), strict=True)
            for side in (-2, 2)
        ]
    )
    splines, ends = np.ascontiguousarray(splines), np.ascontiguousarray(ends)
    _add_splines(splines, ends, us, vs, np.empty(len(vs)), heights)
    return Sheet(window, us, vs, heights)


def _lines(middles: Floats, widths: Floats) -> Floats:
    """Lines from 0 to 1 that are as close as each spline wants, or evenly fewer."""
    steps = 2 ** np.floor(np.log2(widths / _LINES_A_WIDTH))
    wanted = [np.linspace(0, 1, 33)]
    for step in np.unique(steps):
        near = np.unique(np.rint(middles[steps == step] / step))
        reach = 4 * _LINES_A_WIDTH
        wanted.append((near[:, None] + np.arange(-reach, reach + 1)).ravel() * step)
    lines = np.unique(np.concatenate(wanted).clip(0, 1))
    kept = np.linspace(0, len(lines) - 1, min(len(lines), _MOST_LINES))
    return np.asarray(lines[np.rint(kept).astype(np.int64)])


def _halved(lines: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Every other line and the last, each with the mean of the rows of heights at and beside it."""
    kept = np.append(np.arange(0, len(lines) - 1, 2), len(lines) - 1)
    rows = (kept[:, None] + [-1, 0, 1]).clip(0, len(lines) - 1)
    weights = _stretches(lines)[rows] * [1, 2, 1]
    return lines[kept], np.einsum("ik,ikj->ij", weights / weights.sum(1)[:, None], heights[rows])


def _stretches(lines: Floats) -> Floats:
    return np.diff(np.concatenate([[0], (lines[1:] + lines[:-1]) / 2, [1]]))


@kernel
def _add_splines(
    splines: Floats, ends: Ints, us: Floats, vs: Floats, column: Floats, heights: Floats
) -> None:
    """`ends` has the first line that each spline reaches, and the first beyond it, each way."""
    for cell in range(len(splines)):
        u, v = splines[cell, 0], splines[cell, 1]
        across, up = splines[cell, 2], splines[cell, 3]
        first, end = np.uint64(ends[cell, 2]), np.uint64(ends[cell, 3])
        for j in range(first, end):
            column[j] = _mirrored(vs[j], v, up)
        for i in range(ends[cell, 0], ends[cell, 1]):
            weight, line = splines[cell, 4] * _mirrored(us[i], u, across), heights[i]
            for j in range(first, end):
                line[j] += weight * column[j]


@kernel
def _mirrored(place: float, middle: float, width: float) -> float:
    """A spline's height, with what would spill past 0 or 1 folded back."""
    total = 0.0
    for image in (middle, -middle, 2 - middle):
        away = abs(place - image) / width
        total += max(2 - away, 0) ** 3 - 4 * max(1 - away, 0) ** 3
    return total / (6 * width)
