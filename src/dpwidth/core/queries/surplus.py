"""By how many people a shape holds more than a share, by the discrete Laplace mechanism."""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_fraction
from dpwidth.core.families import outside_all
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.points.passes.shares import OutsideOf, surpluses, units_by_bin
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import UNITS, scale_for


def surplus(holding: Holding, epsilon: Fraction, family: Family, share: Fraction) -> Fraction:
    """Privacy: a person's term lies in an interval of UNITS that holds 0."""
    points, epsilon, share = holding.points, as_epsilon(epsilon), as_fraction(share, 0, 1)
    outside_of = outside_all(family, points.grid)
    holding.account.debit(Loss(epsilon, epsilon, epsilon))
    units = units_by_bin(points, partial(_side, outside_of), 2)
    noise = holding.randomness.laplaces(1, scale_for(epsilon, UNITS))
    [noisy] = surpluses(units[:1], units.sum(), share) + noise
    return Fraction(int(noisy), UNITS)


def _side(outside_of: OutsideOf, block: Block) -> Ints:
    return outside_of(block).astype(np.int64)
