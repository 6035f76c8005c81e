"""The passes behind a heat map: the units in each cell of a tiling. See `shares` for units."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry import tiling as tilings
from dpwidth.geometry.tiling import DEEPEST, DEPTH, Tiling
from dpwidth.native import in_parallel, kernel
from dpwidth.points.passes import sorting
from dpwidth.points.passes.shares import BinOf, added, spread
from dpwidth.points.passes.sorting import in_order
from dpwidth.points.passes.weights import Weights
from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS

# Here a key names a smallest cell, so it lacks the last digits of a tiling's keys.
_HALF_DEPTH, _DROPPED = DEEPEST // 2, 2 * (DEPTH - DEEPEST)
_SPREAD = tilings.spread(np.arange(2**_HALF_DEPTH))


class KeyedRows:
    """Everyone's units, each at a key that no later tiling can change.

    A row belongs to the last of `frames` whose unit square holds it, or else to the first. The keys
    are sorted once, so a histogram only looks up the edges of its cells.
    """

    def __init__(self, points: Points, frames: Floats, weights: Weights | None = None) -> None:
        keys_of = partial(block_keys, frames)
        self._lines: Held[list[_Line]] | Points
        if points.by_person:
            self._lines = spread(points, keys_of, weights, _line)
        else:
            # Rows alone need no spreading, so their keys are stored as rows are, block by block.
            self._lines = points.moved(points.grid, partial(_packed, keys_of))

    def units(self, tiling: Tiling) -> Ints:
        """The units in each cell."""
        edges = tiling.edges >> _DROPPED
        if isinstance(self._lines, Points):
            return np.diff(self._lines.fold(partial(_rows_before, edges), added)) * UNITS
        return np.diff(self._lines.ask(partial(_units_before, edges)))


class _Line(NamedTuple):
    """Rising keys, and the units before each and then in all."""

    keys: Ints
    before: Ints


def block_keys(frames: Floats, block: Block) -> Ints:
    keys = np.empty(len(block), np.int64)
    _fill_keys(block.axes, frames, _SPREAD, keys)
    return keys


def load(points: Points) -> None:
    points.prepare(_load)


def _load() -> None:
    sorting.load()
    _ranks(block_keys(np.zeros((1, 3, 2)), Block(np.zeros((2, 2), np.int32), None)), _SPREAD)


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
        i = int(min(u * 2**DEEPEST, 2**DEEPEST - 1)) if u > 0 else 0
        j = int(min(v * 2**DEEPEST, 2**DEEPEST - 1)) if v > 0 else 0
        for shift in (_HALF_DEPTH, 0):
            low = 2**_HALF_DEPTH - 1
            key = key << DEEPEST | table[i >> shift & low] << 1 | table[j >> shift & low]
        keys[row] = key


def _packed(keys_of: BinOf, block: Block) -> NDArray[np.int32]:
    """The block's rising keys, in the room of its two coordinates."""
    keys, _ = in_order(keys_of(block))
    return keys.view(np.int32).reshape(2, -1)


def _rows_before(edges: Ints, block: Block) -> NDArray[np.int32]:
    return _ranks(block.axes.reshape(-1).view(np.int64), edges)


def _line(keys: Ints, units: Ints) -> _Line:
    keys, units = in_order(keys, units)
    return _Line(keys, np.concatenate([[0], np.cumsum(units)]))


def _units_before(edges: Ints, lines: list[_Line]) -> Ints:
    return added(in_parallel(lambda line: line.before[_ranks(line.keys, edges)], lines))


def _ranks(keys: Ints, edges: Ints) -> NDArray[np.int32]:
    ranks = np.empty(len(edges), np.int32)
    # A cluster may hand over arrays that cannot be written, and one kernel serves both kinds.
    _fill_ranks(np.broadcast_to(keys, keys.shape), np.broadcast_to(edges, edges.shape), ranks)
    return ranks


@kernel
def _fill_ranks(keys: Ints, edges: Ints, ranks: NDArray[np.int32]) -> None:
    """How many of the rising keys are below each of the rising edges."""
    rank = 0
    for place, edge in enumerate(edges):
        for stride in (256, 16, 1):
            while rank + stride <= len(keys) and keys[rank + stride - 1] < edge:
                rank += stride
        ranks[place] = rank


def rectangle(frame: Floats, shape: tuple[int, int], block: Block) -> Ints:
    """Which of a unit square's equal cells each row is in, or else the number of cells."""
    i, j = (
        np.floor((block.axes[0] * x + block.axes[1] * y + shift) * cells)
        for (x, y, shift), cells in zip(frame.T, shape, strict=True)
    )
    inside = (i >= 0) & (i < shape[0]) & (j >= 0) & (j < shape[1])
    return np.where(inside, i * shape[1] + j, shape[0] * shape[1]).astype(np.int64)
