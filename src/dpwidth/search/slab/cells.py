"""Kernels that bound every direction of a cell at once."""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.problem import Cell, Problem
from dpwidth.search.slab.ranking import rank_people
from dpwidth.search.slab.scratch import Frame, Scratch

# A bound is a sum of under 32 rounded terms; this share of their sizes covers the rounding.
_ROUNDING = 2.0**-46


@kernel
def rank_over(problem: Problem, work: Scratch, cell: Cell, side: int, depth: int) -> None:
    """Rank one side's people by their least ±x·p over the framed cell, less its drift and lift."""
    frame, sign, size = work.frames[0], 1.0 - 2.0 * side, cell.kept[side]
    m, h, a, b, lift = frame.middle, frame.half, frame.drift, frame.lean, frame.lift
    x0, x1, x2, x3, x4, x5 = (
        sign * m[0], sign * m[1], sign * m[2], sign * m[3], sign * m[4], sign * m[5],
    )  # fmt: skip
    h0, h1, h2, h3, h4 = h[0], h[1], h[2], h[3], h[4]
    a0, a1, a2 = a[0] + sign * b[0], a[1] + sign * b[1], a[2] + sign * b[2]
    a3, a4 = a[3] + sign * b[3], a[4] + sign * b[4]
    p, q = problem.points, problem.slopes[cell.face]
    order, uppers = work.order[side, cell.first :], work.uppers[side]
    alone = cell.members[1] - cell.members[0] <= 1
    toward = problem.toward if alone and len(problem.slopes) > 3 and size > 2 * depth + 64 else 1.0
    for place in range(size):
        i = np.uint64(order[place])
        height = (x0 * p[i, 0] + x1 * p[i, 1]) + (x2 * p[i, 2] + x3 * p[i, 3])
        height += x4 * p[i, 4] + x5 * p[i, 5] - lift
        slack = h0 * abs(q[i, 0] - a0) + h1 * abs(q[i, 1] - a1)
        slack += h2 * abs(q[i, 2] - a2) + h3 * abs(q[i, 3] - a3) + h4 * abs(q[i, 4] - a4)
        work.keys[place], uppers[place] = height - slack, height + toward * slack
        work.owners[place] = problem.person[i]
    rank_people(work, side, size, depth)


@kernel
def examine(
    problem: Problem, work: Scratch, cell: Cell, width: float, depth: int, spread: float
) -> tuple[float, float]:
    """Rank both sides over the cell (`spread` 1) or at its middle alone (`spread` 0).

    Afterwards, for each of those directions and some shift of its offsets, every ranked person is
    outside the slab wherever `sweep` says so. Returns what `frame_of` does.
    """
    norm, offsets = frame_of(problem, work.frames[0], cell, width, spread)
    for side in range(2 if norm else 0):
        rank_over(problem, work, cell, side, depth)
    return norm, offsets


@kernel
def frame_of(
    problem: Problem, frame: Frame, cell: Cell, width: float, spread: float
) -> tuple[float, float]:
    """Put in `frame` the terms that all rows' bounds over the cell share.

    Returns a lower bound on ‖x‖ and an upper bound on a direction's number of offsets, or zeros if
    no direction lies on the face.
    """
    face, reach, low, high = problem.faces[cell.face], float(problem.reach), cell.low, cell.high
    t = (
        low[0] + (high[0] - low[0] >> 1), low[1] + (high[1] - low[1] >> 1),
        low[2] + (high[2] - low[2] >> 1), low[3] + (high[3] - low[3] >> 1),
        low[4] + (high[4] - low[4] >> 1),
    )  # fmt: skip
    for j in range(SIDES):
        frame.half[j], frame.drift[j] = spread * (high[j] - t[j]), cell.drift[j]
    square = moves = least = most = radius = size = farthest = 0.0
    for axis in range(AXES):
        middle, move = problem.reach * (axis == cell.face), 0.0
        for j in range(SIDES):
            middle += t[j] * face.vectors[j, axis]
            move += frame.half[j] * abs(face.floats[j, axis])
        frame.middle[axis], x = middle, abs(float(middle))
        if x > reach and (spread == 0 or _off_face(problem, cell, axis)):
            return 0.0, 0.0
        nearest = x - move - _ROUNDING * (x + move)
        square, farthest = square + x * x, max(farthest, x, move)
        least, most = least + max(nearest, 0.0) ** 2, most + min(x + move, reach) ** 2
        radius += min(x + move, reach) * face.halves[axis]
        size += (x + move) * (face.halves[axis] + width)
    for j in range(SIDES):
        across = 0.0
        for k in range(SIDES):
            across += frame.half[k] * face.products[j, k]
        moves += frame.half[j] * across
    cell.straying = farthest > reach
    norm, most = math.sqrt(square), math.sqrt(most)
    # ‖x‖ <= (‖x‖² + ‖x₀‖²)/2‖x₀‖ is tight in a small cell; in a large one the face's limit is.
    curved = norm + moves / (2 * norm)
    linear = curved <= max(1.125 * norm, most)
    leaning = width / (2 * norm) if linear else 0.0
    for j in range(SIDES):
        along = 0.0
        for axis in range(AXES):
            along += face.floats[j, axis] * frame.middle[axis]
        frame.lean[j] = leaning * along
        size += frame.half[j] * abs(frame.drift[j])
    frame.width, frame.rounding, frame.span = width, _ROUNDING * size, width * most + 1
    # The half is for the last offset at which a person on the slab's lower edge is still inside.
    frame.lift = width / 2 * (curved if linear else most) + 0.5 + frame.rounding
    return math.sqrt(least), 2 * radius + frame.span


@kernel
def _off_face(problem: Problem, cell: Cell, axis: int) -> bool:
    """Whether this coordinate is past the reach in all of the cell's box."""
    vectors, lowest, highest = problem.faces[cell.face].vectors, 0, 0
    for j in range(SIDES):
        one, other = cell.low[j] * vectors[j, axis], cell.high[j] * vectors[j, axis]
        lowest, highest = lowest + min(one, other), highest + max(one, other)
    return max(lowest, -highest) > problem.reach


@kernel
def volume_of(cell: Cell) -> float:
    """log2 of the number of vectors in a cell's box."""
    volume = 1.0
    for j in range(SIDES):
        volume *= cell.high[j] - cell.low[j] + 1
    return math.log2(volume)


@kernel
def narrow(problem: Problem, work: Scratch, cell: Cell, depth: int) -> None:
    """Settle the people in `work.sure`. Of the others, keep only the rows that are likely to be
    among the `depth` most extreme, settled ones included, somewhere in the examined cell."""
    above, below, rank = work.sure[0], work.sure[1], work.rank
    settled = work.before[0, above]
    for place in range(below):
        other = work.who[1, place]
        settled += work.counts[other] * (rank[0, other] >= above)
    cell.settled += settled
    for side in range(2):
        floor, wanted = -np.inf, depth - settled
        for place in range(work.sure[side], work.found[side]):
            other = work.who[side, place]
            wanted -= work.counts[other] * (rank[1 - side, other] >= work.sure[1 - side])
            floor = work.best[side, place]
            if wanted <= 0:
                break
        if wanted > 0 and work.before[side, work.found[side]] >= depth:
            floor = -np.inf
        order, uppers = work.order[side, cell.first :], work.uppers[side]
        kept = np.uint64(0)
        for place in range(cell.kept[side]):
            row, upper = order[place], uppers[place]
            order[place] = order[kept]
            order[kept], uppers[kept] = row, upper
            person = np.uint64(problem.person[np.uint64(row)])
            open_ = (rank[0, person] >= above) & (rank[1, person] >= below)
            kept += np.uint64(open_ & (upper >= floor))
        cell.kept[side], work.floors[side] = kept, floor
