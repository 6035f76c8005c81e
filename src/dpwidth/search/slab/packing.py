"""Packing a cell's rows for the tallies of its parts. Any rows and buckets give true bounds."""

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.advice import levels_within, steer
from dpwidth.search.slab.bases import SIDES
from dpwidth.search.slab.cells import volume_of
from dpwidth.search.slab.packs import BUCKETS, LANES, NOBODY, Pack, Packs, Tally
from dpwidth.search.slab.problem import MOST_PACKS, TOWARD_UPPER, Cell, Problem
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.tallying import ROUNDING
from dpwidth.terms.arrays import Floats, Ints

# So many rows are likely to matter for each person who may be left out, and so many more.
_ROWS_A_RANK, _EXTRA_ROWS = 3, 100
# So few candidates are ranked as quickly as they are tallied, and then vote on every split.
_FEWEST_ROWS = 24
# A pack is not made for fewer splits than this.
_FEWEST_SPLITS = 2
# This many buckets lie below a side's floor.
_MARGIN = 2
# This many lie between the floors. A whole number would round up to one stretch more.
_BETWEEN = BUCKETS - 3 * _MARGIN - 2**-8
# Under these limits no term of a tally can overflow.
_SHORTEST, _LARGEST = 2.0**-20, 2.0**80


@kernel
def repack(
    problem: Problem, work: Scratch, packs: Packs, cell: Cell, depth: int, shortfall: float
) -> None:
    """As `cells.narrow`, `steer` and `pack_cell`, for a part just tallied with all its rows.

    It settles the people in the tally's `sure`. Of the others it keeps the rows that are likely to
    be among the `depth` most extreme, settled ones included, somewhere in the part.
    """
    pack, tally, frame = packs.packs[cell.packs - 1], packs.tallies[0], work.frames[0]
    rows = LANES * max(pack.ends[0] - pack.starts[0], pack.ends[1] - pack.starts[1])
    cell.tallied, shift = False, 0.0
    # If no slab matters, settling everyone would leave no depth to rank.
    if tally.sure[0] == 0:
        tally.sure[0] = tally.sure[1] = NOBODY
    if cell.free + rows > work.order.shape[1] or _out_of_sight(tally, depth):
        return
    cell.first = cell.free
    for j in range(SIDES):
        middle = cell.low[j] + (cell.high[j] - cell.low[j]) // 2
        shift += pack.drift[j] * (middle - pack.origin[j])
        frame.drift[j] = cell.drift[j] = pack.drift[j]
    alone = cell.members[1] - cell.members[0] <= 1
    likely = np.float32(1 + TOWARD_UPPER)
    toward = np.float32(1 + problem.toward if alone else 2)
    for side in range(2):
        counts, uppers = tally.counts[side], work.uppers[side]
        chosen = work.order[side, cell.first :]
        wanted = min(depth - tally.counts[1 - side, tally.sure[1 - side]], counts[0])
        floor = min(tally.sure[side], BUCKETS)
        while counts[floor] < wanted:
            floor -= 1
        work.floors[side] = pack.bases[side] + tally.rise + floor * pack.unit
        work.floors[side] += (1 - 2 * side) * shift
        sure = np.float32(np.inf if tally.sure[side] == NOBODY else tally.sure[side])
        size, least, settled = np.uint64(0), np.float32(floor), 0
        for place in range(pack.starts[side], pack.ends[side]):
            block = packs.blocks[np.uint64(place)]
            for i in range(LANES):
                bound, people = block.bounds[i], block.people[i]
                chosen[size], uppers[size] = block.rows[i], bound + likely * block.slacks[i]
                settled += people * (bound >= sure)
                size += np.uint64((bound < sure) & (bound + toward * block.slacks[i] >= least))
        cell.kept[side] = size
        cell.settled += settled
    cell.free += max(cell.kept[0], cell.kept[1])
    steer(problem, work, cell)
    pack_cell(problem, work, packs, cell, shortfall)


@kernel
def _out_of_sight(tally: Tally, depth: int) -> bool:
    """Whether some of the `depth` most extreme people lie below a side's buckets."""
    lost = False
    for side in range(2):
        wanted = depth - tally.counts[1 - side, tally.sure[1 - side]]
        for lane in range(LANES if tally.counts[side, 0] < wanted else 0):
            lost |= tally.counts[side, NOBODY + 1 + LANES + lane] > 0
    return lost


@kernel
def pack_cell(problem: Problem, work: Scratch, packs: Packs, cell: Cell, shortfall: float) -> None:
    """Give the cell just narrowed and steered a pack of its candidates, if one can serve."""
    frame, leeway = work.frames[0], 0.0
    size = frame.lift + abs(work.floors[0]) + abs(work.floors[1])
    # The offsets at which a slab can matter lie between the floors, give or take the new drift.
    for j in range(SIDES):
        leeway += frame.half[j] * abs(cell.drift[j] - frame.drift[j])
        size += (frame.half[j] + 1) * abs(cell.drift[j])
    unit = (2 * leeway - work.floors[0] - work.floors[1]) / _BETWEEN
    start = packs.packs[cell.packs - 1].ends[1] if cell.packs else 0
    rows = cell.kept[0] + cell.kept[1]
    end = start + rows // LANES + 2
    if not (rows > 2 * _FEWEST_ROWS and unit > _SHORTEST and unit + size < _LARGEST):
        return
    levels = levels_within(problem, work.votes[cell.packs], unit)
    if levels < _FEWEST_SPLITS or cell.packs == MOST_PACKS or end > len(packs.blocks):
        return
    pack, volume = packs.packs[cell.packs], volume_of(cell)
    pack.width, pack.lift, pack.unit = frame.width, frame.lift, unit
    pack.volume, pack.coarse, pack.shortfall = volume, max(volume - levels, 0.0), shortfall
    for j in range(SIDES):
        pack.origin[j] = cell.low[j] + (cell.high[j] - cell.low[j]) // 2
        pack.drift[j] = cell.drift[j]
    likely = _ROWS_A_RANK * (cell.deepest - cell.settled) + _EXTRA_ROWS
    for side in range(2):
        listed, size = work.order[side, cell.first :], cell.kept[side]
        pack.bases[side] = work.floors[side] - leeway - _MARGIN * unit
        pack.starts[side] = start
        pack.likely[side] = pack.ends[side] = start = start + (size + LANES - 1) // LANES
        if size > likely + LANES:
            first = _likeliest_first(listed, work.uppers[side], size, likely)
            pack.likely[side] = pack.starts[side] + (first + LANES - 1) // LANES
        _fill(problem, work, packs, cell, pack, side, listed)
    cell.packs, cell.tallied = cell.packs + 1, True


@kernel
def _likeliest_first(rows: Ints, scores: Floats, size: int, most: int) -> int:
    """Move about the `most` highest of the first `size` rows to the front; return how many."""
    least = top = scores[0]
    for place in range(size):
        least, top = min(least, scores[place]), max(top, scores[place])
    for _ in range(10):
        middle, count = (least + top) / 2, 0
        for place in range(size):
            count += scores[place] >= middle
        least, top = (middle, top) if count >= most else (least, middle)
    front = np.uint64(0)
    for place in range(size):
        rows[place], rows[front] = rows[front], rows[place]
        front += np.uint64(scores[place] >= least)
    return int(np.int64(front))


@kernel
def _fill(
    problem: Problem, work: Scratch, packs: Packs, cell: Cell, pack: Pack, side: int, rows: Ints
) -> None:
    """Write a side's blocks. A height is less the lift and all of the row's rounding."""
    frame, points, slopes = work.frames[0], problem.points, problem.slopes[cell.face]
    sign, scale, size = 1.0 - 2.0 * side, 1 / pack.unit, cell.kept[side]
    base, start = pack.bases[side] + frame.lift + frame.rounding, pack.starts[side]
    m, h, a = frame.middle, frame.half, pack.drift
    halves, drift = (h[0], h[1], h[2], h[3], h[4]), (a[0], a[1], a[2], a[3], a[4])
    x0, x1, x2, x3, x4, x5 = (
        sign * m[0], sign * m[1], sign * m[2], sign * m[3], sign * m[4], sign * m[5],
    )  # fmt: skip
    for first in range(0, size, LANES):
        block, filled = packs.blocks[np.uint64(start + first // LANES)], min(LANES, size - first)
        for i in range(filled):
            row = np.uint64(rows[np.uint64(first + i)])
            p, q, slack = points[row], slopes[row], 0.0
            height = (x0 * p[0] + x1 * p[1]) + (x2 * p[2] + x3 * p[3]) + (x4 * p[4] + x5 * p[5])
            for j in range(SIDES):
                slope = q[j] - drift[j]
                block.slopes[j, i] = slope * scale
                slack += halves[j] * abs(slope)
            height -= base
            block.heights[i] = (height - ROUNDING * (abs(height) + 2 * slack)) * scale
            block.people[i], block.rows[i] = problem.counts[np.uint64(problem.person[row])], row
        # The other lanes lie below every bucket.
        for i in range(filled, LANES):
            block.heights[i], block.people[i], block.rows[i] = -np.inf, 0, 0
            for j in range(SIDES):
                block.slopes[j, i] = 0
