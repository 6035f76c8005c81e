"""The passes behind a heat map: the units in each cell of a tiling. See `shares` for units."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.maps.tiling import DEPTH, Tiling, spread
from dpwidth.maps.window import Window
from dpwidth.native import kernel
from dpwidth.points.grid import Grid
from dpwidth.points.passes.shares import UNITS, BinOf, Tally, tally, units_by_bin
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

_HALF_DEPTH = DEPTH // 2
_SPREAD = spread(np.arange(2**_HALF_DEPTH))


def from_steps(grid: Grid, window: Window) -> Floats:
    """The 3 × 2 array that takes (x, y, 1) on the grid to the window's own (u, v)."""
    stretch = grid.side / np.ptp(grid.box, axis=1) / grid.steps
    return np.vstack([stretch[:, None] * window.inverse, window.inward(np.full(2, 0.5))])


class Census:
    """Everyone's units, each at a key that no later tiling can change.

    A row belongs to the last of `windows` that holds it. The first must be the whole box.
    """

    def __init__(self, points: Points, windows: Sequence[Window]) -> None:
        self._points = points
        self._keys_of = partial(block_keys, np.array([from_steps(points.grid, w) for w in windows]))
        # Rows alone need no spreading, so they are not gathered in one place.
        self._tally = tally(points, self._keys_of) if points.by_person else None

    def units(self, tiling: Tiling) -> Ints:
        """The units in each cell."""
        if self._tally is not None:
            return self._tally.ask(partial(_units_between, tiling.edges))
        return self._points.fold(partial(_block_rows, self._keys_of, tiling.edges), _in_units)


def units_in_window(points: Points, window: Window, shape: tuple[int, int]) -> Ints:
    """The units in each of the window's equal cells. Those outside it are left out."""
    bin_of = partial(_block_boxes, from_steps(points.grid, window), shape)
    return units_by_bin(points, bin_of, shape[0] * shape[1] + 1)[:-1]


def block_keys(frames: Floats, block: Block) -> Ints:
    keys = np.empty(len(block), np.int64)
    _fill_keys(block.axes, frames, _SPREAD, keys)
    return keys


def load_kernels() -> None:
    block_keys(np.zeros((1, 3, 2)), Block(np.zeros((2, 2), np.int32), None))


@kernel
def _fill_keys(axes: NDArray[np.int32], frames: Floats, table: Ints, keys: Ints) -> None:
    for row in range(len(keys)):
        x, y = axes[0, row], axes[1, row]
        for square in range(len(frames) - 1, -1, -1):
            u = x * frames[square, 0, 0] + y * frames[square, 1, 0] + frames[square, 2, 0]
            v = x * frames[square, 0, 1] + y * frames[square, 1, 1] + frames[square, 2, 1]
            if 0 <= u <= 1 and 0 <= v <= 1:
                break
        key = square
        i = int(min(max(u * 2**DEPTH, 0), 2**DEPTH - 1))
        j = int(min(max(v * 2**DEPTH, 0), 2**DEPTH - 1))
        for shift in (_HALF_DEPTH, 0):
            low = 2**_HALF_DEPTH - 1
            key = key << DEPTH | table[i >> shift & low] << 1 | table[j >> shift & low]
        keys[row] = key


def _block_rows(keys_of: BinOf, edges: Ints, block: Block) -> NDArray[np.int32]:
    return np.diff(np.sort(keys_of(block)).searchsorted(edges)).astype(np.int32)


def _units_between(edges: Ints, found: Tally) -> Ints:
    return np.diff(np.concatenate([[0], np.cumsum(found.units)])[found.bins.searchsorted(edges)])


def _in_units(rows: list[NDArray[np.int32]]) -> Ints:
    return np.asarray(sum(rows, np.zeros(len(rows[0]), np.int64)) * UNITS)


def _block_boxes(frame: Floats, shape: tuple[int, int], block: Block) -> Ints:
    i, j = (
        np.floor((block.axes[0] * x + block.axes[1] * y + shift) * cells)
        for (x, y, shift), cells in zip(frame.T, shape, strict=True)
    )
    inside = (i >= 0) & (i < shape[0]) & (j >= 0) & (j < shape[1])
    return np.where(inside, i * shape[1] + j, shape[0] * shape[1]).astype(np.int64)
