"""Kernels that rank the most extreme people and count who is surely outside."""

import numpy as np

from dpwidth.data.passes import Ints
from dpwidth.native import kernel
from dpwidth.releases.base import Floats
from dpwidth.search.scene import UNRANKED, Scratch

_SHORT = 12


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
def rank_people(work: Scratch, side: int, size: int, depth: int) -> None:
    """List the `depth` distinct people with the highest of the first `size` keys.

    It is a quicksort that sorts from the front and stops when it has enough.
    """
    keys, owners, ends = work.keys, work.owners, work.ends
    best, who, rank = work.best[side], work.who[side], work.rank[side]
    for place in range(work.found[side]):
        rank[who[place]] = UNRANKED
    found = start = top = 0
    ends[0] = size
    while start < size and found < depth:
        end = ends[top]
        if end - start > _SHORT:
            a, b, c = keys[start], keys[(start + end) // 2], keys[end - 1]
            pivot = max(min(a, b), min(max(a, b), c))
            if end - start > 16 * (depth - found) + 64:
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
            if found < depth and rank[owners[place]] == UNRANKED:
                best[found], who[found], rank[owners[place]] = keys[place], owners[place], found
                found += 1
        start = end
        top -= end == ends[top]
    work.found[side] = work.sure[side] = found


@kernel
def sweep(work: Scratch, depth: int, gap: float) -> int:
    """Slide a slab upward past the ranked people; list the stretches; return how many.

    The top person of rank i is above it until best[0, i] + gap, and the bottom person of rank j is
    below it from -best[1, j]. The two endless stretches are not listed.
    """
    above, bottoms = min(work.found[0], depth), min(work.found[1], depth)
    below = both = count = 0
    last = np.inf
    while above > 0 or below < bottoms:
        enters = work.best[0, above - 1] + gap if above > 0 else np.inf
        leaves = -work.best[1, below] if below < bottoms else np.inf
        now = min(enters, leaves)
        work.lengths[count], work.levels[count] = now - last, above + below - both
        work.beyond[0, count], work.beyond[1, count] = above, below
        count += now > last
        last = now
        if enters <= leaves:
            above -= 1
            both -= work.rank[1, work.who[0, above]] < below
        else:
            both += work.rank[0, work.who[1, below]] < above
            below += 1
    return count


@kernel
def may_fit(work: Scratch, allowed: int, gap: float) -> bool:
    """False only if every position leaves out more than `allowed` of the ranked people.

    It lowers `work.sure` to people who are outside at every position that leaves out no more.
    """
    if allowed < 0:
        return False
    if min(work.found[0], work.found[1]) <= allowed:
        work.sure[:] = 0
        return True
    if work.best[0, allowed] + gap >= -work.best[1, allowed]:
        return False
    return _mark_sure(work, sweep(work, allowed + 1, gap), allowed)


@kernel
def _mark_sure(work: Scratch, count: int, allowed: int) -> bool:
    """Lower `work.sure` by the swept stretches with at most `allowed` out; say if there are any."""
    first, last = 0, count - 1
    while first <= last and work.levels[first] > allowed:
        first += 1
    while first < last and work.levels[last] > allowed:
        last -= 1
    if first <= last:
        work.sure[0] = min(work.sure[0], work.beyond[0, last])
        work.sure[1] = min(work.sure[1], work.beyond[1, first])
    return first <= last


@kernel
def log_weight(
    work: Scratch, powers: Floats, log_ratio: float, depth: int, offsets: float
) -> float:
    """log2 of a bound on the sum over offsets of ratio**min(ranked people out, depth).

    `powers[k]` is at least ratio**k, and `depth` is that of the ranking. It sets `work.sure` to
    people who are outside at every position that leaves out fewer than `depth`.
    """
    count = sweep(work, depth, 0.0)
    least = far = min(work.found[0], work.found[1])
    if far < depth or not _mark_sure(work, count, depth - 1):
        work.sure[:] = 0
    for stretch in range(count):
        least = min(least, work.levels[stretch])
    total = offsets * powers[far - least]
    for stretch in range(count):
        total += work.lengths[stretch] * powers[min(work.levels[stretch], far) - least]
    total = min(total, offsets)
    # The margins cover all the rounding in these sums and logarithms many times over.
    return float(np.log2(total) + log_power(least, log_ratio) + 2.0**-10)


@kernel
def log_power(exponent: int, log_ratio: float) -> float:
    """At least log2 of ratio**exponent."""
    return exponent * log_ratio * (1 - 2.0**-45)
