"""Counts of people, by the discrete Laplace mechanism."""

from fractions import Fraction

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, require
from dpwidth.core.families import outside_all
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.points.passes.shares import count_people, people_outside, units_by_bin
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Ints
from dpwidth.terms.ratios import UNITS, ratio_for, scale_for


def count(holding: Holding, epsilon: Fraction, outside: Family | None) -> int:
    """Privacy: each person adds 0 or 1. To replace one leaves the count of everyone as it is."""
    points, epsilon = holding.points, as_epsilon(epsilon)
    if holding.weights is not None:
        require(outside is None, "a weighted view counts only everyone")
        return _weight(holding, epsilon)
    if outside is None:
        holding.account.debit(Loss(epsilon, epsilon, Fraction(0)))
        people = count_people(points, points.rows)
    else:
        outside_of = outside_all(outside, points.grid)
        holding.account.debit(Loss(epsilon, epsilon, epsilon))
        people = people_outside(points, outside_of)
    return people + holding.randomness.laplace(ratio_for(epsilon))


def _weight(holding: Holding, epsilon: Fraction) -> int:
    """People weigh unequally, so replacing is not free. It is rounded only after the noise."""
    holding.account.debit(Loss(epsilon, epsilon, epsilon))
    units = units_by_bin(holding.points, _one_bin, 1, holding.weights)
    [noisy] = units + holding.randomness.laplaces(1, scale_for(epsilon, UNITS))
    return (int(noisy) + UNITS // 2) // UNITS


def _one_bin(block: Block) -> Ints:
    return np.zeros(len(block), np.int64)
