"""The pass behind peeling: whom a line passes as it moves inward."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Direction
from dpwidth.points.passes.extremes import highest
from dpwidth.points.store import Block, Held, Points, Result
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
        rim: tuple[Held[Block], int] | None = None,
    ) -> None:
        """`rim` has every row above the line of that number, and spares a pass if that will do."""
        merge = partial(_steps, removed, depth, points.by_person)
        if rim is not None:
            rows, end = rim
            self._steps: Held[list[Ints]] = _OnRim(rows, direction, lines[: end + 1], merge)
            #: How many people each step has.
            self.counts = self._steps.ask(_counts)
            if sum(self.counts) >= depth or end == len(lines) - 1:
                return
        self._steps = points.hold(
            partial(_block_front, direction, lines, depth + len(removed)),
            partial(merge, len(lines) - 1),
        )
        self.counts = self._steps.ask(_counts)

    def people(self, step: int, places: NDArray[np.intp]) -> Ints:
        """Everyone before this step, and its own people at these places."""
        return self._steps.ask(partial(_people, step, places))


@dataclass(frozen=True)
class _OnRim(Held[list[Ints]]):
    """The steps, found anew from a rim for each question."""

    rows: Held[Block]
    direction: Direction
    lines: Ints
    merge: Callable[..., list[Ints]]

    def ask(self, question: Callable[[list[Ints]], Result]) -> Result:
        return self.rows.ask(partial(_ask_rim, self.direction, self.lines, self.merge, question))


def _ask_rim(
    direction: Direction,
    lines: Ints,
    merge: Callable[..., list[Ints]],
    question: Callable[[list[Ints]], Result],
    rim: Block,
) -> Result:
    found = _passed(lines, int(lines[-1]), rim.heights(direction), rim)
    return question(merge(len(lines) - 1, [found]))


def _steps(
    removed: Ints, depth: int, by_person: bool, steps: int, found: list[tuple[Ints, Ints]]
) -> list[Ints]:
    person, step = map(np.concatenate, zip(*found, strict=True))
    person, step = _earliest(person, step, by_person)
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
    return _earliest(*_passed(lines, floor, heights, block), block.person is not None)


def _passed(lines: Ints, floor: int, heights: Ints, block: Block) -> tuple[Ints, Ints]:
    """The person and the step of each row above a floor."""
    hits = np.flatnonzero(heights > floor)
    person = block.first + hits if block.person is None else block.person[hits]
    return person, np.searchsorted(-lines[1:], -heights[hits], side="right")


def _earliest(person: Ints, step: Ints, by_person: bool) -> tuple[Ints, Ints]:
    """Each person once, at their earliest step, in order of step."""
    order = np.argsort(step.astype(np.int16), kind="stable")
    if by_person:
        order = order[np.sort(np.unique(person[order], return_index=True)[1])]
    return person[order], step[order]
