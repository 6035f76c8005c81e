"""The pass behind peeling: whom a line passes as it moves inward."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import highest
from dpwidth.points.store import Block, Held, Points, Result
from dpwidth.terms.arrays import Ints

#: Some people, each once, in order of the step that passes them first; and those steps.
Passed = tuple[Ints, NDArray[np.int16]]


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
        rim: tuple[Held[list[Passed]], int, int] | None = None,
    ) -> None:
        """`rim` is (lists, k, s), where list k has all whom the first s steps pass. That may do."""
        steps = partial(_steps, removed, depth)
        if rim is not None:
            lists, side, end = rim
            self._steps: Held[list[Ints]] = _OnRim(lists, side, partial(steps, end))
            #: How many people each step has.
            self.counts = self._steps.ask(_counts)
            if sum(self.counts) >= depth or end == len(lines) - 1:
                return
        self._steps = points.hold(
            partial(_block_front, direction, lines, depth + len(removed)),
            partial(_merged, points.by_person, partial(steps, len(lines) - 1)),
        )
        self.counts = self._steps.ask(_counts)

    def people(self, step: int, places: NDArray[np.intp]) -> Ints:
        """Everyone before this step, and its own people at these places."""
        return self._steps.ask(partial(_people, step, places))


@dataclass(frozen=True)
class _OnRim(Held[list[Ints]]):
    """The steps, cut anew from a rim's list for each question."""

    lists: Held[list[Passed]]
    side: int
    steps: Callable[[Passed], list[Ints]]

    def ask(self, question: Callable[[list[Ints]], Result]) -> Result:
        return self.lists.ask(partial(self._answer, self.side, self.steps, question))

    @staticmethod
    def _answer(
        side: int,
        steps: Callable[[Passed], list[Ints]],
        question: Callable[[list[Ints]], Result],
        lists: list[Passed],
    ) -> Result:
        return question(steps(lists[side]))


def passed(lines: Ints, floor: int, heights: Ints, person: Ints, by_person: bool) -> Passed:
    """Of the people of rows with these heights, those above a floor."""
    hits = np.flatnonzero(heights > floor)
    step = np.searchsorted(-lines[1:], -heights[hits], side="right")
    return _earliest(person[hits], step.astype(np.int16), by_person)


def joined(by_person: bool, found: Sequence[Passed]) -> Passed:
    person, step = map(np.concatenate, zip(*found, strict=True))
    return _earliest(person, step, by_person)


def _merged(
    by_person: bool, steps: Callable[[Passed], list[Ints]], found: list[Passed]
) -> list[Ints]:
    return steps(joined(by_person, found))


def _steps(removed: Ints, depth: int, steps: int, found: Passed) -> list[Ints]:
    person, step = found
    # Whoever is removed, no later step is needed.
    needed = step.searchsorted(step[: depth + len(removed)].max(initial=0), side="right")
    person, step, gone = person[:needed], step[:needed], np.sort(removed)
    remaining = gone.searchsorted(person) == gone.searchsorted(person, side="right")
    ends = np.searchsorted(step[remaining], np.arange(steps), side="right")
    last = min(int(np.searchsorted(ends, depth)), steps - 1)
    return np.split(person[remaining][: ends[last]], ends[:last])


def _counts(steps: list[Ints]) -> list[int]:
    return [len(people) for people in steps]


def _people(step: int, places: NDArray[np.intp], steps: list[Ints]) -> Ints:
    return np.concatenate([*steps[:step], steps[step][places]])


def _block_front(direction: Direction, lines: Ints, depth: int, block: Block) -> Passed:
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
    return passed(lines, floor, heights[hits], people_at(hits, block), block.person is not None)


def people_at(places: Ints, block: Block) -> Ints:
    """Without ids, a row's person is its number."""
    return block.first + places if block.person is None else block.person[places]


def _earliest(person: Ints, step: NDArray[np.int16], by_person: bool) -> Passed:
    order = np.argsort(step, kind="stable")
    if by_person:
        order = order[np.sort(np.unique(person[order], return_index=True)[1])]
    return person[order], step[order]
