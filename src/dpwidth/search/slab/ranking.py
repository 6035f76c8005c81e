"""Kernels that rank the most extreme people."""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.problem import UNRANKED
from dpwidth.search.slab.scratch import Scratch
from dpwidth.terms.arrays import Floats, Ints

# Up to the first length a run is sorted by insertion. Above the second, dealing it first pays.
_SHORT, _LONG = 12, 32


@kernel
def _partition(keys: Floats, owners: Ints, start: int, end: int, pivot: float) -> int:
    """Move the keys above `pivot` to the front, without a branch; return where they end."""
    split = np.uint64(start)
    for place in range(np.uint64(start), np.uint64(end)):
        key, owner = keys[place], owners[place]
        keys[place], owners[place] = keys[split], owners[split]
        keys[split], owners[split] = key, owner
        split += np.uint64(key > pivot)
    return np.int64(split)  # type: ignore[return-value]


@kernel
def _insertion_sort(keys: Floats, owners: Ints, start: int, end: int) -> None:
    for place in range(start + 1, end):
        key, owner = keys[place], owners[place]
        while place > start and keys[place - 1] < key:
            keys[place], owners[place] = keys[place - 1], owners[place - 1]
            place -= 1
        keys[place], owners[place] = key, owner


@kernel
def _nearly_sort(work: Scratch, start: int, end: int) -> bool:
    """Deal the keys into as many even buckets, unless they would crowd into a few; say whether."""
    keys, owners, size = work.keys[start:end], work.owners[start:end], end - start
    low = high = keys[0]
    for key in keys:
        low, high = min(low, key), max(high, key)
    if not high - low > 1:
        return False
    counts, buckets, spare_keys, spare_owners = work.deal[0], work.deal[1], work.spare, work.deal[2]
    counts[:size] = 0
    scale, pairs = (size - 1) / (high - low), 0
    for place in range(size):
        bucket = np.uint64(np.int64((high - keys[place]) * scale))
        pairs += counts[bucket]
        counts[bucket] += 1
        buckets[place], spare_keys[place], spare_owners[place] = bucket, keys[place], owners[place]
    if pairs > 6 * size:
        return False
    total = 0
    for place in range(size):
        counts[place], total = total, total + counts[place]
    for place in range(size):
        bucket = np.uint64(buckets[place])
        to = np.uint64(counts[bucket])
        counts[bucket] += 1
        keys[to], owners[to] = spare_keys[place], spare_owners[place]
    return True


@kernel
def rank_people(work: Scratch, side: int, size: int, depth: int) -> None:
    """List the people with the highest of the first `size` keys, until they stand for `depth`.

    It is a quicksort that sorts from the front and stops when it has enough.
    """
    keys, owners, ends = work.keys, work.owners, work.ends
    best, who, rank = work.best[side], work.who[side], work.rank[side]
    for place in range(work.found[side]):
        rank[who[place]] = UNRANKED
    before = work.before[side]
    # Not a literal 0, for which Numba would compile each helper once more.
    found = total = start = top = before[0]
    ends[0] = size
    while start < size and total < depth:
        end = ends[top]
        dealt = _LONG < end - start < 2 * (depth - total) and _nearly_sort(work, start, end)
        if end - start > _SHORT and not dealt:
            a, b, c = keys[start], keys[(start + end) // 2], keys[end - 1]
            pivot = max(min(a, b), min(max(a, b), c))
            if end - start > 16 * (depth - total) + 64:
                pivot = max(a, b, c)
            split = _partition(keys, owners, start, end, pivot)
            if split > start:
                top += 1
                ends[top] = split
                continue
            end = _partition(keys, owners, start, end, np.nextafter(pivot, -np.inf))
        else:
            _insertion_sort(keys, owners, start, end)
        for place in range(start, end):
            if total < depth and rank[owners[place]] == UNRANKED:
                best[found], who[found], rank[owners[place]] = keys[place], owners[place], found
                found += 1
                before[found] = total = total + work.counts[owners[place]]
        start = end
        top -= end == ends[top]
    work.found[side] = work.sure[side] = found
