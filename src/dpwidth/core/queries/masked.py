"""A private quantile among nested shapes that are all cut to one mask."""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core import menu
from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_array, as_epsilon, as_fraction, require
from dpwidth.core.families import Sorting, sorting
from dpwidth.core.holding import Holding
from dpwidth.core.queries.select import crossing, drawn
from dpwidth.points.passes.shares import surpluses, units_by_bin
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS, scale_for


def select_within(
    holding: Holding,
    epsilon: Fraction,
    family: menu.Family,
    mask: menu.Family,
    shares: tuple[Fraction, Fraction],
    prior: Floats,
) -> int:
    """Privacy: any neighbour moves both kinds of surplus by at most UNITS, and so their greater."""
    points, epsilon = holding.points, as_epsilon(epsilon)
    inner, outer = sorting(family, points.grid), sorting(mask, points.grid)
    require(type(shares) is tuple and len(shares) == 2, "a masked quantile needs two shares")
    of_all, of_mask = (as_fraction(share, 0, 1) for share in shares)
    prior = as_array(prior, np.float64, inner.shapes + 1)
    holding.account.debit(Loss(epsilon, epsilon, epsilon))

    units = np.cumsum(units_by_bin(points, partial(_bin, inner, outer), inner.shapes + 2))
    held, on_mask = units[:-1], int(units[-2])
    # Rounding once, at the end, adds nothing to a sensitivity that is a whole number.
    wanted = -(-on_mask * of_mask.numerator // of_mask.denominator)
    surplus = np.maximum(surpluses(held, units[-1], of_all), held - wanted)
    return drawn(holding, crossing(surplus), prior, scale_for(epsilon, 2 * UNITS))


def _bin(inner: Sorting, outer: Sorting, block: Block) -> Ints:
    """Rows off the mask come last, after those on it that no shape holds."""
    return np.where(outer.bin_of(block) < outer.shapes, inner.bin_of(block), inner.shapes + 1)
