"""Which one group each person counts in. The list of people stays where the rows are."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.passes.sorting import run_starts
from dpwidth.points.store import Block, Points
from dpwidth.terms.arrays import Ints


class _Visits(NamedTuple):
    """Each pair of a person and a group once, in order, with the number of its first row."""

    person: Ints
    group: NDArray[np.int32]
    first: Ints


class _Rovers(NamedTuple):
    """The people who have rows in several groups."""

    #: Their keys, rising. For each: where their groups start in `group`, and their turn to draw.
    person: Ints
    starts: Ints
    turns: Ints
    #: How many groups each has, by turn.
    sizes: Ints
    group: NDArray[np.int32]


def at_home(points: Points, groups: int, pick: Callable[[Ints], Ints]) -> Iterator[Points]:
    """For each group, its rows of the people for whom it was picked. It needs ids.

    `pick` takes the number of groups of each person who has several, and gives a number below each.
    """
    rovers = points.hold(_block_visits, _rovers)
    return points.parted(groups, partial(_group_if_home, pick(rovers.ask(_sizes))), rovers)


def own_group(block: Block) -> NDArray[np.int32]:
    assert block.group is not None
    return block.group


def _group_if_home(picks: Ints, rovers: _Rovers, block: Block) -> NDArray[np.int32]:
    assert block.person is not None
    group = own_group(block).copy()
    if len(rovers.person):
        nearest = np.searchsorted(rovers.person[:-1], block.person)
        rows = np.flatnonzero(rovers.person[nearest] == block.person)
        home = rovers.group[rovers.starts[nearest[rows]] + picks[rovers.turns[nearest[rows]]]]
        group[rows[group[rows] != home]] = -1
    return group


def _block_visits(block: Block) -> _Visits:
    assert block.person is not None
    return _lined_up(block.person, own_group(block), block.first + np.arange(len(block)))


def _lined_up(person: Ints, group: NDArray[np.int32], first: Ints) -> _Visits:
    order = np.lexsort((group, person))
    person, group = person[order], group[order]
    new = run_starts(person) | run_starts(group)
    return _Visits(person[new], group[new], first[order[new]])


def _rovers(parts: list[_Visits]) -> _Rovers:
    visits = _lined_up(*map(np.concatenate, zip(*parts, strict=True)))
    person, starts, sizes = np.unique(visits.person, return_index=True, return_counts=True)
    roving = sizes > 1
    # An order that ignores the keys, so that a seed gives one release however the ids were read.
    order = np.argsort(np.minimum.reduceat(visits.first, starts)[roving])
    turns = np.argsort(order)
    return _Rovers(person[roving], starts[roving], turns, sizes[roving][order], visits.group)


def _sizes(rovers: _Rovers) -> Ints:
    return rovers.sizes
