"""Cheap bounds for the parts of a packed cell: rows side by side, counted in buckets, not sorted.

They are the bounds of `cells.rank_over`, rounded down, so they count nobody who may be inside.
Every person must have one row, for nobody is then counted twice.
"""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.cells import frame_of
from dpwidth.search.slab.counting import gap_between, log_power
from dpwidth.search.slab.packs import BUCKETS, LANES, NOBODY, Pack, Packs, Tally
from dpwidth.search.slab.problem import Cell, Problem, Records
from dpwidth.search.slab.scratch import Scratch
from dpwidth.terms.arrays import Floats

#: A tallied bound is a sum of 12 terms in single precision, none rounded more than 12 times. This
#: share of their sizes covers that.
ROUNDING = 2.0**-18


@kernel
def tally_over(
    problem: Problem, work: Scratch, packs: Packs, part: Cell, width: float, spread: float
) -> tuple[float, float, int]:
    """As `cells.examine`, by a tally of its pack's likeliest rows.

    Also returns the effort, as the number of rows that could be ranked meanwhile.
    """
    pack, tally, frame = packs.packs[part.packs - 1], packs.tallies[0], work.frames[0]
    norm, offsets = frame_of(problem, frame, part, width, spread)
    scale, effort = 1 / pack.unit, 32
    tally.sure[0] = tally.sure[1] = 0
    tally.rise = gap_between(pack.width, width, norm) / 2
    tally.apart = -(pack.bases[0] + pack.bases[1] + 2 * tally.rise) * scale
    lowered = (frame.lift + tally.rise - pack.lift) * scale
    size = abs(lowered) + 1
    for j in range(SIDES):
        tally.steps[j] = part.low[j] + (part.high[j] - part.low[j]) // 2 - pack.origin[j]
        tally.halves[j], tally.leans[j] = frame.half[j], frame.lean[j] * scale
        size += frame.half[j] * abs(frame.lean[j] * scale)
    tally.lowered = lowered + ROUNDING * size
    for side in range(2 if norm else 0):
        blocks = packs.blocks[pack.starts[side] : pack.likely[side]]
        _place(tally, blocks, np.float32(1 - 2 * side))
        _count(tally, blocks, side)
        effort += 2 * len(blocks)
    return norm, offsets, effort


@kernel
def tally_rest(packs: Packs, pack: Pack) -> int:
    """Add the pack's other rows to the last tally. Returns the effort: 0 if it has none."""
    effort = 0
    for side in range(2):
        blocks = packs.blocks[pack.likely[side] : pack.ends[side]]
        if len(blocks):
            _place(packs.tallies[0], blocks, np.float32(1 - 2 * side))
            _count(packs.tallies[0], packs.blocks[pack.starts[side] : pack.ends[side]], side)
            effort += 2 * len(blocks)
    return effort


@kernel
def _place(tally: Tally, blocks: Records, sign: np.float32) -> None:
    """Bound each row of one side, and find its bucket."""
    d, h, a = tally.steps, tally.halves, tally.leans
    d0, d1, d2, d3, d4 = sign * d[0], sign * d[1], sign * d[2], sign * d[3], sign * d[4]
    h0, h1, h2, h3, h4 = h[0], h[1], h[2], h[3], h[4]
    a0, a1, a2, a3, a4 = sign * a[0], sign * a[1], sign * a[2], sign * a[3], sign * a[4]
    lowered, zero, last = tally.lowered, np.float32(0), np.float32(BUCKETS)
    for place in range(len(blocks)):
        block = blocks[place]
        p = block.slopes
        for i in range(LANES):
            height = (d0 * p[0, i] + d1 * p[1, i]) + (d2 * p[2, i] + d3 * p[3, i])
            height += d4 * p[4, i] + (block.heights[i] - lowered)
            slack = h0 * abs(p[0, i] - a0) + h1 * abs(p[1, i] - a1)
            slack += h2 * abs(p[2, i] - a2) + h3 * abs(p[3, i] - a3) + h4 * abs(p[4, i] - a4)
            bound = height - slack
            block.bounds[i], block.slacks[i] = bound, slack
            # Rows past either end go to their lane's spare places: adding to one would be slow.
            above = np.float32(np.int32(NOBODY + 1 + i))
            below = above + np.float32(LANES)
            block.buckets[i] = np.int32(
                (bound if bound < last else above) if bound >= zero else below
            )


@kernel
def _count(tally: Tally, blocks: Records, side: int) -> None:
    """Set `tally.counts[side, i]` to the number of people whose bound is at least i buckets."""
    counts = tally.counts
    for bucket in range(NOBODY + 1 + 2 * LANES):
        counts[side, bucket] = 0
    for place in range(len(blocks)):
        block = blocks[place]
        for i in range(LANES):
            counts[side, np.uint32(block.buckets[i])] += block.people[i]
    total = 0
    for i in range(LANES):
        total += counts[side, NOBODY + 1 + i]
    for bucket in range(BUCKETS, -1, -1):
        counts[side, np.uint64(bucket)] = total = total + counts[side, np.uint64(bucket)]


@kernel
def _stretches(tally: Tally, gap: float) -> int:
    """How many buckets reach from one base past the other, or 0 if the tallies have too few.

    The query's span is `gap` buckets shorter. The small term covers the rounding.
    """
    return int(max(tally.apart - gap + 2.0**-20, 0.0)) + 1 if tally.apart < BUCKETS - 1 else 0


@kernel
def _level(tally: Tally, stretches: int, stretch: int) -> int:
    """At least how many people are out in one of so many stretches, numbered from 0."""
    tops, bottoms = tally.counts[0], tally.counts[1]
    return int(tops[np.uint64(stretch + 1)] + bottoms[np.uint64(stretches - stretch)])


@kernel
def _outer_level(tally: Tally, stretches: int) -> int:
    """At least how many people are out at the offsets that lie in no stretch."""
    return int(min(tally.counts[0, 0], tally.counts[1, 0])) if stretches else 0


@kernel
def least_tallied(tally: Tally, gap: float) -> int:
    """At least how many tallied people every offset leaves out, for a span `gap` buckets less."""
    stretches = _stretches(tally, gap)
    least = np.int32(_outer_level(tally, stretches))
    for stretch in range(stretches):
        least = min(least, np.int32(_level(tally, stretches, stretch)))
    return int(least)


@kernel
def mark_sure(tally: Tally, gap: float, allowed: int) -> None:
    """Raise `tally.sure` to buckets whose people are outside at every offset that leaves out at
    most `allowed`. A tally starts it at 0, where it stays if there is no such offset."""
    stretches = _stretches(tally, gap)
    if _outer_level(tally, stretches) <= allowed:
        tally.sure[0] = tally.sure[1] = NOBODY
    for stretch in range(stretches):
        if _level(tally, stretches, stretch) <= allowed:
            tally.sure[0] = max(tally.sure[0], stretch + 1)
            tally.sure[1] = max(tally.sure[1], stretches - stretch)


@kernel
def tallied_weight(
    tally: Tally, unit: float, powers: Floats, log_ratio: float, depth: int, offsets: float
) -> tuple[float, int]:
    """As `counting.log_weight`, for the tallied people. Also the fewest of them out."""
    stretches, total = _stretches(tally, 0.0), 0.0
    far = min(_outer_level(tally, stretches), depth)
    least = min(least_tallied(tally, 0.0), far)
    for stretch in range(stretches if least < far else 0):
        out = _level(tally, stretches, stretch)
        if out < far:
            total += powers[np.uint64(out - least)]
    total = min(total * unit + offsets * powers[far - least], offsets)
    # The margins cover all the rounding in these sums and logarithms many times over.
    return float(np.log2(total) + log_power(least, log_ratio) + 2.0**-10), least
