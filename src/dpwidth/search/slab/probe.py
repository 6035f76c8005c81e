"""Bounds on the weights of single directions, from the working set, in floats."""

import math
from typing import NamedTuple

from dpwidth.native import kernel
from dpwidth.native.bundles import by_reference
from dpwidth.search.slab.bases import AXES
from dpwidth.search.slab.counting import log_weight
from dpwidth.search.slab.folding import folded_weight
from dpwidth.search.slab.problem import Problem
from dpwidth.search.slab.ranking import rank_people
from dpwidth.search.slab.scratch import Scratch
from dpwidth.terms.arrays import Floats

# Fewer rows are ranked in less time than a turn of the ring takes.
_FOLDED_FROM = 100


@kernel
def rank_along(problem: Problem, work: Scratch, x: Floats, width: float, depth: int) -> float:
    """As `cells.examine`, for one direction and every row. Returns its number of offsets."""
    p, size = problem.points, len(problem.person)
    square = radius = 0.0
    for axis in range(AXES):
        square, radius = (
            square + x[axis] ** 2,
            radius + abs(x[axis]) * problem.faces[0].halves[axis],
        )
    work.frames[0].span = span = width * math.sqrt(square) + 1
    offsets = 2 * radius + span
    lift = width / 2 * math.sqrt(square) + 0.5 + 2.0**-46 * offsets
    x0, x1, x2, x3, x4, x5 = x[0], x[1], x[2], x[3], x[4], x[5]
    heights = work.uppers[0]
    for i in range(size):
        heights[i] = (x0 * p[i, 0] + x1 * p[i, 1]) + (x2 * p[i, 2] + x3 * p[i, 3])
        heights[i] += x4 * p[i, 4] + x5 * p[i, 5]
    for side in range(2):
        sign = 1.0 - 2.0 * side
        for i in range(size):
            work.keys[i], work.owners[i] = sign * heights[i] - lift, problem.person[i]
        rank_people(work, side, size, depth)
    return offsets


@by_reference
class Weights(NamedTuple):
    """What a direction's weight is made of. `powers[k]` is at least ratio**k, up to the cap."""

    width: float
    powers: Floats
    log_ratio: float
    #: log2 of about what `as_many` gives.
    log_offsets: float


@kernel
def depth_for(weights: Weights, negligible: float) -> int:
    """How deep to rank, so that all offsets which leave out more weigh about 2**negligible."""
    depth = (negligible - weights.log_offsets) / weights.log_ratio
    return int(max(1.0, min(depth + 1, len(weights.powers) - 1.0)))


@kernel
def as_many(problem: Problem, work: Scratch, weights: Weights, offsets: float, out: int) -> float:
    """Of any direction just ranked, the offsets that leave out `out` or more weigh at most this
    many times ratio**out. It rises with `out`.

    However loose a cell's bounds are, each person is inside at only a span of offsets.
    """
    far = min(problem.people, len(weights.powers) - 1)
    if out >= far:
        return offsets
    holding = work.frames[0].span * problem.people / (problem.people - out)
    return float(min(offsets, holding + offsets * weights.powers[far - out]))


@kernel
def weigh(
    problem: Problem,
    work: Scratch,
    weights: Weights,
    directions: Floats,
    needed: Floats,
    best: float,
    folding: bool | None,
) -> tuple[int, float]:
    """The first direction whose weight may reach 2**needed, or their number if there is none.

    Also about log2 of the largest weight met, if it is above `best`. `folding` must be None if
    anybody has several rows, and Numba then compiles no folding.
    """
    for trial in range(len(directions)):
        x, least = directions[trial], min(needed[trial], best)
        if folding is not None and len(problem.person) > _FOLDED_FROM:
            rough = folded_weight(
                problem, work, x, weights.width, weights.powers, weights.log_ratio
            )
            if rough < least:
                continue
        depth = depth_for(weights, least - 8)
        offsets = rank_along(problem, work, x, weights.width, depth)
        offsets = as_many(problem, work, weights, offsets, depth)
        weight = log_weight(work, weights.powers, weights.log_ratio, depth, offsets)
        best = max(best, weight)
        if weight >= needed[trial]:
            return trial, best
    return len(directions), best
