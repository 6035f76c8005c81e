"""The most extreme people along a direction, and the other passes that merge a few rows.

Ties go to the earlier row, so no result depends on how the rows are cut into blocks.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.points.interior import Interior
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints

#: A floor that every height is above.
NO_FLOOR = -(2**63) + 1
#: Kernels take this many rows at a time, in loops that compile to vector instructions.
TILE = 256


class Rows(NamedTuple):
    """A few rows: their grid points, of shape (rows, dimension), their people and their numbers."""

    points: Ints
    person: Ints
    number: Ints

    def distinct(self) -> "Rows":
        """Each row once, in order of number."""
        return self.pick(np.unique(self.number, return_index=True)[1])

    def pick(self, chosen: NDArray[Any]) -> "Rows":
        return Rows(self.points[chosen], self.person[chosen], self.number[chosen])

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        return Rows(*map(np.concatenate, zip(*parts, strict=True)))


Ranked = tuple[Rows, NDArray[Any]]


def highest(scores: NDArray[Any], person: Ints | None, depth: int) -> NDArray[np.intp]:
    """The positions of the best row of each of the `depth` highest-scoring people, best first."""
    if person is None:
        return _best_rows(scores, depth)
    places, found, wanted = np.arange(len(scores)), [], 2 * depth
    while True:
        best = _best_rows(scores, wanted)
        best = best[np.sort(np.unique(person[best], return_index=True)[1])][:depth]
        found.append(places[best])
        if (depth := depth - len(best)) <= 0 or wanted >= len(scores):
            return np.concatenate(found)
        # Without the people found, however many rows they have, the next best are new.
        others = ~np.isin(person, person[best])
        places, scores, person, wanted = places[others], scores[others], person[others], 4 * wanted


def _best_rows(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    if not 0 < count < len(scores):
        near = np.arange(len(scores) if count else 0)
    else:
        least = np.partition(scores, -count)[-count]
        [above], [level] = (scores > least).nonzero(), (scores == least).nonzero()
        near = np.concatenate([above, level[: count - len(above)]])
    return near[(-scores[near]).argsort(kind="stable")]


def extremes(points: Points, directions: Ints, floors: Ints, depth: int) -> list[tuple[Rows, Rows]]:
    """For each direction x, the `depth` people highest in x·p and the `depth` highest in -x·p.

    Each person comes as their most extreme row, best first. Only heights above `floors`, of shape
    (directions, 2), are looked at. The arithmetic is exact.
    """
    task = partial(block_extremes, directions, floors, depth)
    sides = points.fold(task, partial(merged, [(depth, points.by_person)] * floors.size))
    return list(zip(sides[::2], sides[1::2], strict=True))


def every_row(points: Points) -> Rows:
    """All of a small table."""
    return points.fold(partial(block_sample, 1), Rows.join)


def best_of(
    block: Block, hits: NDArray[np.intp], scores: NDArray[Any], depth: int, by_person: bool = True
) -> Ranked:
    """Of the block's rows `hits`, the `depth` best rows or the best rows of `depth` people."""
    person = block.person[hits] if by_person and block.person is not None else None
    chosen = highest(scores, person, depth)
    return _rows(block, hits[chosen]), scores[chosen]


def merged(kinds: Sequence[tuple[int, bool]], found: list[list[Ranked]]) -> list[Rows]:
    """Each block has several rankings. Merge each to its kind: a depth, in people or in rows."""
    best = []
    for parts, (depth, by_person) in zip(zip(*found, strict=True), kinds, strict=True):
        rows = Rows.join([rows for rows, _ in parts])
        scores = np.concatenate([scores for _, scores in parts])
        best.append(rows.pick(highest(scores, rows.person if by_person else None, depth)))
    return best


def block_extremes(directions: Ints, floors: Ints, depth: int, block: Block) -> list[Ranked]:
    """One block's share of `extremes`: two rankings a direction."""
    asked = zip(directions, floors.tolist(), strict=True)
    return [side for x, (top, bottom) in asked for side in _ends(x, top, bottom, depth, block)]


def _ends(x: Ints, above: int, below: int, depth: int, block: Block) -> list[Ranked]:
    def ranked(floors: tuple[int, int], interior: Interior | None) -> list[Ranked]:
        hits, heights = _outside(x, -floors[1], floors[0], block, interior)
        tops, bottoms = (heights > floors[0]).nonzero(), (heights < -floors[1]).nonzero()
        sides = (hits[tops], heights[tops]), (hits[bottoms], -heights[bottoms])
        return [best_of(block, *side, depth) for side in sides]

    for interior in block.interiors:
        low, high = interior.ends(x)
        raised = max(above, high), max(below, -low)
        # Only the rim is above these floors. If `depth` people are, lower rows cannot matter.
        sides = ranked(raised, interior)
        if all(
            floor == asked or len(scores) == depth
            for floor, asked, (_, scores) in zip(raised, (above, below), sides, strict=True)
        ):
            return sides
    return ranked((above, below), None)


def block_beyond(direction: Sequence[int], low: int, high: int, block: Block) -> Ints:
    """The places of the block's rows with x·p below `low` or above `high`."""
    x = np.array(direction, np.int64)
    for interior in block.interiors:
        first, last = interior.ends(x)
        if low <= first and last <= high:
            return _outside(x, low, high, block, interior)[0]
    return _outside(x, low, high, block, None)[0]


def _outside(
    x: Ints, low: int, high: int, block: Block, interior: Interior | None
) -> tuple[Ints, Ints]:
    """The places and heights of the rows beyond either end: of an interior's rim, or of all."""
    axes = block.axes if interior is None else interior.axes
    hits, heights = np.empty((2, axes.shape[1]), np.int64)
    count = _beyond(axes, x, high, low, np.empty(TILE, np.int64), hits, heights)
    return hits[:count] if interior is None else interior.rim[hits[:count]], heights[:count]


def block_sample(stride: int, block: Block) -> Rows:
    """The block's rows whose numbers are multiples of `stride`."""
    return _rows(block, np.arange(-block.first % stride, len(block), stride))


def _rows(block: Block, chosen: NDArray[np.intp]) -> Rows:
    number = block.first + chosen.astype(np.int64)
    person = number if block.person is None else block.person[chosen]
    return Rows(block.axes.take(chosen, axis=1).T.astype(np.int64, order="C"), person, number)


@kernel
def _beyond(
    axes: NDArray[np.int32], x: Ints, above: int, below: int, tile: Ints, hits: Ints, heights: Ints
) -> int:
    """List the rows with x·p > above or x·p < below, with their heights; return how many."""
    count = 0
    for start in range(0, axes.shape[1], TILE):
        size = min(TILE, axes.shape[1] - start)
        tile[:] = 0
        for axis in range(len(x)):
            column, factor = axes[axis][start:], x[axis]
            for row in range(size):
                tile[row] += factor * column[row]
        found = 0
        for row in range(size):
            found += (tile[row] > above) | (tile[row] < below)
        for row in range(size if found else 0):
            if tile[row] > above or tile[row] < below:
                hits[count], heights[count] = start + row, tile[row]
                count += 1
    return count
