"""What the slab and the box at a coverage share: their shares of ε, and their ladder of sizes.

Each proposes a shape, calibrates its size, and certifies it. See docs/theory/coverage.md.
"""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.base import Forecast
from dpwidth.algorithms.certificate import margin
from dpwidth.algorithms.count import Count, Counting
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

COUNTING = Counting(free=Fraction(15, 100), paid=Fraction(8, 100), beta=Fraction(1, 5))

# The certificate's share of ε, by row and by person, who need two. It has this share of β.
_CERTIFICATE, _CERTIFICATE_BETA = (Fraction(18, 100), Fraction(25, 100)), Fraction(3, 4)
# With this many people, times ε, the share held is mostly within five points of the one asked.
_PEOPLE_NEEDED = 400
# Within this factor of the proposal the ladder's rungs are close, and beyond it far apart.
_NEAR, _CLOSE, _FAR_APART = 16, 1.004, 1.2
# A shape f times as large as the proposal is f to this power times less likely. With few people
# that is what keeps it from growing without end, once it holds everyone.
_SIZE_PENALTY = 3
# That stops where it and the people to spare make such a shape e to this power times less likely,
# but not before the second number. Else a proposal around a crowd on one point could never grow.
_RARE, _LEAST_PENALTY = 25, 5


def steps(parameters: Parameters, by_person: bool) -> tuple[Parameters, Parameters]:
    """The parameters of the shape and of its certificate."""
    share = _CERTIFICATE[by_person]
    shape = parameters.share(1 - share, 1 - _CERTIFICATE_BETA)
    return shape, parameters.share(share, _CERTIFICATE_BETA)


def ladder(widest: float, people: int, parameters: Parameters) -> tuple[Floats, Floats]:
    """Rising factors by which to scale a proposal, up to at least `widest`, and their prior."""
    close = math.ceil(math.log(_NEAR, _CLOSE))
    far = _NEAR * _FAR_APART ** np.arange(1, 2 + math.log(max(widest, 2**8), _FAR_APART))
    factors = np.concatenate([1 / far[::-1], _CLOSE ** np.arange(-close, close + 1), far])
    spare = (1 - (parameters.coverage or Fraction(0))) * people
    evidence = float(min(spare * parameters.epsilon / 2, Fraction(_RARE)))
    most = max(_RARE - evidence, _LEAST_PENALTY)
    return factors.astype(np.float64), (_SIZE_PENALTY * np.log(factors)).clip(0, most)


def is_too_few(count: Count, parameters: Parameters) -> bool:
    return 2 * count.people < forecast(parameters, None).people_needed


def forecast(parameters: Parameters, resolution: float | None) -> Forecast:
    needed = math.ceil(_PEOPLE_NEEDED / parameters.epsilon) + 2
    return Forecast(needed, margin(steps(parameters, by_person=False)[1]), None, resolution)
