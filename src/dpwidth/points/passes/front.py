"""The pass behind peeling: whom a line passes as it moves inward."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import highest
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints


class Front:
    """The people, other than `removed`, whom each step from one of the falling `lines` to the next
    passes first. The first step takes in everyone above it as well.

    It ends with the step at which there are `depth` people in all, or with the last line. That
    step may hold a crowd, so the ids stay where the rows are until some are asked for.
    """

    def __init__(
        self,
        points: Points,
        direction: Direction,
        lines: Ints,
        removed: Ints,
        depth: int,
    ) -> None:
        self._steps = points.hold(
            partial(_block_front, direction, lines, depth + len(removed)),
            partial(_steps, len(lines) - 1, removed, depth, points.by_person),
        )
        #: How many people each step has.
        self.counts = self._steps.ask(_counts)

    def people(self, step: int, places: NDArray[np.intp]) -> Ints:
        """Everyone before this step, and its own people at these places."""
        return self._steps.ask(partial(_people, step, places))


def _steps(
    steps: int, removed: Ints, depth: int, by_person: bool, found: list[tuple[Ints, Ints]]
) -> list[Ints]:
    person, step = map(np.concatenate, zip(*found, strict=True))
    remaining = ~np.isin(person, removed)
    person, step = _earliest(person[remaining], step[remaining], by_person)
    ends = np.searchsorted(step, np.arange(steps), side="right")
    return np.split(person, ends)[: min(int(np.searchsorted(ends, depth)) + 1, steps)]


def _counts(steps: list[Ints]) -> list[int]:
    return [len(people) for people in steps]


def _people(step: int, places: NDArray[np.intp], steps: list[Ints]) -> Ints:
    return np.concatenate([*steps[:step], steps[step][places]])


def _block_front(direction: Direction, lines: Ints, depth: int, block: Block) -> tuple[Ints, Ints]:
    """The block's people up to the end of the step that passes its `depth`-th, with their steps."""
    heights = block.heights(direction)
    floor = int(lines[-1])
    # People among a few of the rows give a floor sooner, and it is never too high.
    for stride in (8, 1):
        some = None if block.person is None else block.person[::stride]
        top = heights[::stride][highest(heights[::stride], some, depth)]
        if len(top) == depth and top[-1] > floor:
            floor = int(lines[1:][lines[1:] < top[-1]][0])
            break
    hits = np.flatnonzero(heights > floor)
    person = block.first + hits if block.person is None else block.person[hits]
    step = np.searchsorted(-lines[1:], -heights[hits], side="right")
    return _earliest(person, step, block.person is not None)


def _earliest(person: Ints, step: Ints, by_person: bool) -> tuple[Ints, Ints]:
    """Each person once, at their earliest step, in order of step."""
    order = np.argsort(step.astype(np.int16), kind="stable")
    if by_person:
        order = order[np.sort(np.unique(person[order], return_index=True)[1])]
    return person[order], step[order]
