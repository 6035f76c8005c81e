"""Which one group each person counts in. The list of people stays where the rows are."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints


class _Visits(NamedTuple):
    """Each pair of a person and a group once, in order, with its number of rows and its first."""

    person: Ints
    group: NDArray[np.int32]
    rows: Ints
    first: Ints


class _Rovers(NamedTuple):
    """The people who have rows in several groups, and those rows lined up by person and group."""

    #: Their keys, rising. For each: where in the line their rows start, and their turn to draw.
    person: Ints
    starts: Ints
    turns: Ints
    #: How many rows each has, by turn.
    sizes: Ints
    #: Where in the line each run of one person and one group ends, and its group.
    ends: Ints
    group: NDArray[np.int32]


def at_home(points: Points, groups: int, pick: Callable[[Ints], Ints]) -> Iterator[Points]:
    """For each group, its rows of the people whose picked row is in it.

    `pick` takes the number of rows of each person who is in several groups, and gives a number
    below each.
    """
    if not points.by_person:
        return points.parted(groups, _own_group)
    rovers = points.hold(_block_visits, _rovers)
    return points.parted(groups, partial(_group_if_home, pick(rovers.ask(_sizes))), rovers)


def _own_group(block: Block) -> NDArray[np.int32]:
    assert block.group is not None
    return block.group


def _group_if_home(picks: Ints, rovers: _Rovers, block: Block) -> NDArray[np.int32]:
    assert block.person is not None
    group = _own_group(block).copy()
    if len(rovers.person):
        nearest = np.searchsorted(rovers.person[:-1], block.person)
        rows = np.flatnonzero(rovers.person[nearest] == block.person)
        picked = rovers.starts[nearest[rows]] + picks[rovers.turns[nearest[rows]]]
        home = rovers.group[np.searchsorted(rovers.ends, picked, side="right")]
        group[rows[group[rows] != home]] = -1
    return group


def _block_visits(block: Block) -> _Visits:
    assert block.person is not None
    numbers = block.first + np.arange(len(block))
    return _lined_up(block.person, _own_group(block), np.ones(len(block), np.int64), numbers)


def _lined_up(person: Ints, group: NDArray[np.int32], rows: Ints, first: Ints) -> _Visits:
    order = np.lexsort((group, person))
    person, group = person[order], group[order]
    new = np.ones(len(order), np.bool_)
    new[1:] = (person[1:] != person[:-1]) | (group[1:] != group[:-1])
    runs = np.flatnonzero(new)
    return _Visits(
        person[runs], group[runs], np.add.reduceat(rows[order], runs), first[order[runs]]
    )


def _rovers(parts: list[_Visits]) -> _Rovers:
    visits = _lined_up(*map(np.concatenate, zip(*parts, strict=True)))
    _, groups = np.unique(visits.person, return_counts=True)
    roving = np.repeat(groups > 1, groups)
    visits = _Visits._make([column[roving] for column in visits])
    person, runs = np.unique(visits.person, return_index=True)
    ends, sizes = np.cumsum(visits.rows), np.add.reduceat(visits.rows, runs)
    # An order that ignores the keys, so that a seed gives one release however the ids were read.
    order = np.argsort(np.minimum.reduceat(visits.first, runs))
    starts = (ends - visits.rows)[runs]
    return _Rovers(person, starts, np.argsort(order), sizes[order], ends, visits.group)


def _sizes(rovers: _Rovers) -> Ints:
    return rovers.sizes
