"""A cheap first test of a cell's parts: a few rows side by side, counted in buckets, never sorted.

It takes the bounds of `cells.rank_over` and rounds them down, so it refutes nothing that fits.
Every person must have one row, for nobody is then counted twice.
"""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.advice import split_again
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.cells import frame
from dpwidth.search.slab.counting import gap_between
from dpwidth.search.slab.scene import BUCKETS, MOST_SPLITS, SPARES, Cell, Cells, Scene, Scratch
from dpwidth.terms.arrays import Floats, Ints

# Candidates are chosen by their heights this far from the cell's middle toward their upper bounds,
_TOWARD_UPPER = 0.3
# and there are about this many for each person who may be left out. More refute hardly more.
_ROWS_A_RANK = 6
# This many buckets lie below a side's floor.
_MARGIN = 2


@kernel
def sift(
    scene: Scene, work: Scratch, stack: Cells, top: int, widths: Floats, allowed: Ints, levels: int
) -> tuple[int, int]:
    """Replace the halves `stack[top]` and `stack[top + 1]` of the cell just narrowed by their
    parts, `levels` splits deep, that may fit a query. Returns the stack's size, and rows seen."""
    parts, cell, seen = work.parts, stack[top], 0
    # The offsets at which a slab can matter lie between the floors, give or take the new drift.
    margin = centre = 0.0
    for j in range(SIDES):
        margin += work.half[j] * abs(cell.drift[j] - (work.tilt[0, j] + work.tilt[1, j]) / 2)
        centre += cell.drift[j] * (cell.low[j] + (stack[top + 1].high[j] - cell.low[j]) // 2)
    unit = (2 * margin - work.floors[0] - work.floors[1]) / (BUCKETS - 3 * _MARGIN)
    if not 2.0**-20 < unit < 2.0**200:
        return top + 2, 0
    examined, margin = work.terms[0], margin + _MARGIN * unit
    most = _ROWS_A_RANK * (cell.deepest - cell.settled + 16)
    sizes = work.sizes
    for side in range(2):
        sizes[side] = _pack(scene, work, cell, side, most)
    for place in range(2):
        parts[place] = stack[top + place]
        parts[place].credit = levels
    pending, done = 2, top
    while pending:
        pending -= 1
        part, shift = parts[pending], -centre
        first, last = open_queries(part, widths, allowed)
        norm, _ = frame(scene, work, part, widths[first], 1.0)
        if norm == 0:
            continue
        for j in range(SIDES):
            shift += part.drift[j] * (part.low[j] + (part.high[j] - part.low[j]) // 2)
        rise = gap_between(examined, widths[first], norm) / 2 - margin
        bases = work.floors[0] + rise + shift, work.floors[1] + rise - shift
        for side in range(2):
            _tally(work, side, sizes[side], bases[side], unit)
        seen += sizes[0] + sizes[1] + 256
        low, high = last + 1, last
        for query in range(first, last + 1):
            apart = -(bases[0] + bases[1]) / unit
            gap = gap_between(widths[first], widths[query], norm) / unit
            if _may_fit(work, apart, gap, allowed[query] - part.settled):
                low, high = min(low, query), query
        if low > high:
            continue
        part.widest, part.deepest = widths[low], allowed[high]
        part.credit -= 1
        room = done + pending + 2 + MOST_SPLITS <= len(stack)
        if part.credit > 0 and room and split_again(work, parts, pending):
            pending += 2
        else:
            stack[done] = part
            done += 1
    return done, seen


@kernel
def open_queries(cell: Cell, widths: Floats, allowed: Ints) -> tuple[int, int]:
    """The first and the last of the queries that a cell has not refuted."""
    first, last = 0, len(widths) - 1
    while first <= last and widths[first] > cell.widest:
        first += 1
    while first <= last and allowed[last] > cell.deepest:
        last -= 1
    return first, last


@kernel
def _pack(scene: Scene, work: Scratch, cell: Cell, side: int, most: int) -> int:
    """Copy a side's likeliest candidates to `work.packed`; return how many. Any choice is sound."""
    packed, size, sign, scores = work.packed[side], 0, 1.0 - 2.0 * side, work.keys
    least = top = work.floors[side]
    for place in range(cell.kept[side]):
        row, height = np.uint64(work.order[side, place]), -work.terms[1]
        for axis in range(AXES):
            height += sign * work.middle[axis] * scene.points[row, axis]
        scores[place] = height + _TOWARD_UPPER * (work.uppers[side, place] - height)
        top = max(top, scores[place])
    if cell.kept[side] > most:
        for _ in range(10):
            middle, count = (least + top) / 2, 0
            for place in range(cell.kept[side]):
                count += scores[place] >= middle
            least, top = (middle, top) if count >= most else (least, middle)
    for place in range(cell.kept[side]):
        row = np.uint64(work.order[side, place])
        if scores[place] >= least:
            for axis in range(AXES):
                packed[axis, size] = scene.points[row, axis]
            for j in range(SIDES):
                packed[AXES + j, size] = scene.slopes[cell.face, row, j]
            packed[AXES + SIDES, size] = scene.counts[scene.person[row]]
            size += 1
    return size


@kernel
def _tally(work: Scratch, side: int, size: int, base: float, unit: float) -> None:
    """Set `work.tallies[side, i]` to the number of people whose bound over the framed cell is
    at least base + i·unit."""
    sign, lift, scale = 1.0 - 2.0 * side, work.terms[1], 1 / unit
    m, h, a, p = work.middle, work.half, work.tilt[side], work.packed[side]
    x0, x1, x2, x3, x4, x5 = (
        sign * m[0], sign * m[1], sign * m[2], sign * m[3], sign * m[4], sign * m[5],
    )  # fmt: skip
    h0, h1, h2, h3, h4 = h[0], h[1], h[2], h[3], h[4]
    a0, a1, a2, a3, a4 = a[0], a[1], a[2], a[3], a[4]
    buckets, tally = work.buckets, work.tallies[side]
    for i in range(size):
        height = (x0 * p[0, i] + x1 * p[1, i]) + (x2 * p[2, i] + x3 * p[3, i])
        height += x4 * p[4, i] + x5 * p[5, i] - lift
        slack = h0 * abs(p[6, i] - a0) + h1 * abs(p[7, i] - a1)
        slack += h2 * abs(p[8, i] - a2) + h3 * abs(p[9, i] - a3) + h4 * abs(p[10, i] - a4)
        bucket = (height - slack - base) * scale
        # Rows below the base go to spare places, in turn: adding to one place would be slow.
        spare = BUCKETS + 1.0 + np.int32(i & SPARES - 1)
        buckets[i] = np.int32((bucket if bucket < BUCKETS else BUCKETS) if bucket >= 0 else spare)
    tally[:] = 0
    for i in range(size):
        tally[np.uint32(buckets[i])] += np.int64(p[11, i])
    total = 0
    for place in range(BUCKETS, -1, -1):
        tally[np.uint64(place)] = total = total + tally[np.uint64(place)]


@kernel
def _may_fit(work: Scratch, apart: float, gap: float, allowed: int) -> bool:
    """False only if every offset leaves out more than `allowed` of the tallied people.

    The two bases are `apart` units apart, and the query's span is `gap` units shorter.
    """
    tops, bottoms = work.tallies[0], work.tallies[1]
    if not (apart < BUCKETS - 1 and min(tops[0], bottoms[0]) > allowed):
        return True
    # The small term covers the rounding here and in `_tally`.
    stretches, fitting = int(max(apart - gap + 2.0**-20, 0.0)) + 1, 0
    for i in range(stretches):
        fitting += tops[np.uint64(i + 1)] + bottoms[np.uint64(stretches - i)] <= allowed
    return fitting > 0
