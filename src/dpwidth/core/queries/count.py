"""Counts of people, by the discrete Laplace mechanism."""

from fractions import Fraction

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon
from dpwidth.core.families import outside_all
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.points.passes.shares import count_people, people_outside
from dpwidth.terms.ratios import ratio_for


def count(holding: Holding, epsilon: Fraction, outside: Family | None) -> int:
    """Privacy: each person adds 0 or 1. To replace one leaves the count of everyone as it is."""
    points, epsilon = holding.points, as_epsilon(epsilon)
    if outside is None:
        holding.account.debit(Loss(epsilon, epsilon, Fraction(0)))
        people = count_people(points, points.rows)
    else:
        outside_of = outside_all(outside, points.grid)
        holding.account.debit(Loss(epsilon, epsilon, epsilon))
        people = people_outside(points, outside_of)
    return people + holding.randomness.laplace(ratio_for(epsilon))
