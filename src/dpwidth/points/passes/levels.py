"""The passes behind a region: each row's level on a surface, and its side of a finished area."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.maps.ground import covered
from dpwidth.maps.surface import Sheet, Surface
from dpwidth.maps.window import WHOLE, Window
from dpwidth.native import kernel
from dpwidth.points.passes.shares import units_by_bin
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

# An area's envelope is cut into this many tiles each way. Most rows are judged by their tile.
_TILES = 1024
_IN, _NEAR_EDGE = 1, 2


def units_by_level(points: Points, surface: Surface, levels: Floats, box: Window) -> Ints:
    """For falling levels, the units that each is the first to hold; and last, all the others.

    `box` is where the unit places lie, in steps of the grid.
    """
    windows = (sheet.window.within(box) for sheet in surface.sheets)
    frames = [np.vstack([window.inverse, window.inward(np.zeros(2))]) for window in windows]
    bin_of = partial(_block_levels, surface.sheets, frames, levels)
    return units_by_bin(points, bin_of, len(levels) + 1)


@dataclass(frozen=True)
class Outside:
    """Marks the rows whose grid points are outside an area, given in steps of the grid."""

    area: Any
    #: The 3 × 2 array that takes (x, y, 1) on the grid to a place among the tiles.
    frame: Floats
    tiles: NDArray[np.int8]

    @classmethod
    def of(cls, area: Any) -> Self:
        frame, size = _tile_frame(area), _TILES + 5
        near = np.zeros((size, size), bool)
        edge = shapely.transform(area.boundary, lambda places: places @ frame[:2] + frame[2])
        # Every place on the edge is within 1/8 of a tile from one of these.
        marks = shapely.get_coordinates(edge.segmentize(1 / 4))
        for corner in np.ndindex(2, 2):
            i, j = (marks + (np.array(corner) - 0.5) * 0.3).astype(np.int64).T
            near[i, j] = True
        # Tiles in a run that the edge does not touch are on one side of it, so the first tells.
        # A run may go on into the next line, since both ends of a line are outside.
        starts = np.flatnonzero(np.diff(near.ravel(), prepend=True))
        middles = np.column_stack(np.divmod(starts, size)) + 0.5 - frame[2]
        inside = covered(area, *(middles @ np.linalg.inv(frame[:2])).T)
        verdicts = np.where(near.flat[starts], _NEAR_EDGE, inside).astype(np.int8)
        tiles = verdicts.repeat(np.diff(starts, append=near.size))
        return cls(area, frame, tiles.reshape(size, size))

    def __call__(self, block: Block) -> NDArray[np.bool_]:
        i, j = (
            (block.axes[0] * x + block.axes[1] * y + shift)
            .clip(0, len(self.tiles) - 1)
            .astype(np.int32)
            for x, y, shift in self.frame.T
        )
        verdicts = self.tiles[i, j]
        near = verdicts == _NEAR_EDGE
        verdicts[near] = covered(self.area, *block.axes[:, near].astype(np.float64))
        return np.asarray(verdicts != _IN)


def _tile_frame(area: Any) -> Floats:
    """Tiles lie along the area's principal axes, so that a thin one is many tiles across."""
    corners = shapely.get_coordinates(area)
    axes = np.linalg.eigh(np.cov(corners.T))[1]
    turned = corners @ axes
    side = np.maximum(np.ptp(turned, axis=0), _TILES) / _TILES
    # Two rings of tiles lie around the envelope, and the outer one stands for all beyond.
    return np.vstack([axes / side, 2 - turned.min(axis=0) / side])


def load_kernels() -> None:
    sheet = Sheet(WHOLE, np.arange(2.0), np.arange(2.0), np.zeros((2, 2)))
    block = Block(np.zeros((2, 2), np.int32), None)
    _block_levels((sheet,), [np.zeros((3, 2))], np.ones(1), block)


def _block_levels(
    sheets: tuple[Sheet, ...], frames: list[Floats], levels: Floats, block: Block
) -> Ints:
    heights = np.zeros(len(block))
    for index, (sheet, frame) in enumerate(zip(sheets, frames, strict=True)):
        # A cluster hands over arrays that cannot be written, which would need another kernel.
        us, vs, own = (np.array(a, order="C") for a in (sheet.us, sheet.vs, sheet.heights))
        _lift(block.axes, np.array(frame, order="C"), us, vs, own, index == 0, heights)
    bins = np.empty(len(block), np.int64)
    _count_above(-levels, heights, bins)
    return bins


@kernel
def _count_above(depths: Floats, heights: Floats, bins: Ints) -> None:
    """How many levels are at or above each height. `depths` are the levels negated, and so rise."""
    for row in range(len(heights)):
        last = _last_up_to(depths, len(depths), -heights[row])
        bins[row] = last + (len(depths) > 0 and depths[last] <= -heights[row])


@kernel
def _lift(
    axes: NDArray[np.int32],
    frame: Floats,
    us: Floats,
    vs: Floats,
    sheet: Floats,
    everywhere: bool,
    heights: Floats,
) -> None:
    """Raise each row's height to the sheet's, if the sheet reaches it."""
    for row in range(len(heights)):
        x, y = axes[0, row], axes[1, row]
        u = x * frame[0, 0] + y * frame[1, 0] + frame[2, 0]
        v = x * frame[0, 1] + y * frame[1, 1] + frame[2, 1]
        if everywhere or (0 <= u <= 1 and 0 <= v <= 1):
            (i, a), (j, b) = _between(us, u), _between(vs, v)
            middle = (sheet[i, j] + sheet[i, j + 1] + sheet[i + 1, j] + sheet[i + 1, j + 1]) / 4
            # The row's triangle has the middle and the nearest side, as the contours' has.
            if abs(a - 0.5) > abs(b - 0.5):
                k = i + (a > 0.5)
                start, end, along, inward = sheet[k, j], sheet[k, j + 1], b, min(a, 1 - a)
            else:
                k = j + (b > 0.5)
                start, end, along, inward = sheet[i, k], sheet[i + 1, k], a, min(b, 1 - b)
            height = start + along * (end - start) + inward * (2 * middle - start - end)
            heights[row] = max(heights[row], height)


@kernel
def _between(lines: Floats, place: float) -> tuple[int, float]:
    """The line before a place, and how far the place is toward the next."""
    first = _last_up_to(lines, len(lines) - 1, place)
    return first, min(max((place - lines[first]) / (lines[first + 1] - lines[first]), 0), 1)


@kernel
def _last_up_to(values: Floats, count: int, limit: float) -> int:
    """The place of the last of `count` rising values that is at most `limit`, or else 0.

    It is a binary search with no branch, which rows in no order would mispredict.
    """
    first = 0
    while count > 1:
        half = count >> 1
        first += half * (values[first + half] <= limit)
        count -= half
    return first
