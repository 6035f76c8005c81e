"""Kernels that slide a slab past the ranked people, and count who is surely outside."""

from typing import cast

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.scratch import Scratch
from dpwidth.terms.arrays import Floats

# Numba would compile a callee once for each plain integer.
_TOP, _BOTTOM = cast(tuple[int, int], np.arange(2))


@kernel
def _places(work: Scratch, side: int, depth: int) -> int:
    """The fewest at the head of a side's list who stand for `depth` people, or else all."""
    before, low, high = work.before[side], 0, min(work.found[side], depth)
    if before[high] <= depth:
        return int(high)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if before[middle] < depth else (low, middle)
    return low


@kernel
def _ranked(work: Scratch) -> int:
    """How many people the shorter of the two lists stands for."""
    return int(min(work.before[0, work.found[0]], work.before[1, work.found[1]]))


@kernel
def sweep(work: Scratch, depth: int, gap: float) -> int:
    """Slide a slab upward past the ranked people; list the stretches; return how many.

    The top person of rank i is above it until best[0, i] + gap, and the bottom person of rank j is
    below it from -best[1, j]. The two endless stretches are not listed.
    """
    above, bottoms = _places(work, _TOP, depth), _places(work, _BOTTOM, depth)
    below = both = count = 0
    last = np.inf
    while above > 0 or below < bottoms:
        enters = work.best[0, above - 1] + gap if above > 0 else np.inf
        leaves = -work.best[1, below] if below < bottoms else np.inf
        now = min(enters, leaves)
        work.lengths[count] = now - last
        work.levels[count] = work.before[0, above] + work.before[1, below] - both
        work.beyond[0, count], work.beyond[1, count] = above, below
        count += now > last
        last = now
        if enters <= leaves:
            above -= 1
            if work.rank[1, work.who[0, above]] < below:
                both -= work.counts[work.who[0, above]]
        else:
            if work.rank[0, work.who[1, below]] < above:
                both += work.counts[work.who[1, below]]
            below += 1
    return count


@kernel
def may_fit(work: Scratch, allowed: int, gap: float) -> bool:
    """False only if every position leaves out more than `allowed` of the ranked people.

    It lowers `work.sure` to people who are outside at every position that leaves out no more.
    """
    if allowed < 0:
        return False
    if _ranked(work) <= allowed:
        work.sure[:] = 0
        return True
    top, bottom = _places(work, _TOP, allowed + 1) - 1, _places(work, _BOTTOM, allowed + 1) - 1
    if work.best[0, top] + gap >= -work.best[1, bottom]:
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
def gap_between(examined: float, thinner: float, norm: float) -> float:
    """At least how much shorter a thinner slab's span is than the examined one's."""
    return (examined - thinner) * norm * (1 - 2.0**-40)


@kernel
def log_weight(
    work: Scratch, powers: Floats, log_ratio: float, depth: int, offsets: float
) -> float:
    """log2 of a bound on the sum over offsets of ratio**min(ranked people out, depth).

    `powers[k]` is at least ratio**k, and `depth` is that of the ranking. It sets `work.sure` to
    people who are outside at every position that leaves out fewer than `depth`. `offsets` may be
    their number, or what `probe.as_many` gives at that depth.
    """
    count = sweep(work, depth, 0.0)
    least = far = min(_ranked(work), depth)
    if far < depth or not _mark_sure(work, count, depth - 1):
        work.sure[:] = 0
    for stretch in range(count):
        least = min(least, work.levels[stretch])
    total = offsets * powers[far - least]
    for stretch in range(count):
        if work.levels[stretch] < far:
            total += work.lengths[stretch] * powers[work.levels[stretch] - least]
    total, work.least[0] = min(total, offsets), least
    # The margins cover all the rounding in these sums and logarithms many times over.
    return float(np.log2(total) + log_power(least, log_ratio) + 2.0**-10)


@kernel
def log_power(exponent: int, log_ratio: float) -> float:
    """At least log2 of ratio**exponent."""
    return exponent * log_ratio * (1 - 2.0**-45)
