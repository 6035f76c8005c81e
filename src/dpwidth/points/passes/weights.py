"""Contribution bounding: what each person would add to all the counts, and what they may add."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dpwidth.points.passes.visits import Visits, block_visits, by_slice, sums_from
from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Ints
from dpwidth.terms.parameters import MOST_CAP, Countable


class Sizes(NamedTuple):
    """The people who have more than one row, or group, with their keys rising."""

    person: Ints
    size: Ints
    #: How many other people there are.
    singles: int

    def of(self, person: Ints) -> Ints:
        """The size of each of these people."""
        if not len(self.person):
            return np.ones(len(person), np.int64)
        nearest = self.person[:-1].searchsorted(person)
        return np.where(self.person[nearest] == person, self.size[nearest], 1)


@dataclass(frozen=True)
class Weights:
    """A person weighs 1 for each row, or for each group, times cap / max(cap, their size)."""

    counting: Countable
    cap: int
    #: Sizes in the whole table, also for a part of it.
    sizes: Held[Sizes]


def sizes_in(points: Points, counting: Countable) -> Held[Sizes]:
    """Each person's number of rows, or of groups, left where the rows are. It needs ids."""
    return points.hold(partial(block_visits, _group), partial(_merged, counting))


def people_by_size(sizes: Sizes) -> Ints:
    """How many people have each size. The last stands for all that are over any cap."""
    people = np.bincount(np.minimum(sizes.size, MOST_CAP + 1), minlength=2)
    people[1] = sizes.singles
    return people


def _group(block: Block) -> Ints:
    return np.zeros(len(block), np.int64) if block.group is None else block.group.astype(np.int64)


def _merged(counting: Countable, found: list[Visits]) -> Sizes:
    person, size, singles = zip(*by_slice(partial(_sizes, counting), found), strict=True)
    return Sizes(np.concatenate(person), np.concatenate(size), sum(singles))


def _sizes(counting: Countable, visits: Visits) -> Sizes:
    starts = visits.starts
    size = sums_from(starts, visits.rows if counting == "rows" else np.ones_like(visits.rows))
    return Sizes(visits.person[starts[size > 1]], size[size > 1], int(np.count_nonzero(size == 1)))
