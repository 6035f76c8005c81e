"""Passes that count people in whole units, each person spread over their own rows.

The functions that they are given must judge each row of a block on its own, and be picklable.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.passes.sorting import run_starts, summed_by_pair
from dpwidth.points.passes.visits import BinOf as BinOf
from dpwidth.points.passes.visits import Visits, block_visits, by_slice, sums_from
from dpwidth.points.passes.weights import Sizes, Weights
from dpwidth.points.store import Block, Held, Points
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import UNITS

Result = TypeVar("Result")

#: For each row of a block, whether it may be outside some shape.
OutsideOf = Callable[[Block], NDArray[np.bool_]]


def spread(
    points: Points, bin_of: BinOf, weights: Weights | None, task: Callable[[Any, Ints], Result]
) -> Held[list[Result]]:
    """`task(bins, units)` for slices of the people, left where the rows are. It needs ids.

    Someone of weight w, with r of their k rows in the bins up to a given one, has ⌊UNITS·w·r/k⌋
    units in those. Without `weights`, w is 1.
    """
    if weights is None:
        return points.hold(partial(block_visits, bin_of), partial(by_slice, partial(_even, task)))
    merge = partial(_weighted, weights.counting == "rows", weights.cap, task)
    return points.hold(partial(_with_sizes, bin_of), merge, weights.sizes)


def units_by_bin(points: Points, bin_of: BinOf, bins: int, weights: Weights | None = None) -> Ints:
    """The units in bins 0 to `bins` - 1, which must be all that there are."""
    if points.by_person:
        return spread(points, bin_of, weights, partial(_listed, bins)).ask(added)
    return points.fold(partial(_block_counts, bin_of, bins), added) * UNITS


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
    merge = partial(by_slice, partial(_by_last_bin, bins))
    return points.hold(partial(block_visits, bin_of), merge).ask(added)


def people_outside(points: Points, outside_of: OutsideOf) -> int:
    """How many people have a row that may be outside."""
    if points.by_person:
        return points.fold(partial(_block_people, outside_of), _distinct)
    return points.fold(partial(_block_rows, outside_of), _total)


def added(counts: list[NDArray[Any]]) -> Ints:
    return np.asarray(sum(counts, np.zeros(counts[0].shape, np.int64)))


def _block_counts(bin_of: BinOf, bins: int, block: Block) -> Ints:
    return np.bincount(bin_of(block), minlength=bins)


def _even(task: Callable[[Any, Ints], Result], visits: Visits) -> Result:
    before, total = _places(visits)
    return task(visits.bins, (before + visits.rows) * UNITS // total - before * UNITS // total)


def _with_sizes(bin_of: BinOf, sizes: Sizes, block: Block) -> tuple[Visits, Sizes | None]:
    """A merge is given nothing but the blocks' results, so the first block hands the sizes on."""
    return block_visits(bin_of, block), None if block.first else sizes


def _weighted(
    by_row: bool,
    cap: int,
    task: Callable[[Any, Ints], Result],
    found: list[tuple[Visits, Sizes | None]],
) -> list[Result]:
    sizes = found[0][1]

    def weigh(visits: Visits) -> Result:
        assert sizes is not None
        before, total = _places(visits)
        parts = np.maximum(sizes.of(visits.person), cap) * (1 if by_row else total)
        first, last = (rows * (UNITS * cap) // parts for rows in (before, before + visits.rows))
        return task(visits.bins, last - first)

    return by_slice(weigh, [visits for visits, _ in found])


def _places(visits: Visits) -> tuple[Ints, Ints]:
    """For each visit, its person's rows in earlier bins, and all their rows."""
    starts, before = visits.starts, np.cumsum(visits.rows) - visits.rows
    lengths = np.diff(starts, append=len(before))
    total = sums_from(starts, visits.rows)
    return before - before[starts].repeat(lengths), total.repeat(lengths)


def _listed(size: int, bins: Ints, units: Ints) -> Ints:
    listed = np.zeros(size, np.int64)
    np.add.at(listed, bins, units)
    return listed


def _by_last_bin(bins: int, visits: Visits) -> Ints:
    return np.bincount(visits.bins[np.roll(run_starts(visits.person), -1)], minlength=bins)


def _block_rows(outside_of: OutsideOf, block: Block) -> int:
    return int(np.count_nonzero(outside_of(block)))


def _total(counts: list[int]) -> int:
    return sum(counts)


def _block_people(outside_of: OutsideOf, block: Block) -> Ints:
    assert block.person is not None
    return _once(block.person[outside_of(block)])


def _first_people(limit: int, block: Block) -> Ints:
    assert block.person is not None
    early = _once(block.person[: 64 * limit])
    is_enough = len(early) >= limit or len(block) <= 64 * limit
    return (early if is_enough else _once(block.person))[:limit]


def _distinct(parts: list[Ints]) -> int:
    """How many keys are in some rising lists."""
    ones = [np.broadcast_to(np.int8(1), len(part)) for part in parts]
    return sum(by_slice(_length, [Visits(*each) for each in zip(parts, ones, ones, strict=True)]))


def _length(visits: Visits) -> int:
    return len(visits.person)


def _once(keys: Ints) -> Ints:
    """`np.unique` takes many times as long."""
    return summed_by_pair(keys, keys, keys)[0].copy()
