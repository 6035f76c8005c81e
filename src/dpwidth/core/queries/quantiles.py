"""A quantile, or both tails for the price of one, by the exponential mechanism."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_array, as_epsilon, as_fraction, as_whole
from dpwidth.core.families import sorting
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.core.queries.select import crossing, drawn
from dpwidth.points.passes.shares import surpluses, units_by_bin
from dpwidth.terms.arrays import Floats
from dpwidth.terms.ratios import UNITS, scale_for


def quantiles(
    holding: Holding,
    epsilon: Fraction,
    family: Family,
    share: Fraction,
    prior: Floats,
    split: int | None,
) -> list[int]:
    """Privacy: whoever joins or leaves with v units on one side moves its penalties by at most
    max(q, v - q), for q = ⌈share·UNITS⌉. Over the sides that comes to at most `shift`."""
    epsilon, share = as_epsilon(epsilon), as_fraction(share, 0, 1)
    shapes, bin_of = sorting(family, holding.points.grid)
    prior, bins = as_array(prior, np.float64, shapes + 1), np.arange(shapes + 1)
    sides = (
        [bins] if split is None else [bins[: as_whole(split, 0, shapes) + 1], bins[split:][::-1]]
    )
    owed = len(sides) * math.ceil(share * UNITS)
    shift = max(owed, UNITS + owed - 2 * owed // len(sides))
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    units, scale = units_by_bin(holding.points, bin_of, shapes + 1), scale_for(epsilon, 2 * shift)
    chosen = []
    for side in sides:
        # The last candidate lacks nothing.
        surplus = np.append(surpluses(np.cumsum(units[side[:-1]]), units.sum(), share), 0)
        chosen.append(int(side[drawn(holding, crossing(surplus), prior[side], scale)]))
    return chosen
