"""Certificates: a last noisy look at a finished shape, which supplies its promise.

The proofs are in docs/theory/coverage.md.
"""

from fractions import Fraction
from typing import NotRequired, TypedDict

from dpwidth.algorithms.count import Count
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import float_above
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import UNITS, ratio_for, scale_for, steps_until


class Certificate(TypedDict):
    """The fields of a release that a certificate supplies."""

    max_outside: int
    coverage: NotRequired[float]
    min_coverage: NotRequired[float]


def margin(parameters: Parameters) -> int:
    """How many people a certificate adds for its noise: about ln(1/2β)/ε."""
    ratio = ratio_for(parameters.epsilon)
    # Pr[Z < -a] = ratio**(a + 1) / (1 + ratio).
    return max(0, steps_until(ratio, parameters.beta * (1 + ratio)) - 1)


def certified(
    table: PrivateTable, shape: menu.Family, count: Count, parameters: Parameters
) -> Certificate:
    """The promises of a released shape that holds all that `shape` does.

    Accuracy: they hold except with probability β, or if `count` is wrong.
    """
    coverage = parameters.coverage
    # With one row a person, the share held follows from the people outside.
    twice = coverage is not None and table.by_person
    each = parameters.share(Fraction(1, 1 + twice), Fraction(1, 1 + twice))
    most = max(0, table.count(each.epsilon, outside=shape) + margin(each))
    if coverage is None:
        return Certificate(max_outside=most)
    least = min(_less(Fraction(1), Fraction(most), count), float(coverage))
    if twice:
        lacking = _reach(each) - table.surplus(each.epsilon, shape, coverage)
        least = max(least, _less(coverage, max(Fraction(0), lacking), count))
    return Certificate(max_outside=most, coverage=float(coverage), min_coverage=least)


def _reach(parameters: Parameters) -> Fraction:
    """The people that a surplus's noise adds, except with probability β."""
    # Pr[Z > a] < exp(-a/scale) / 2. This a is found in 64ths of the scale.
    steps = steps_until(ratio_for(Fraction(1, 64)), 2 * parameters.beta)
    return Fraction(-(-steps * scale_for(parameters.epsilon, UNITS) // 64), UNITS)


def _less(share: Fraction, lacking: Fraction, count: Count) -> float:
    """`share`, less so many of the fewest people that there can be."""
    fewest = count.people - count.error
    if fewest <= 0 or lacking >= share * fewest:
        return 0.0
    return -float_above(lacking / fewest - share) if lacking else float(share)
