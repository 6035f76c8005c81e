"""The passes behind a heat map: the units in each cell of a tiling. See `shares` for units."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.tiling import DEPTH, Tiling, spread
from dpwidth.native import kernel
from dpwidth.points.passes.shares import BinOf, Tally, tally
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS

_HALF_DEPTH = DEPTH // 2
_SPREAD = spread(np.arange(2**_HALF_DEPTH))


class KeyedRows:
    """Everyone's units, each at a key that no later tiling can change.

    A row belongs to the last of `frames` whose unit square holds it, or else to the first.
    """

    def __init__(self, points: Points, frames: Floats) -> None:
        self._points = points
        self._keys_of = partial(block_keys, frames)
        # Rows alone need no spreading, so they are not gathered in one place.
        self._tally = tally(points, self._keys_of) if points.by_person else None

    def units(self, tiling: Tiling) -> Ints:
        """The units in each cell."""
        if self._tally is not None:
            return self._tally.ask(partial(_units_between, tiling.edges))
        return self._points.fold(partial(_block_rows, self._keys_of, tiling.edges), _in_units)


def block_keys(frames: Floats, block: Block) -> Ints:
    keys = np.empty(len(block), np.int64)
    _fill_keys(block.axes, frames, _SPREAD, keys)
    return keys


def load(points: Points) -> None:
    points.prepare(_load)


def _load() -> None:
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
        # Written so that a NaN gets a place too.
        i = int(min(u * 2**DEPTH, 2**DEPTH - 1)) if u > 0 else 0
        j = int(min(v * 2**DEPTH, 2**DEPTH - 1)) if v > 0 else 0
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


def rectangle(frame: Floats, shape: tuple[int, int], block: Block) -> Ints:
    """Which of a unit square's equal cells each row is in, or else the number of cells."""
    i, j = (
        np.floor((block.axes[0] * x + block.axes[1] * y + shift) * cells)
        for (x, y, shift), cells in zip(frame.T, shape, strict=True)
    )
    inside = (i >= 0) & (i < shape[0]) & (j >= 0) & (j < shape[1])
    return np.where(inside, i * shape[1] + j, shape[0] * shape[1]).astype(np.int64)
