"""A cheap bound on one direction's weight: its heights are wound round a ring of buckets.

Every person must have one row. The proof is in docs/theory/search.md.
"""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.search.slab.bases import AXES
from dpwidth.search.slab.counting import log_power
from dpwidth.search.slab.problem import Problem
from dpwidth.search.slab.scratch import FOLD, Scratch
from dpwidth.terms.arrays import Floats

# A slab's span, in buckets. It can touch one more than that.
_SPAN = FOLD // 8


@kernel
def folded_weight(
    problem: Problem, work: Scratch, x: Floats, width: float, powers: Floats, log_ratio: float
) -> float:
    """log2 of a bound on the sum over offsets of ratio**min(out, cap). `powers` end at the cap."""
    square = radius = 0.0
    for axis in range(AXES):
        square, radius = (
            square + x[axis] ** 2,
            radius + abs(x[axis]) * problem.faces[0].halves[axis],
        )
    span = width * math.sqrt(square)
    offsets = 2 * radius + span + 1
    # The last term covers the rounding of the heights at both of a slab's edges.
    unit = (span + 2.0**-44 * offsets) / _SPAN
    x0, x1, x2 = x[0] / unit, x[1] / unit, x[2] / unit
    x3, x4, x5 = x[3] / unit, x[4] / unit, x[5] / unit
    p, ring, lift, people = problem.points, work.folded, offsets / unit, problem.people
    ring[:] = 0
    for i in range(len(problem.person)):
        height = (x0 * p[i, 0] + x1 * p[i, 1]) + (x2 * p[i, 2] + x3 * p[i, 3])
        height += (x4 * p[i, 4] + x5 * p[i, 5]) + lift
        ring[np.uint64(np.int64(height) & FOLD - 1)] += problem.counts[np.uint64(problem.person[i])]
    far, held, most = min(people, len(powers) - 1), 0, 0
    for i in range(_SPAN):
        held += ring[i]
    # A turn of the ring finds the fullest window, and a second one adds up the weights.
    for i in range(FOLD):
        held += ring[np.uint64(i + _SPAN & FOLD - 1)]
        most = max(most, held)
        held -= ring[i]
    least, total = min(people - most, far), 0.0
    for i in range(FOLD if least < far else 0):
        held += ring[np.uint64(i + _SPAN & FOLD - 1)]
        if people - held < far:
            total += powers[np.uint64(people - held - least)]
        held -= ring[i]
    total = total * (unit + 1) + offsets * powers[far - least]
    # The margins cover all the rounding in these sums and logarithms many times over.
    return float(np.log2(total) + log_power(least, log_ratio) + 2.0**-10)
