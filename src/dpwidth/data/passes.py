"""The passes over all rows. Each is a map over the blocks and a merge of their best few rows.

Ties go to the earlier row, so no result depends on how the rows are cut into blocks.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.data.points import Block, Points
from dpwidth.native import kernel
from dpwidth.releases.base import Floats

Ints = NDArray[np.int64]

#: A floor that every height is above.
NO_FLOOR = -(2**63) + 1


class Rows(NamedTuple):
    """A few rows: their grid points, of shape (rows, dimension), their people and their numbers."""

    points: Ints
    person: Ints
    number: Ints

    def pick(self, chosen: NDArray[Any]) -> "Rows":
        return Rows(self.points[chosen], self.person[chosen], self.number[chosen])

    @staticmethod
    def join(parts: Sequence["Rows"]) -> "Rows":
        return Rows(*map(np.concatenate, zip(*parts, strict=True)))


Ranked = tuple[Rows, NDArray[Any]]


def highest(scores: NDArray[Any], person: Ints | None, depth: int) -> NDArray[np.intp]:
    """The positions of the best row of each of the `depth` highest-scoring people, best first."""
    wanted = depth
    while True:
        if wanted < len(scores):
            near = np.flatnonzero(scores >= np.partition(scores, -wanted)[-wanted])
        else:
            near = np.arange(len(scores))
        order = near[np.argsort(-scores[near], kind="stable")]
        if person is not None:
            order = order[np.sort(np.unique(person[order], return_index=True)[1])]
        if len(order) >= depth or len(near) == len(scores):
            return order[:depth]
        wanted = 4 * len(near)


def extremes(points: Points, directions: Ints, floors: Ints, depth: int) -> list[tuple[Rows, Rows]]:
    """For each direction x, the `depth` people highest in x·p and the `depth` highest in -x·p.

    Each person comes as their most extreme row, best first. Only heights above `floors`, of shape
    (directions, 2), are looked at. The arithmetic is exact.
    """
    found = points.map(partial(_block_extremes, directions, floors, depth))
    sides = [_merge(parts, depth, points.by_person) for parts in zip(*found, strict=True)]
    return list(zip(sides[::2], sides[1::2], strict=True))


def farthest(points: Points, centre: Floats, metric: Floats, floor: float, depth: int) -> Rows:
    """The `depth` rows, and the `depth` people, with the largest ‖metric·(p - centre)‖² > floor."""
    found = points.map(partial(_block_farthest, centre, metric, floor, depth))
    kinds = zip(zip(*found, strict=True), (False, True), strict=False)
    return Rows.join([_merge(parts, depth, by_person) for parts, by_person in kinds])


def sample(points: Points, size: int) -> Rows:
    """At most `size` evenly spaced rows."""
    return Rows.join(points.map(partial(_block_sample, max(1, -(-points.rows // size)))))


def count_people(points: Points, limit: int) -> int:
    """The number of people, or `limit` if there are more."""
    if not points.by_person:
        return min(points.rows, limit)
    return min(points.fold(partial(_block_people, limit), _distinct), limit)


def _rows(block: Block, chosen: NDArray[np.intp]) -> Rows:
    number = block.first + chosen.astype(np.int64)
    person = number if block.person is None else block.person[chosen]
    return Rows(block.axes[:, chosen].T.astype(np.int64, order="C"), person, number)


def _best(
    block: Block, hits: NDArray[np.intp], scores: NDArray[Any], depth: int, by_person: bool = True
) -> Ranked:
    person = block.person[hits] if by_person and block.person is not None else None
    chosen = highest(scores, person, depth)
    return _rows(block, hits[chosen]), scores[chosen]


def _merge(parts: Sequence[Ranked], depth: int, by_person: bool) -> Rows:
    rows = Rows.join([rows for rows, _ in parts])
    scores = np.concatenate([scores for _, scores in parts])
    return rows.pick(highest(scores, rows.person if by_person else None, depth))


def _block_extremes(directions: Ints, floors: Ints, depth: int, block: Block) -> list[Ranked]:
    hits, heights = np.empty(len(block), np.int64), np.empty(len(block), np.int64)
    tile = np.empty(_TILE, np.int64)
    found = []
    for direction, (above, below) in zip(directions, floors, strict=True):
        count = _beyond(block.axes, direction, above, -below, tile, hits, heights)
        for scores, floor in ((heights[:count], above), (-heights[:count], below)):
            side = scores > floor
            found.append(_best(block, hits[:count][side], scores[side], depth))
    return found


def _block_farthest(
    centre: Floats, metric: Floats, floor: float, depth: int, block: Block
) -> list[Ranked]:
    hits, distances = np.empty(len(block), np.int64), np.empty(len(block))
    tiles = np.empty((2, _TILE))
    count = _outlying(block.axes, centre, metric, floor, tiles, hits, distances)
    kinds = (False,) if block.person is None else (False, True)
    return [_best(block, hits[:count], distances[:count], depth, kind) for kind in kinds]


def _block_sample(stride: int, block: Block) -> Rows:
    return _rows(block, np.arange(-block.first % stride, len(block), stride))


def _distinct(parts: list[Ints]) -> int:
    return len(np.unique(np.concatenate(parts)))


def _block_people(limit: int, block: Block) -> Ints:
    assert block.person is not None
    early = np.unique(block.person[: 64 * limit])
    return (early if len(early) >= limit else np.unique(block.person))[:limit]


# The kernels work a tile at a time, in loops that the compiler turns into vector instructions.
_TILE = 256


@kernel
def _beyond(
    axes: NDArray[np.int32], x: Ints, above: int, below: int, tile: Ints, hits: Ints, heights: Ints
) -> int:
    """List the rows with x·p > above or x·p < below, with their heights; return how many."""
    count = 0
    for start in range(0, axes.shape[1], _TILE):
        size = min(_TILE, axes.shape[1] - start)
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
    for start in range(0, axes.shape[1], _TILE):
        size = min(_TILE, axes.shape[1] - start)
        square[:] = 0.0
        for line in range(len(centre)):
            component[:] = 0.0
            for axis in range(len(centre)):
                column, factor, middle = axes[axis][start:], metric[line, axis], centre[axis]
                for row in range(size):
                    component[row] += factor * (column[row] - middle)
            for row in range(size):
                square[row] += component[row] * component[row]
        for row in range(size):
            if square[row] > floor:
                hits[count], distances[count] = start + row, square[row]
                count += 1
    return count
