"""Certificates: a last private look at a finished shape, which supplies its promise.

The proofs are in docs/theory/coverage.md.
"""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.mechanisms.calibration import surplus
from dpwidth.mechanisms.count import Count
from dpwidth.points.grid import float_above
from dpwidth.points.passes.shares import UNITS, OutsideOf, people_outside, units_by_bin
from dpwidth.points.store import Block, Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, scale_for, steps_until
from dpwidth.terms.arrays import Ints
from dpwidth.terms.parameters import Parameters


def margin(parameters: Parameters) -> int:
    """How many people a certificate adds for its noise: about ln(1/2β)/ε."""
    ratio = ratio_for(parameters.epsilon)
    # Pr[Z < -a] = ratio**(a + 1) / (1 + ratio).
    return max(0, steps_until(ratio, parameters.beta * (1 + ratio)) - 1)


def certify_outside(
    points: Points, outside_of: OutsideOf, parameters: Parameters, randomness: Randomness
) -> int:
    """A `max_outside`, if `outside_of` marks every row that is outside the released shape.

    Privacy: ε-DP, since a neighbour moves the number of people marked by at most 1.
    Accuracy: it is at least that number, except with probability β.
    """
    noise = randomness.laplace(ratio_for(parameters.epsilon))
    return max(0, people_outside(points, outside_of) + noise + margin(parameters))


def certify_share(
    points: Points,
    outside_of: OutsideOf,
    count: Count,
    parameters: Parameters,
    randomness: Randomness,
) -> float:
    """A `min_coverage`, from 0 to `parameters.coverage`, for such a shape and a released count.

    Privacy: ε-DP, since a neighbour moves the shape's surplus by at most UNITS.
    Accuracy: the shape holds that share, except with probability β or if `count` is wrong.
    """
    assert parameters.coverage is not None
    units = units_by_bin(points, partial(_side, outside_of), 2)
    scale = scale_for(parameters.epsilon, UNITS)
    [noisy] = surplus(units[:1], units.sum(), parameters.coverage) + randomness.laplaces(1, scale)
    # Pr[Z < -a] < exp(-a/scale) / 2. This a is found in 64ths of the scale.
    reach = -(-steps_until(ratio_for(Fraction(1, 64)), 2 * parameters.beta) * scale // 64)
    return _less(parameters.coverage, Fraction(max(0, reach - int(noisy)), UNITS), count)


def share_left(max_outside: int, count: Count, coverage: Fraction) -> float:
    """The `min_coverage` that follows from a `max_outside` and a count, at no further cost.

    It is tight only if people have one row each, and the count's error is a small part of them.
    """
    return min(_less(Fraction(1), Fraction(max_outside), count), float(coverage))


def _less(share: Fraction, lacking: Fraction, count: Count) -> float:
    """`share`, less so many of the fewest people that there can be."""
    fewest = count.people - count.error
    if fewest <= 0 or lacking >= share * fewest:
        return 0.0
    return -float_above(lacking / fewest - share) if lacking else float(share)


def _side(outside_of: OutsideOf, block: Block) -> Ints:
    return outside_of(block).astype(np.int64)
