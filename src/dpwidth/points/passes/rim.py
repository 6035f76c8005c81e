"""The people near the outside in many directions, found by one pass and left where they are.

A sample only suggests how far in to go. The rim has exactly the people who are beyond its lines.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import highest
from dpwidth.points.passes.faces import maybe_above
from dpwidth.points.passes.front import Passed, joined, passed, people_at
from dpwidth.points.passes.slabs import MANY_SIDES
from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Ints

Paths = Sequence[tuple[Direction, Ints]]

# About so many of the sample's people are beyond each line.
_WITNESSES = 32
# The lists and the sample are held in one place, so they must not be much longer than this.
_MOST_ROWS = 2**23
# Multiplying by 2^64 over the golden ratio scatters ids that follow a pattern.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class Rim(NamedTuple):
    """`lists[k]` has everyone whom the first `ends[k]` steps of path k pass."""

    lists: Held[list[Passed]]
    ends: list[int]

    @classmethod
    def of(cls, points: Points, paths: Paths, people: int) -> Self | None:
        """One with about so many people beyond each line, if it would save time."""
        if points.grid.dimension != 2 or len(paths) < MANY_SIDES or people > points.rows / 8:
            return None
        stride = max(people // _WITNESSES, 8 * points.rows // _MOST_ROWS, 1)
        sample = points.hold(partial(_block_sample, stride), _joined)
        ends, size = sample.ask(partial(_suggested, paths, max(people // stride, _WITNESSES)))
        if size * stride > _MOST_ROWS:
            return None
        task = partial(_block_lists, paths, ends)
        return cls(points.hold(task, partial(_joined_lists, points.by_person)), ends)

    def side(self, path: int) -> tuple[Held[list[Passed]], int, int]:
        """What that path's `Front` takes."""
        return self.lists, path, self.ends[path]


def _limits(paths: Paths, ends: list[int]) -> list[tuple[Direction, int]]:
    return [(x, int(lines[end])) for (x, lines), end in zip(paths, ends, strict=True)]


def _suggested(paths: Paths, people: int, sample: Block) -> tuple[list[int], int]:
    """Each path's first line with so many people beyond it, and the length of all the lists."""
    ends, size = [], 0
    for direction, lines in paths:
        heights = sample.heights(direction)
        top = heights[highest(heights, sample.person, people)]
        above = int(np.count_nonzero(lines >= top[-1])) if len(top) == people else len(lines)
        ends.append(min(max(above, 1), len(lines) - 1))
        size += int(np.count_nonzero(heights > lines[ends[-1]]))
    return ends, size


def _block_sample(stride: int, block: Block) -> Block:
    """All the rows of about one person in `stride`."""
    if block.person is None:
        return _picked(block, np.arange(-block.first % stride, len(block), stride))
    scattered = block.person.view(np.uint64) * _SCATTER
    return _picked(block, np.flatnonzero(scattered <= np.uint64((2**64 - 1) // stride)))


def _block_lists(paths: Paths, ends: list[int], block: Block) -> list[Passed]:
    rim = _picked(block, maybe_above(_limits(paths, ends), block))
    assert rim.person is not None
    return [
        passed(lines, int(lines[end]), rim.heights(x), rim.person, block.person is not None)
        for (x, lines), end in zip(paths, ends, strict=True)
    ]


def _joined_lists(by_person: bool, found: list[list[Passed]]) -> list[Passed]:
    return [joined(by_person, parts) for parts in zip(*found, strict=True)]


def _picked(block: Block, places: Ints) -> Block:
    return Block(block.axes.take(places, axis=1), people_at(places, block))


def _joined(parts: list[Block]) -> Block:
    people = [part.person for part in parts if part.person is not None]
    return Block(np.hstack([part.axes for part in parts]), np.concatenate(people))
