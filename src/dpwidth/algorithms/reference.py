"""What the interval, the band and the ellipsoid share: their units, their shares of ε, a sample to
propose them on, and their forecast. See docs/theory/reference.md."""

import math
from dataclasses import replace
from fractions import Fraction

from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.base import Forecast
from dpwidth.algorithms.certificate import margin
from dpwidth.algorithms.count import Count, Counting
from dpwidth.algorithms.sampling import Sampling
from dpwidth.core import PrivateTable
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

COUNTING = Counting(free=Fraction(15, 100), paid=Fraction(4, 100), beta=Fraction(1, 5))

# The certificate's share of ε, by row and by person, who need two. It has all of β that is left.
_CERTIFICATE = Fraction(9, 100), Fraction(14, 100)
# A sample has about this many people, over the square of its columns: that is what a pass costs.
_SAMPLE_WORK = 2**19
# With longer or shorter bounds, a slope or a radius in the user's units might not be a float.
_LONGEST = 1e140


def counting(parameters: Parameters) -> Counting:
    return COUNTING


def unit_free(domain: Domain) -> Domain:
    """The domain with each column's bounds as its unit, so that each has the whole grid.

    A place on the earth has one unit for both columns already.
    """
    if domain.on_earth:
        return domain
    plain = replace(domain, scale=None)
    if domain.dimension == 1:
        return plain
    lengths = tuple(high - low for low, high in plain.box)
    if not 1 / _LONGEST <= min(lengths) <= max(lengths) <= _LONGEST:
        raise ValueError(
            f"each column's bounds must span {1 / _LONGEST:g} to {_LONGEST:g}: use nearer units"
        )
    return replace(plain, scale=lengths)


def steps(parameters: Parameters, by_person: bool) -> tuple[Parameters, Parameters]:
    """The parameters of the shape and of its certificate."""
    share = _CERTIFICATE[by_person]
    return parameters.share(1 - share, Fraction(0)), parameters.share(share, Fraction(1))


def sampled(table: PrivateTable, people: int, epsilon: Fraction) -> tuple[PrivateTable, Allowance]:
    """One row each of all these people, or of enough of them; and what may be spent on it for
    this add-remove ε. To replace a person costs at most twice as much."""
    sampling = Sampling.of(_SAMPLE_WORK // table.grid.dimension**2, people, epsilon)
    allowance = Allowance(sampling.epsilon, float(people * sampling.chance))
    return table.subsample(sampling.chance, one_row=True), allowance


def forecast(for_shape: int, for_outside: int, parameters: Parameters) -> Forecast:
    """For a release that at an add-remove ε of 1 is useful from so many people, with so many to
    leave out."""
    assert parameters.coverage is not None
    worth = max(Fraction(for_shape), for_outside / (1 - parameters.coverage))
    needed = math.ceil(worth / parameters.per_change) + 2
    return Forecast(needed, margin(steps(parameters, by_person=False)[1]))


def is_too_few(count: Count, forecast: Forecast, is_settled: bool = True) -> bool:
    """Rounds that have not settled are no sure sign of a poor shape. So they count only where
    there are fewer people than the forecast asks for."""
    return (2 if is_settled else 1) * count.people < forecast.people_needed
