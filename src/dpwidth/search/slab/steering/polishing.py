"""A local search for a thin direction."""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES
from dpwidth.search.slab.probe import rank_along
from dpwidth.search.slab.problem import Problem
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats

# Multiples of these, modulo 1, spread evenly over a cube: trial steps without randomness.
_STRIDES = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0, 13.0])


def polish(problem: Problem, shape: Spread, start: Floats | None, allowed: int) -> Floats:
    """A direction near `start`, or else the thinnest axis, in which all but `allowed` people lie
    closer together."""
    start = shape.axes[-1] if start is None else start
    dimension = len(start)
    x, moves = np.zeros(AXES), np.zeros((AXES, AXES))
    x[:dimension], moves[:dimension, :dimension] = start, shape.whitener()
    if allowed < problem.people:
        trials = min(12 * dimension * (dimension - 1), 2**24 // len(problem.person))
        _climb(problem, Scratch.of(problem), x, np.empty(AXES), moves, allowed, trials)
    return x[:dimension]


@kernel
def _climb(
    problem: Problem,
    work: Scratch,
    x: Floats,
    trial: Floats,
    moves: Floats,
    allowed: int,
    trials: int,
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
            trial[axis] *= problem.reach / math.sqrt(square)
        rank_along(problem, work, trial, 0.0, allowed + 1)
        below, thinnest = work.found[1] - 1, np.inf
        for above in range(work.found[0]):
            while work.before[0, above] + work.before[1, below] > allowed:
                below -= 1
            thinnest = min(thinnest, work.best[0, above] + work.best[1, below])
        if thinnest < best:
            step = min(step * 1.5, abs(thinnest)) if count else abs(thinnest) / 8
            best = thinnest
            for axis in range(AXES):
                x[axis] = trial[axis]
        else:
            step *= 0.93
