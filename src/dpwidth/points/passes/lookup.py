"""Searching a short rising list for every row: a table says where to start, so few steps remain."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import kernel
from dpwidth.terms.arrays import Floats, Ints

#: The table cuts the list's range into this many equal buckets.
BUCKETS = 2**13


class Guide(NamedTuple):
    """The last value at or below any place in bucket i is among `width` from `firsts[i]`."""

    firsts: NDArray[np.int32]
    width: int

    @classmethod
    def of(cls, buckets: Ints) -> "Guide":
        """For values in these buckets, which must rise. There must be a value."""
        upto = np.cumsum(np.bincount(buckets, minlength=BUCKETS))
        firsts = np.maximum(np.append(0, upto[:-1]) - 1, 0)
        width = max(1, int((upto - firsts).max()))
        return cls(np.minimum(firsts, len(buckets) - width).astype(np.int32), width)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A cluster hands over arrays that cannot be written. So all are, and one kernel serves."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def ranks(values: Floats, places: Floats) -> Ints:
    """How many values are below each place, which must be +0 or more. It overwrites `places`."""
    # Such floats rise with their bits, whose buckets are even on a log scale. -1 is below them all.
    keys = np.append(-1, np.sort((values + 0.0).view(np.int64).clip(-1)))
    low = int(keys[keys > 0].min(initial=keys[-1]).clip(0))
    shift = ((int(keys[-1].clip(0)) - low) // BUCKETS).bit_length()
    bits = places.view(np.int64)
    _rank(keys, low, shift, *Guide.of((keys - low >> shift).clip(0)), bits)
    return bits


@kernel
def _rank(
    keys: Ints, low: int, shift: int, firsts: NDArray[np.int32], width: int, bits: Ints
) -> None:
    for row in range(len(bits)):
        limit = bits[row] - 1
        bucket = min(max(limit - low >> shift, 0), BUCKETS - 1)
        bits[row] = last_up_to(keys, firsts[np.uint64(bucket)], width, limit)


@kernel
def last_up_to(values: NDArray[Any], first: int, count: int, limit: Any) -> int:
    """The place of the last of `count` rising values from `first` that is at most `limit`, or else
    `first`. It is a binary search with no branch, which rows in no order would mispredict."""
    place = np.int64(first)
    while count > 1:
        half = count >> 1
        place += half * (values[np.uint64(place + half)] <= limit)
        count -= half
    return place  # type: ignore[return-value]
