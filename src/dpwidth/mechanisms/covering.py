"""What the slab and the box at a coverage share: their first step, their last, and their ladder.

The steps between only propose a shape. The proofs are in docs/theory/coverage.md.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import TypedDict

import numpy as np

from dpwidth.mechanisms.base import Forecast
from dpwidth.mechanisms.certificate import certify_outside, certify_share, margin, share_left
from dpwidth.mechanisms.count import Count
from dpwidth.points.bands import Band, outside_any
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "count": (Fraction(5, 100), Fraction(2, 10)),
    "shape": (Fraction(70, 100), Fraction(2, 10)),
    "outside": (Fraction(25, 200), Fraction(3, 10)),
    "share": (Fraction(25, 200), Fraction(3, 10)),
}

# With this many people, times ε, the share held is mostly within five points of the one asked.
_PEOPLE_NEEDED = 400
# Within this factor of the proposal the ladder's rungs are close, and beyond it far apart.
_NEAR, _CLOSE, _FAR_APART = 16, 1.004, 1.2
# A shape f times as large as the proposal is f to this power times less likely. With few people
# that is what keeps it from growing without end, once it holds everyone.
_THRIFT = 3


class Promise(TypedDict):
    """The fields of a release that `certified` supplies."""

    coverage: float
    min_coverage: float
    max_outside: int
    too_few: bool


def ladder(widest: float) -> tuple[Floats, Floats]:
    """Rising factors by which to scale a proposal, up to at least `widest`, and their prior."""
    close = math.ceil(math.log(_NEAR, _CLOSE))
    far = _NEAR * _FAR_APART ** np.arange(1, 2 + math.log(max(widest, 2**8), _FAR_APART))
    factors = np.concatenate([1 / far[::-1], _CLOSE ** np.arange(-close, close + 1), far])
    return factors.astype(np.float64), _THRIFT * np.log(np.maximum(factors, 1))


def certified(
    points: Points,
    bands: Sequence[Band],
    count: Count,
    parameters: Parameters,
    randomness: Randomness,
) -> Promise:
    """The promises of a shape that holds what all of `bands` do. It spends the last two shares."""
    assert parameters.coverage is not None
    step, outside_of = parameters.shares(SHARES), partial(outside_any, bands)
    most = certify_outside(points, outside_of, step["outside"], randomness)
    share = certify_share(points, outside_of, count, step["share"], randomness)
    return Promise(
        coverage=float(parameters.coverage),
        min_coverage=max(share, share_left(most, count, parameters.coverage)),
        max_outside=most,
        too_few=2 * count.people < forecast(parameters, None).people_needed,
    )


def forecast(parameters: Parameters, resolution: float | None) -> Forecast:
    needed = math.ceil(_PEOPLE_NEEDED / parameters.epsilon) + 2
    return Forecast(needed, margin(parameters.shares(SHARES)["outside"]), None, resolution)
