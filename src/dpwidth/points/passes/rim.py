"""The rows near the outside in many directions, found by one pass and left where they are.

A sample only suggests how far in to go. The rim has exactly the rows that are beyond its lines.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import highest
from dpwidth.points.passes.faces import MANY_SIDES, maybe_above
from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Ints

Paths = Sequence[tuple[Direction, Ints]]

# About so many of the sample's people are beyond each line.
_WITNESSES = 32
# A rim is worth having if it has at most this share of the rows. It is held in one place, so it and
# the sample must not have many more than so many.
_MOST_SHARE, _MOST_ROWS = 1 / 2, 2**21
# Multiplying by 2^64 over the golden ratio scatters ids that follow a pattern.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class Rim(NamedTuple):
    """`rows` has, in order, every row above line `ends[k]` of path k, for each k, and a few more.

    Each has a person, which without ids is its number.
    """

    rows: Held[Block]
    ends: list[int]

    @classmethod
    def of(cls, points: Points, paths: Paths, people: int) -> Self | None:
        """One with about so many people beyond each line, if it would save time."""
        if points.grid.dimension != 2 or len(paths) < MANY_SIDES or people > points.rows / 8:
            return None
        stride = max(people // _WITNESSES, points.rows // _MOST_ROWS, 1)
        sample = points.hold(partial(_block_sample, stride), _joined)
        ends, size = sample.ask(partial(_suggested, paths, max(people // stride, _WITNESSES)))
        if size * stride > min(_MOST_SHARE * points.rows, _MOST_ROWS):
            return None
        return cls(points.hold(partial(_block_rim, _limits(paths, ends)), _joined), ends)


def _limits(paths: Paths, ends: list[int]) -> list[tuple[Direction, int]]:
    return [(x, int(lines[end])) for (x, lines), end in zip(paths, ends, strict=True)]


def _suggested(paths: Paths, people: int, sample: Block) -> tuple[list[int], int]:
    """The first line of each path with so many people beyond it, and the size of that rim."""
    ends = []
    for direction, lines in paths:
        heights = sample.heights(direction)
        top = heights[highest(heights, sample.person, people)]
        passed = int(np.count_nonzero(lines >= top[-1])) if len(top) == people else len(lines)
        ends.append(min(max(passed, 1), len(lines) - 1))
    return ends, len(maybe_above(_limits(paths, ends), sample))


def _block_sample(stride: int, block: Block) -> Block:
    """All the rows of about one person in `stride`."""
    if block.person is None:
        return _picked(block, np.arange(-block.first % stride, len(block), stride))
    scattered = block.person.view(np.uint64) * _SCATTER
    return _picked(block, np.flatnonzero(scattered <= np.uint64((2**64 - 1) // stride)))


def _block_rim(limits: list[tuple[Direction, int]], block: Block) -> Block:
    return _picked(block, maybe_above(limits, block))


def _picked(block: Block, places: Ints) -> Block:
    person = block.first + places if block.person is None else block.person[places]
    return Block(block.axes.take(places, axis=1), person)


def _joined(parts: list[Block]) -> Block:
    people = [part.person for part in parts if part.person is not None]
    return Block(np.hstack([part.axes for part in parts]), np.concatenate(people))
