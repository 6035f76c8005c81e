"""Kernels that bound every direction of a cell at once."""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES, SIDES
from dpwidth.search.slab.ranking import rank_people
from dpwidth.search.slab.scene import Cell, Scene, Scratch

# A bound is a sum of under 32 rounded terms; this share of their sizes covers the rounding.
_ROUNDING = 2.0**-46
#: In four or more columns few rows come near their upper bounds, and dropping a row is always
#: sound. So each of many is judged by its height this far from the cell's middle toward that bound.
TOWARD_UPPER = 0.3


@kernel
def rank_over(scene: Scene, work: Scratch, cell: Cell, side: int, depth: int) -> None:
    """Rank one side's people by their least ±x·p over the framed cell, less its tilt and lift."""
    sign, lift, size = 1.0 - 2.0 * side, work.terms[1], cell.kept[side]
    m, h, a = work.middle, work.half, work.tilt[side]
    x0, x1, x2, x3, x4, x5 = (
        sign * m[0], sign * m[1], sign * m[2], sign * m[3], sign * m[4], sign * m[5],
    )  # fmt: skip
    h0, h1, h2, h3, h4 = h[0], h[1], h[2], h[3], h[4]
    a0, a1, a2, a3, a4 = a[0], a[1], a[2], a[3], a[4]
    p, q = scene.points, scene.slopes[cell.face]
    order, uppers = work.order[side], work.uppers[side]
    alone = cell.members[1] - cell.members[0] <= 1
    toward = TOWARD_UPPER if alone and len(scene.slopes) > 3 and size > 2 * depth + 64 else 1.0
    for place in range(size):
        i = np.uint64(order[place])
        height = (x0 * p[i, 0] + x1 * p[i, 1]) + (x2 * p[i, 2] + x3 * p[i, 3])
        height += x4 * p[i, 4] + x5 * p[i, 5] - lift
        slack = h0 * abs(q[i, 0] - a0) + h1 * abs(q[i, 1] - a1)
        slack += h2 * abs(q[i, 2] - a2) + h3 * abs(q[i, 3] - a3) + h4 * abs(q[i, 4] - a4)
        work.keys[place], uppers[place] = height - slack, height + toward * slack
        work.owners[place] = scene.person[i]
    rank_people(work, side, size, depth)


@kernel
def examine(
    scene: Scene, work: Scratch, cell: Cell, width: float, depth: int, spread: float
) -> tuple[float, float]:
    """Rank both sides over the cell (`spread` 1) or at its middle alone (`spread` 0).

    Afterwards, for each of those directions and some shift of its offsets, every ranked person is
    outside the slab wherever `sweep` says so. Returns what `frame` does.
    """
    norm, offsets = frame(scene, work, cell, width, spread)
    for side in range(2 if norm else 0):
        rank_over(scene, work, cell, side, depth)
    return norm, offsets


@kernel
def frame(
    scene: Scene, work: Scratch, cell: Cell, width: float, spread: float
) -> tuple[float, float]:
    """Put in `work` the terms that all rows' bounds share: middle, half sides, tilts and lift.

    Returns a lower bound on ‖x‖ and an upper bound on a direction's number of offsets, or zeros if
    no direction lies on the face.
    """
    basis, reach = scene.vectors[cell.face], float(scene.reach)
    work.middle[:] = 0
    work.middle[cell.face] = scene.reach
    for j in range(SIDES):
        middle = cell.low[j] + (cell.high[j] - cell.low[j]) // 2
        work.half[j] = spread * (cell.high[j] - middle)
        for axis in range(AXES):
            work.middle[axis] += middle * basis[j, axis]
    square = moves = least = most = radius = size = 0.0
    for axis in range(AXES):
        x, move = abs(float(work.middle[axis])), 0.0
        for j in range(SIDES):
            move += work.half[j] * abs(basis[j, axis])
        nearest = x - move - _ROUNDING * (x + move)
        if nearest > reach:
            return 0.0, 0.0
        square += x * x
        least, most = least + max(nearest, 0.0) ** 2, most + min(x + move, reach) ** 2
        radius += min(x + move, reach) * scene.halves[axis]
        size += (x + move) * (scene.halves[axis] + width)
    for j in range(SIDES):
        for k in range(SIDES):
            moves += work.half[j] * work.half[k] * scene.products[cell.face, j, k]
    norm, most = math.sqrt(square), math.sqrt(most)
    # ‖x‖ <= (‖x‖² + ‖x₀‖²)/2‖x₀‖ is tight in a small cell; in a large one the face's limit is.
    curved = norm + moves / (2 * norm)
    linear = curved <= max(1.125 * norm, most)
    for j in range(SIDES):
        along = 0.0
        for axis in range(AXES):
            along += float(basis[j, axis]) * work.middle[axis]
        lean = width * along / (2 * norm) if linear else 0.0
        work.tilt[0, j], work.tilt[1, j] = cell.drift[j] + lean, cell.drift[j] - lean
        size += work.half[j] * abs(cell.drift[j])
    # The half is for the last offset at which a person on the slab's lower edge is still inside.
    lift = width / 2 * (curved if linear else most) + 0.5 + _ROUNDING * size
    work.terms[0], work.terms[1], work.terms[2] = width, lift, _ROUNDING * size
    work.terms[3] = width * most + 1
    return math.sqrt(least), 2 * radius + work.terms[3]


@kernel
def narrow(scene: Scene, work: Scratch, cell: Cell, depth: int) -> None:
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
        order, uppers = work.order[side], work.uppers[side]
        kept = np.uint64(0)
        for place in range(cell.kept[side]):
            row, upper = order[place], uppers[place]
            order[place] = order[kept]
            order[kept] = row
            person = np.uint64(scene.person[np.uint64(row)])
            open_ = (rank[0, person] >= above) & (rank[1, person] >= below)
            kept += np.uint64(open_ & (upper >= floor))
        cell.kept[side], work.floors[side] = kept, floor
