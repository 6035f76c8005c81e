"""Single directions on the working set, in floats: their weights, and a local search among them."""

import math
from typing import NamedTuple

import numpy as np

from dpwidth.native import kernel
from dpwidth.points.grid import Direction
from dpwidth.search.shape import Shape
from dpwidth.search.slab.bases import AXES
from dpwidth.search.slab.counting import log_weight
from dpwidth.search.slab.ranking import rank_people
from dpwidth.search.slab.scene import Scene, Scratch
from dpwidth.terms.arrays import Floats

# Multiples of these, modulo 1, spread evenly over a cube: trial steps without randomness.
_STRIDES = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0])


def polish(scene: Scene, shape: Shape, start: Floats, allowed: int) -> Direction:
    """A lattice direction near `start` in which all but `allowed` people lie closer together."""
    dimension = len(start)
    x, moves = np.zeros(AXES), np.zeros((AXES, AXES))
    x[:dimension], moves[:dimension, :dimension] = start, shape.whitener()
    if allowed < len(scene.person):
        trials = min(12 * dimension * (dimension - 1), 2**24 // len(scene.person))
        _climb(scene, Scratch.of(scene), x, np.empty(AXES), moves, allowed, trials)
    largest = x[np.abs(x).argmax()]
    return tuple(np.rint(x[:dimension] / largest * scene.reach).astype(np.int64).tolist())


@kernel
def _rank_along(scene: Scene, work: Scratch, x: Floats, width: float, depth: int) -> float:
    """As `cells.examine`, for one direction and every row. Returns its number of offsets."""
    p, size = scene.points, len(scene.person)
    square = radius = 0.0
    for axis in range(AXES):
        square, radius = square + x[axis] ** 2, radius + abs(x[axis]) * scene.halves[axis]
    offsets = 2 * radius + width * math.sqrt(square) + 1
    lift = width / 2 * math.sqrt(square) + 0.5 + 2.0**-46 * offsets
    x0, x1, x2, x3, x4, x5 = x[0], x[1], x[2], x[3], x[4], x[5]
    heights = work.uppers[0]
    for i in range(size):
        heights[i] = (x0 * p[i, 0] + x1 * p[i, 1]) + (x2 * p[i, 2] + x3 * p[i, 3])
        heights[i] += x4 * p[i, 4] + x5 * p[i, 5]
    for side in range(2):
        sign = 1.0 - 2.0 * side
        for i in range(size):
            work.keys[i], work.owners[i] = sign * heights[i] - lift, scene.person[i]
        rank_people(work, side, size, depth)
    return offsets


class Weights(NamedTuple):
    """What a direction's weight is made of. `powers[k]` is at least ratio**k, up to the cap."""

    width: float
    powers: Floats
    log_ratio: float
    #: log2 of about the most offsets that a direction has.
    log_offsets: float


@kernel
def depth_for(weights: Weights, negligible: float) -> int:
    """How deep to rank, so that all offsets which leave out more weigh about 2**negligible."""
    depth = (negligible - weights.log_offsets) / weights.log_ratio
    return int(max(1.0, min(depth + 1, len(weights.powers) - 1.0)))


@kernel
def weigh(
    scene: Scene, work: Scratch, weights: Weights, directions: Floats, needed: Floats, best: float
) -> tuple[int, float]:
    """The first direction whose weight may reach 2**needed, or their number if there is none.

    Also about log2 of the largest weight met, if it is above `best`.
    """
    for trial in range(len(directions)):
        depth = depth_for(weights, min(needed[trial], best) - 8)
        offsets = _rank_along(scene, work, directions[trial], weights.width, depth)
        weight = log_weight(work, weights.powers, weights.log_ratio, depth, offsets)
        best = max(best, weight)
        if weight >= needed[trial]:
            return trial, best
    return len(directions), best


@kernel
def _climb(
    scene: Scene, work: Scratch, x: Floats, trial: Floats, moves: Floats, allowed: int, trials: int
) -> None:
    """Try steps from x that are round for the data, and keep those that make it thinner."""
    best, step = np.inf, 0.0
    for count in range(trials + 1):
        square = 0.0
        for axis in range(AXES):
            trial[axis] = x[axis]
            for j in range(AXES):
                share = ((count + 1) // 2 * _STRIDES[j]) % 1.0 - 0.5
                trial[axis] += (step if count % 2 else -step) * share * moves[j, axis]
            square += trial[axis] ** 2
        for axis in range(AXES):
            trial[axis] *= scene.reach / math.sqrt(square)
        _rank_along(scene, work, trial, 0.0, allowed + 1)
        depth, thinnest = work.found[0] - 1, np.inf
        for above in range(depth + 1):
            thinnest = min(thinnest, work.best[0, above] + work.best[1, depth - above])
        if thinnest < best:
            step = min(step * 1.5, abs(thinnest)) if count else abs(thinnest) / 8
            best = thinnest
            for axis in range(AXES):
                x[axis] = trial[axis]
        else:
            step *= 0.93
