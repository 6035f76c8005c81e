"""Cheap bounds for the parts of a narrowed cell: rows side by side, counted in buckets, not sorted.

They are the bounds of `cells.rank_over`, rounded down, so they count nobody who may be inside.
Every person must have one row, for nobody is then counted twice.
"""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.cells import TOWARD_UPPER, frame
from dpwidth.search.slab.counting import gap_between, log_power
from dpwidth.search.slab.scene import BUCKETS, LANES, SPARES, Cell, Scene, Scratch
from dpwidth.terms.arrays import Floats

#: A tally looks at so many rows for the effort of ranking one.
PACKED_ROWS = 12
# So many rows are packed for each person who may be left out, and so many more.
_ROWS_A_RANK, _EXTRA_ROWS = 4, 160
# This many buckets lie below a side's floor.
_MARGIN = 2
# A tallied bound is a sum of 12 terms in single precision, none rounded more than 12 times. This
# share of their sizes covers that, and under these limits no term can overflow.
_ROUNDING = 2.0**-18
_SHORTEST, _LARGEST = 2.0**-20, 2.0**80


@kernel
def _leeway(work: Scratch, cell: Cell) -> float:
    """The offsets at which a slab can matter lie between the floors, give or take the new drift."""
    leeway = 0.0
    for j in range(SIDES):
        leeway += work.half[j] * abs(cell.drift[j] - (work.tilt[0, j] + work.tilt[1, j]) / 2)
    return leeway


@kernel
def bucket_for(work: Scratch, cell: Cell) -> float:
    """The length of a bucket for the cell just narrowed and steered."""
    floors = work.floors[0] + work.floors[1]
    return float(2 * _leeway(work, cell) - floors) / (BUCKETS - 3 * _MARGIN)


@kernel
def lay_out(scene: Scene, work: Scratch, cell: Cell) -> bool:
    """Choose rows and buckets for that cell's parts, if it can have any. Any give true bounds."""
    unit, leeway = bucket_for(work, cell), _leeway(work, cell)
    size = unit + work.terms[1] + abs(work.floors[0]) + abs(work.floors[1])
    for j in range(SIDES):
        size += (work.half[j] + 1) * abs(cell.drift[j])
        work.origin[j] = cell.low[j] + (cell.high[j] - cell.low[j]) // 2
    if not (unit > _SHORTEST and size < _LARGEST):
        return False
    window = work.window
    window[2], window[3], window[4] = unit, work.terms[0], work.terms[1]
    for side in range(2):
        window[side] = work.floors[side] - leeway - _MARGIN * unit
        _pack(scene, work, cell, side, _choose(scene, work, cell, side))
    return True


@kernel
def _choose(scene: Scene, work: Scratch, cell: Cell, side: int) -> int:
    """List a side's likeliest candidates in `work.owners`; return how many. Any choice is sound."""
    kept, sign, scores = cell.kept[side], 1.0 - 2.0 * side, work.keys
    most = _ROWS_A_RANK * (cell.deepest - cell.settled) + _EXTRA_ROWS
    least = top = work.floors[side]
    if kept > most:
        points, slopes = scene.points, scene.slopes[cell.face]
        for place in range(kept):
            row, height, slack = np.uint64(work.order[side, place]), 0.0, 0.0
            for axis in range(AXES):
                height += work.middle[axis] * points[row, axis]
            for j in range(SIDES):
                slack += work.half[j] * abs(slopes[row, j] - work.tilt[side, j])
            scores[place] = sign * height - work.terms[1] + TOWARD_UPPER * slack
            top = max(top, scores[place])
        for _ in range(10):
            middle, count = (least + top) / 2, 0
            for place in range(kept):
                count += scores[place] >= middle
            least, top = (middle, top) if count >= most else (least, middle)
    size = 0
    for place in range(kept):
        work.owners[np.uint64(size)] = work.order[side, place]
        size += (kept <= most) | (scores[place] >= least)
    return size


@kernel
def _pack(scene: Scene, work: Scratch, cell: Cell, side: int, size: int) -> None:
    """Copy the chosen rows to `work.packed`, in buckets: their slopes less the drift, and their
    heights above the base at the cell's middle, less its lift and all of a row's rounding."""
    packed, points, slopes = work.packed[side], scene.points, scene.slopes[cell.face]
    sign, scale = 1.0 - 2.0 * side, 1 / work.window[2]
    base = work.window[side] + work.terms[1] + work.terms[2]
    for place in range(size):
        row, height, slack = np.uint64(work.owners[place]), 0.0, 0.0
        for axis in range(AXES):
            height += work.middle[axis] * points[row, axis]
        for j in range(SIDES):
            slope = slopes[row, j] - cell.drift[j]
            packed[j, place] = slope * scale
            slack += work.half[j] * abs(slope)
        height = sign * height - base
        packed[SIDES, place] = (height - _ROUNDING * (abs(height) + 2 * slack)) * scale
        work.weights[side, place] = scene.counts[np.uint64(scene.person[row])]
    work.sizes[side] = size


@kernel
def tally(scene: Scene, work: Scratch, part: Cell, width: float) -> tuple[float, float, float]:
    """Tally both sides over a part of the cell that was laid out, with that cell's drift.

    Returns what `frame` does, and how many buckets lie between the two sides' bases.
    """
    norm, offsets = frame(scene, work, part, width, 1.0)
    scale, rise = 1 / work.window[2], gap_between(work.window[3], width, norm) / 2
    lowered = (work.terms[1] + rise - work.window[4]) * scale
    factors = work.factors
    for side in range(2 if norm else 0):
        size = abs(lowered)
        for j in range(SIDES):
            step = part.low[j] + (part.high[j] - part.low[j]) // 2 - work.origin[j]
            lean = (work.tilt[side, j] - part.drift[j]) * scale
            factors[0, j], factors[1, j], factors[2, j] = (1 - 2 * side) * step, work.half[j], lean
            size += work.half[j] * abs(lean)
        factors[3, 0] = lowered + _ROUNDING * (size + 1)
        _count(work, side)
    return norm, offsets, -(work.window[0] + work.window[1] + 2 * rise) * scale


@kernel
def _count(work: Scratch, side: int) -> None:
    """Set `work.tallies[side, i]` to the number of people whose bound is at least i buckets."""
    f, p, size = work.factors, work.packed[side], work.sizes[side]
    d0, d1, d2, d3, d4 = f[0, 0], f[0, 1], f[0, 2], f[0, 3], f[0, 4]
    h0, h1, h2, h3, h4 = f[1, 0], f[1, 1], f[1, 2], f[1, 3], f[1, 4]
    a0, a1, a2, a3, a4 = f[2, 0], f[2, 1], f[2, 2], f[2, 3], f[2, 4]
    lowered, zero, last = f[3, 0], np.float32(0), np.float32(BUCKETS)
    buckets, tallies, weights = work.buckets, work.tallies[side], work.weights[side]
    # Whole vectors are quicker than a remainder. The buckets past `size` are never read.
    for i in range((size + LANES - 1) & -LANES):
        height = (d0 * p[0, i] + d1 * p[1, i]) + (d2 * p[2, i] + d3 * p[3, i])
        height += d4 * p[4, i] + (p[5, i] - lowered)
        slack = h0 * abs(p[0, i] - a0) + h1 * abs(p[1, i] - a1)
        slack += h2 * abs(p[2, i] - a2) + h3 * abs(p[3, i] - a3) + h4 * abs(p[4, i] - a4)
        bucket = height - slack
        # Rows below the base go to spare places, in turn: adding to one place would be slow.
        spare = np.float32(np.int32(BUCKETS + 1 + (i & SPARES - 1)))
        buckets[i] = np.int32((bucket if bucket < last else last) if bucket >= zero else spare)
    tallies[:] = 0
    for i in range(size):
        tallies[np.uint32(buckets[i])] += weights[i]
    total = 0
    for place in range(BUCKETS, -1, -1):
        tallies[np.uint64(place)] = total = total + tallies[np.uint64(place)]


@kernel
def _stretches(apart: float) -> int:
    """How many buckets reach from one base past the other. The small term covers its rounding."""
    return int(max(apart + 2.0**-20, 0.0)) + 1


@kernel
def tallies_may_fit(work: Scratch, apart: float, gap: float, allowed: int) -> bool:
    """False only if every offset leaves out more than `allowed` of the tallied people.

    The two bases are `apart` buckets apart, and the query's span is `gap` shorter.
    """
    tops, bottoms = work.tallies[0], work.tallies[1]
    if not (apart < BUCKETS - 1 and min(tops[0], bottoms[0]) > allowed):
        return True
    stretches, fitting = _stretches(apart - gap / work.window[2]), 0
    for i in range(stretches):
        fitting += tops[np.uint64(i + 1)] + bottoms[np.uint64(stretches - i)] <= allowed
    return fitting > 0


@kernel
def tallied_weight(
    work: Scratch, apart: float, powers: Floats, log_ratio: float, depth: int, offsets: float
) -> float:
    """As `counting.log_weight`, for the tallied people."""
    tops, bottoms = work.tallies[0], work.tallies[1]
    stretches = least = far = 0
    if apart < BUCKETS - 1:
        stretches = _stretches(apart)
        least = far = min(tops[0], bottoms[0], depth)
    for i in range(stretches):
        least = min(least, tops[np.uint64(i + 1)] + bottoms[np.uint64(stretches - i)])
    total = 0.0
    for i in range(stretches):
        out = tops[np.uint64(i + 1)] + bottoms[np.uint64(stretches - i)]
        if out < far:
            total += powers[np.uint64(out - least)]
    total = min(total * work.window[2] + offsets * powers[far - least], offsets)
    work.least[0] = least
    # The margins cover all the rounding in these sums and logarithms many times over.
    return float(np.log2(total) + log_power(least, log_ratio) + 2.0**-10)
