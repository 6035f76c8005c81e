"""Bringing each person's rows together, however they are spread over the blocks.

Each block is sorted on its own, and the blocks are then merged a slice of the people at a time. So
no sort leaves the processor's cache, and a block keeps one entry for a person's rows in one bin.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel
from dpwidth.points.passes.sorting import run_starts, summed_by_pair
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Ints

Result = TypeVar("Result")

#: For each row of a block, the number of its bin. It is not negative.
BinOf = Callable[[Block], Ints]

# About so many visits are merged at once. One in _STRIDE is looked at to find where to cut.
_SLICE, _STRIDE = 2**18, 2**6


class Visits(NamedTuple):
    """Each pair of a person and a bin once, in order, with its number of rows."""

    person: Ints
    bins: NDArray[Any]
    rows: NDArray[Any]

    @property
    def starts(self) -> Ints:
        """Where each person's visits start."""
        return np.flatnonzero(run_starts(self.person))


def block_visits(bin_of: BinOf, block: Block) -> Visits:
    """Those of one block, in the narrowest types, since all the blocks' are kept at once."""
    assert block.person is not None
    person, bins, rows = summed_by_pair(block.person, bin_of(block), np.ones(len(block), "i8"))
    bins, rows = (a.astype(np.min_scalar_type(a.max(initial=0))) for a in (bins, rows))
    return Visits(person.copy(), bins, rows)


def by_slice(task: Callable[[Visits], Result], found: list[Visits]) -> list[Result]:
    """`task` of all the visits of some people, for slices that hold everyone once, in order."""
    keys = np.sort(np.concatenate([each.person[::_STRIDE] for each in found]))
    cuts = np.unique(keys[_SLICE // _STRIDE :: _SLICE // _STRIDE])
    ends = [pairwise([0, *each.person.searchsorted(cuts), len(each.person)]) for each in found]
    return in_parallel(partial(_on_slice, task, found), list(zip(*ends, strict=True)))


def _on_slice(
    task: Callable[[Visits], Result], found: list[Visits], ends: tuple[tuple[int, int], ...]
) -> Result:
    pieces = ([a[start:end] for a in own] for own, (start, end) in zip(found, ends, strict=True))
    columns = (
        np.concatenate(a, dtype=np.int64, casting="unsafe") for a in zip(*pieces, strict=True)
    )
    return task(Visits(*summed_by_pair(*columns)))


def sums_from(starts: Ints, values: Ints) -> Ints:
    """The sum of each run. NumPy's `reduceat` is slow on short ones."""
    lasts = np.append(starts, len(values))[1:] - 1
    return np.asarray(np.diff(np.cumsum(values)[lasts], prepend=0))
