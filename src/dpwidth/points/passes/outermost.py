"""The pass that finds the outermost rows before any direction is known.

A sample of the rows tells it where to look. The sample, and all that is computed from it, stay
where the rows are. The pass leaves an `Interior` with each block, if that holds most of its rows.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.points.interior import Interior
from dpwidth.points.passes.extremes import (
    NO_FLOOR,
    TILE,
    Ranked,
    Rows,
    best_of,
    block_extremes,
    block_sample,
    highest,
    merged,
)
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Floats, Ints

_SAMPLE = 2048
# So many of the sample lie outside the interior, which then ends short of the most extreme rows.
_RIM = 12
# An interior is kept if its rim is at most this share of its block.
_THICKEST = 1 / 16
# The rows of a run are marked by the bits of one integer.
_RUN = 32
# With no larger number in a gauge, every square is finite.
_LARGEST = 2.0**100


class Gauge(NamedTuple):
    """What counts as outermost: a large ‖metric·(p - centre)‖, or an end of a direction."""

    centre: Floats
    metric: Floats
    directions: Ints

    def tamed(self) -> "Gauge":
        """With finite numbers, in the one layout that the kernels are compiled for."""
        centre, metric = (
            np.nan_to_num(np.array(each, np.float64, order="C")).clip(-_LARGEST, _LARGEST)
            for each in (self.centre, self.metric)
        )
        size = len(centre)
        directions = np.array(self.directions, np.int64, order="C").reshape(-1, size)
        return Gauge(centre, metric.reshape(size, size), directions)


class _Net(NamedTuple):
    """A gauge, with floors that about twice the wanted rows are above."""

    gauge: Gauge
    inverse: Floats
    floor: float
    floors: Ints


def outermost(
    points: Points,
    gauge: Callable[[Rows], Gauge],
    size: int,
    depth: int,
    without: Ints | None = None,
) -> tuple[Rows, Rows]:
    """Up to `size` of the farthest rows, with none farther left out; and more outermost rows.

    Those are of up to `size` farthest people, and up to `depth` people at each end of each
    direction. `gauge` is given the sample. Whatever it returns, these are rows of `points`.
    The farthest are chosen as if the people `without` had no rows.
    """
    stride = max(1, -(-points.rows // _SAMPLE))
    net = points.hold(
        partial(block_sample, stride),
        partial(_net, gauge, stride, size, depth, points.by_person, without),
    )
    task = partial(_block_outermost, size, depth, without)
    return points.fold(task, partial(_merged, size, depth, points.by_person), net)


def _net(
    gauge_of: Callable[[Rows], Gauge],
    stride: int,
    size: int,
    depth: int,
    by_person: bool,
    without: Ints | None,
    parts: list[Rows],
) -> _Net:
    sample = Rows.join(parts)
    if without is not None:
        sample = sample.pick(~np.isin(sample.person, without))
    gauge = gauge_of(sample).tamed()

    def floor(scores: NDArray[Any], wanted: int, otherwise: Any, least: int = 0) -> Any:
        # A person with many rows is in the sample for sure, so stands for nobody else.
        rank = max(4 + 2 * wanted // stride + depth * by_person, least)
        best = highest(scores, sample.person, rank)
        return scores[best[-1]] if len(best) == rank else otherwise

    squares = np.square((sample.points - gauge.centre) @ gauge.metric.T).sum(axis=1)
    heights = gauge.directions @ sample.points.T
    floors = [floor(sign * row, depth, NO_FLOOR + 1) for row in heights for sign in (1, -1)]
    # Just below those rows, so that rows tied with them are found too.
    below = float(floor(squares, size, 0.0, _RIM)) * (1 - 2.0**-30) - 2.0**-30
    with np.errstate(all="ignore"):
        inverse = np.asarray(np.linalg.pinv(gauge.metric), np.float64)
    return _Net(gauge, inverse, below, np.array(floors, np.int64).reshape(-1, 2) - 1)


def _block_outermost(
    size: int, depth: int, without: Ints | None, net: _Net, block: Block
) -> list[Ranked]:
    centre, metric, directions = net.gauge
    hits, squares, tiles = np.empty(len(block), np.int64), np.empty(len(block)), np.empty((2, TILE))
    count = _outlying(block.axes, centre, metric, net.floor, tiles, hits, squares)
    hits, squares = hits[:count], squares[:count]
    if count <= _THICKEST * len(block):
        rim = hits.copy(), block.axes.take(hits, axis=1)
        block.interiors[:] = [Interior(centre, metric, net.floor, net.inverse, *rim)]
    if without is not None and len(without):
        person = block.first + hits if block.person is None else block.person[hits]
        others = ~np.isin(person, without)
        hits, squares = hits[others], squares[others]
    kinds = (False,) if block.person is None else (False, True)
    far = [best_of(block, hits, squares, size, kind) for kind in kinds]
    return far + block_extremes(directions, net.floors, depth, block)


def _merged(size: int, depth: int, by_person: bool, found: list[list[Ranked]]) -> tuple[Rows, Rows]:
    kinds = [(size, False)] + [(size, True)] * by_person
    kinds += [(depth, by_person)] * (len(found[0]) - len(kinds))
    far, *others = merged(kinds, found)
    return far, Rows.join([far.pick(np.arange(0)), *others])


@kernel
def _outlying(
    axes: NDArray[np.int32],
    centre: Floats,
    metric: Floats,
    floor: float,
    tiles: Floats,
    hits: Ints,
    distances: Floats,
) -> int:
    """List the rows with ‖metric·(p - centre)‖² > floor, with those squares; return how many."""
    count = 0
    component, square = tiles[0], tiles[1]
    for start in range(0, axes.shape[1], TILE):
        size = min(TILE, axes.shape[1] - start)
        square[:] = 0.0
        for line in range(len(centre)):
            component[:] = 0.0
            for axis in range(len(centre)):
                column, factor, middle = axes[axis][start:], metric[line, axis], centre[axis]
                for row in range(size if factor else 0):
                    component[row] += factor * (column[row] - middle)
            for row in range(size):
                square[row] += component[row] * component[row]
        for first in range(0, size, _RUN):
            run, found = square[first : min(first + _RUN, size)], 0
            for row in range(len(run)):
                found |= (run[row] > floor) << row
            while found:
                # The place of the lowest bit that is set.
                row = math.frexp(float(found & -found))[1] - 1
                hits[count], distances[count] = start + first + row, run[row]
                count, found = count + 1, found & (found - 1)
    return count
