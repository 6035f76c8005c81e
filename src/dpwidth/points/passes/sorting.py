"""Sorting whole numbers by their digits, in a quarter of the time that NumPy's sorts take."""

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.terms.arrays import Ints

# A digit has at most so many bits, so that its counters stay in the processor's nearest cache.
_BITS = 11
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


def run_starts(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Where each run of equal values starts."""
    firsts = np.ones(len(values), np.bool_)
    firsts[1:] = values[1:] != values[:-1]
    return firsts


def load() -> None:
    in_order(np.arange(2))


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
