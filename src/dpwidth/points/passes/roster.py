"""Everyone in a fixed order, so that a few people's rows can be fetched by their places."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.store import Block, MemoryPoints, Points
from dpwidth.terms.arrays import Ints


class _Line(NamedTuple):
    """Row numbers lined up by person; and where each person's start, and how many they have."""

    numbers: Ints
    starts: Ints
    sizes: Ints


class Roster:
    """The people in order of their first rows. The list stays where the rows are."""

    def __init__(self, points: Points) -> None:
        self._points = points
        self._line = points.hold(_block_people, _line) if points.by_person else None
        #: How many people there are.
        self.people = points.rows if self._line is None else self._line.ask(_length)

    def rows_of(self, places: Ints) -> Ints:
        """How many rows the people at these places have."""
        if self._line is None:
            return np.ones(len(places), np.int64)
        return self._line.ask(partial(_sizes, places))

    def rows(self, places: Ints, chosen: Ints) -> Points:
        """For each i, row `chosen[i]` of the person at `places[i]`, as a person in this process."""
        numbers = places
        if self._line is not None:
            numbers = self._line.ask(partial(_numbers, places, chosen))
        axes = self._points.fold(partial(_block_rows, np.sort(numbers)), np.hstack)
        return MemoryPoints.of(self._points.grid, [Block(np.ascontiguousarray(axes), None)])

    def all_rows(self, places: Ints) -> Points:
        """All the rows of the people at these rising places, left where they are."""
        numbers = places if self._line is None else self._line.ask(partial(_all_numbers, places))
        [kept] = self._points.parted(1, partial(_block_parts, numbers))
        return kept


def _block_people(block: Block) -> Ints:
    assert block.person is not None
    return block.person


def _line(parts: list[Ints]) -> _Line:
    person = np.concatenate(parts)
    numbers = np.argsort(person, kind="stable")
    _, starts, sizes = np.unique(person[numbers], return_index=True, return_counts=True)
    # An order that ignores the keys, so that a seed gives one sample however the ids were read.
    order = np.argsort(numbers[starts])
    return _Line(numbers, starts[order], sizes[order])


def _length(line: _Line) -> int:
    return len(line.starts)


def _sizes(places: Ints, line: _Line) -> Ints:
    return line.sizes[places]


def _numbers(places: Ints, chosen: Ints, line: _Line) -> Ints:
    return np.asarray(line.numbers[line.starts[places] + chosen])


def _all_numbers(places: Ints, line: _Line) -> Ints:
    sizes = line.sizes[places]
    shifts = np.repeat(line.starts[places] - (np.cumsum(sizes) - sizes), sizes)
    return np.sort(line.numbers[shifts + np.arange(len(shifts))])


def _block_parts(numbers: Ints, block: Block) -> NDArray[np.int32]:
    parts = np.full(len(block), -1, np.int32)
    parts[_within(numbers, block)] = 0
    return parts


def _within(numbers: Ints, block: Block) -> Ints:
    """The places in the block of those rows, of these rising numbers, that it holds."""
    first, last = np.searchsorted(numbers, [block.first, block.first + len(block)])
    return numbers[first:last] - block.first


def _block_rows(numbers: Ints, block: Block) -> NDArray[np.int32]:
    return block.axes[:, _within(numbers, block)]
