"""Passes that count people in whole units, each person spread over their own rows.

The functions that they are given must judge each row of a block on its own, and be picklable.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import UNITS

#: For each row of a block, the number of its bin.
BinOf = Callable[[Block], Ints]
#: For each row of a block, whether it may be outside some shape.
OutsideOf = Callable[[Block], NDArray[np.bool_]]


class Tally(NamedTuple):
    """The bins that hold a row, in rising order, and the units in each."""

    bins: Ints
    units: Ints


def tally(points: Points, bin_of: BinOf) -> Held[Tally]:
    """The units in each bin, left where the rows are.

    Someone with r of their k rows in the bins up to a given one has ⌊UNITS·r/k⌋ units in those.
    """
    if points.by_person:
        return points.hold(partial(_block_visits, bin_of), _spread)
    return points.hold(partial(_block_tally, bin_of), _summed)


def units_by_bin(points: Points, bin_of: BinOf, bins: int) -> Ints:
    """`tally` as a list of the units in bins 0 to `bins` - 1, which must be all that there are."""
    if points.by_person:
        return tally(points, bin_of).ask(partial(_listed, bins))
    return points.fold(partial(_block_counts, bin_of, bins), _added)


def count_people(points: Points, limit: int) -> int:
    """The number of people, or `limit` if there are more."""
    if not points.by_person:
        return min(points.rows, limit)
    return min(points.fold(partial(_first_people, limit), _distinct), limit)


def surpluses(held: Ints, everyone: int, share: Fraction) -> Ints:
    """The units that shapes hold, less a share of `everyone`'s, rounded up for each person."""
    return held - math.ceil(share * UNITS) * (int(everyone) // UNITS)


def people_by_last_bin(points: Points, bin_of: BinOf, bins: int) -> Ints:
    """For each bin, how many people have a row in it and none in a later one. It needs ids."""
    return points.fold(partial(_block_farthest, bin_of), partial(_farthest_by_bin, bins))


def people_outside(points: Points, outside_of: OutsideOf) -> int:
    """How many people have a row that may be outside."""
    if points.by_person:
        return points.fold(partial(_block_people, outside_of), _distinct)
    return points.fold(partial(_block_rows, outside_of), _total)


def _block_counts(bin_of: BinOf, bins: int, block: Block) -> Ints:
    return np.bincount(bin_of(block), minlength=bins)


def _added(counts: list[Ints]) -> Ints:
    return np.asarray(sum(counts) * UNITS)


def _block_tally(bin_of: BinOf, block: Block) -> Tally:
    bins, rows = np.unique(bin_of(block), return_counts=True)
    return Tally(bins, rows * UNITS)


def _block_visits(bin_of: BinOf, block: Block) -> tuple[Ints, Ints, Ints]:
    assert block.person is not None
    return _lined_up(block.person, bin_of(block), np.ones(len(block), np.int64))


def _lined_up(person: Ints, bins: Ints, rows: Ints) -> tuple[Ints, Ints, Ints]:
    """Each pair of a person and a bin once, in order, with its number of rows."""
    order = np.lexsort((bins, person))
    person, bins = person[order], bins[order]
    starts = np.flatnonzero(run_starts(person) | run_starts(bins))
    return person[starts], bins[starts], np.add.reduceat(rows[order], starts)


def _spread(found: list[tuple[Ints, Ints, Ints]]) -> Tally:
    person, bins, rows = _lined_up(*map(np.concatenate, zip(*found, strict=True)))
    firsts = run_starts(person)
    owner, before = np.cumsum(firsts) - 1, np.cumsum(rows) - rows
    before -= before[firsts][owner]
    total = np.add.reduceat(rows, np.flatnonzero(firsts))[owner]
    return _summed([Tally(bins, (before + rows) * UNITS // total - before * UNITS // total)])


def _summed(parts: list[Tally]) -> Tally:
    bins, units = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(bins, kind="stable")
    starts = np.flatnonzero(run_starts(bins[order]))
    return Tally(bins[order[starts]], np.add.reduceat(units[order], starts))


def run_starts(values: Ints | NDArray[np.int32]) -> NDArray[np.bool_]:
    """Where each run of equal values starts."""
    firsts = np.ones(len(values), np.bool_)
    firsts[1:] = values[1:] != values[:-1]
    return firsts


def _listed(bins: int, found: Tally) -> Ints:
    units = np.zeros(bins, np.int64)
    units[found.bins] = found.units
    return units


def _block_rows(outside_of: OutsideOf, block: Block) -> int:
    return int(np.count_nonzero(outside_of(block)))


def _total(counts: list[int]) -> int:
    return sum(counts)


def _block_people(outside_of: OutsideOf, block: Block) -> Ints:
    assert block.person is not None
    return np.unique(block.person[outside_of(block)])


def _first_people(limit: int, block: Block) -> Ints:
    assert block.person is not None
    early = np.unique(block.person[: 64 * limit])
    return (early if len(early) >= limit else np.unique(block.person))[:limit]


def _block_farthest(bin_of: BinOf, block: Block) -> tuple[Ints, Ints]:
    assert block.person is not None
    return _farthest(block.person, bin_of(block))


def _farthest(person: Ints, bins: Ints) -> tuple[Ints, Ints]:
    people, owners = np.unique(person, return_inverse=True)
    farthest = np.zeros(len(people), np.int64)
    np.maximum.at(farthest, owners, bins)
    return people, farthest


def _farthest_by_bin(bins: int, found: list[tuple[Ints, Ints]]) -> Ints:
    _, farthest = _farthest(*map(np.concatenate, zip(*found, strict=True)))
    return np.bincount(farthest, minlength=bins)


def _distinct(parts: list[Ints]) -> int:
    return len(np.unique(np.concatenate(parts)))
