"""People in disjoint bins, by the discrete Laplace mechanism."""

from fractions import Fraction

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon
from dpwidth.core.families import sorting
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.points.passes.shares import units_by_bin
from dpwidth.terms.arrays import Floats
from dpwidth.terms.ratios import UNITS, scale_for


def histogram(holding: Holding, epsilon: Fraction, family: Family) -> Floats:
    """Privacy: a person has UNITS in all the bins together, and to replace one moves them twice."""
    epsilon, (shapes, bin_of) = as_epsilon(epsilon), sorting(family, holding.points.grid)
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    units = units_by_bin(holding.points, bin_of, shapes + 1)
    return (units + holding.randomness.laplaces(len(units), scale_for(epsilon, UNITS))) / UNITS
