"""Sorting whole numbers by their digits, in a quarter of the time that NumPy's sorts take."""

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.terms.arrays import Ints

# A digit has at most so many bits, so that its counters stay in the processor's nearest cache.
_BITS = 11
# A run of up to so many pairs is sorted by insertion.
_SHORT = 32
_NOTHING = np.empty(0, np.int64)


def in_order(keys: Ints, carried: Ints = _NOTHING) -> tuple[Ints, Ints]:
    """Copies of the keys, rising, and of what each carries. Equal keys keep their order."""
    keys, carried = np.array(keys, np.int64), np.array(carried, np.int64)
    spare, room = np.empty_like(keys), np.empty_like(carried)
    least, most = (int(keys.min()), int(keys.max())) if len(keys) else (0, 0)
    digits = -(-(most - least).bit_length() // _BITS)
    width = -(-(most - least).bit_length() // max(digits, 1))
    for digit in range(digits):
        places = np.zeros(2**width, np.uint64)
        _by_digit(keys, carried, least, digit * width, places, spare, room)
        keys, spare, carried, room = spare, keys, room, carried
    return keys, carried


def summed_by_pair(first: Ints, second: Ints, amounts: Ints) -> tuple[Ints, Ints, Ints]:
    """Each pair once, in rising order, with the sum of its amounts.

    Two digits of `first` leave most pairs in short runs, so only the others need all their digits.
    """
    # A cluster may hand over arrays that cannot be written, and one kernel serves both kinds.
    first, second, amounts = (
        np.broadcast_to(np.ascontiguousarray(each, np.int64), len(each))
        for each in (first, second, amounts)
    )
    span = int(first.max()) - int(first.min()) if len(first) else 0
    shift = max(span.bit_length() + 1 - 2 * _BITS, 0)
    leads, order = in_order(first >> shift, np.arange(len(first)))
    crowded = leads[_SHORT:][leads[_SHORT:] == leads[:-_SHORT]]
    if len(crowded := crowded[run_starts(crowded)]):
        ends = np.column_stack([leads.searchsorted(crowded, side) for side in ("left", "right")])
        lengths = np.diff(ends.ravel(), prepend=0, append=len(leads))
        long = (np.arange(len(lengths)) % 2 == 1).repeat(lengths)
        _, rest = in_order(second[order[long]], order[long])
        _, order[long] = in_order(first[rest], rest)
    lined = np.empty((3, len(order)), np.int64)
    count = _inserted(first, second, amounts, order, lined)
    return lined[0, :count], lined[1, :count], lined[2, :count]


def run_starts(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Where each run of equal values starts."""
    firsts = np.ones(len(values), np.bool_)
    firsts[1:] = values[1:] != values[:-1]
    return firsts


def load() -> None:
    summed_by_pair(*np.eye(3, dtype=np.int64))


@kernel
def _by_digit(
    keys: Ints,
    carried: Ints,
    least: int,
    shift: int,
    places: NDArray[np.uint64],
    new_keys: Ints,
    new_carried: Ints,
) -> None:
    """A counting sort. A key's excess over the least may wrap, and is right as unsigned."""
    down, mask, one = np.uint64(shift), np.uint64(len(places) - 1), np.uint64(1)
    for key in keys:
        places[np.uint64(key - least) >> down & mask] += one
    before = np.uint64(0)
    for each in range(len(places)):
        places[each], before = before, before + places[each]
    for row in range(len(keys)):
        digit = np.uint64(keys[row] - least) >> down & mask
        place = places[digit]
        places[digit], new_keys[place] = place + one, keys[row]
        if len(carried):
            new_carried[place] = carried[row]


@kernel
def _inserted(first: Ints, second: Ints, amounts: Ints, order: Ints, lined: Ints) -> int:
    """An insertion sort from a nearly right `order`, into the lines of `lined`, that then merges
    equal pairs. It returns how many are left."""
    one, two, sums = lined[0], lined[1], lined[2]
    for at in range(len(order)):
        own = np.uint64(order[at])
        one[at], two[at], sums[at] = first[own], second[own], amounts[own]
    for at in range(1, len(order)):
        a, b, amount, to = one[at], two[at], sums[at], at
        while to and (one[to - 1] > a) | (one[to - 1] == a) & (two[to - 1] > b):
            one[to], two[to], sums[to] = one[to - 1], two[to - 1], sums[to - 1]
            to -= 1
        one[to], two[to], sums[to] = a, b, amount
    last = 0
    for at in range(1, len(order)):
        is_new = (one[at] != one[last]) | (two[at] != two[last])
        total = sums[at] + (0 if is_new else sums[last])
        last += is_new
        one[last], two[last], sums[last] = one[at], two[at], total
    return min(last + 1, len(order))
