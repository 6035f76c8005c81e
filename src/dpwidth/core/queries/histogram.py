"""People in disjoint bins, by the discrete Laplace mechanism."""

from fractions import Fraction

import numpy as np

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
    points, epsilon = holding.points, as_epsilon(epsilon)
    shapes, bin_of = sorting(family, points.grid)
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    units = units_by_bin(points, bin_of, shapes + 1, holding.weights)
    draws = holding.randomness.geometrics(2 * len(units), scale_for(epsilon, UNITS))
    # Rows are whole, and so may their noise be. A geometric draw, divided by k and rounded down, is
    # geometric with 1/k of the scale.
    step = 1 if points.by_person else UNITS
    up, down = draws.reshape(2, -1) // step
    return np.asarray((units // step + up - down) / (UNITS // step))
