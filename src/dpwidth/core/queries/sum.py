"""Sums of clipped, rounded vectors, by the discrete Laplace mechanism."""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_array, as_epsilon, as_fraction, require
from dpwidth.core.families import outside_all
from dpwidth.core.holding import Holding
from dpwidth.core.menu import Family
from dpwidth.points.passes.shares import OutsideOf
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS, scale_for

_MOST_ENTRIES = 2**10
# So many entries, over all the rows of a piece, stay in the processor's cache.
_PIECE_ENTRIES = 2**15


def vector_sum(
    holding: Holding,
    epsilon: Fraction,
    forms: Floats,
    norm: Fraction,
    within: Family | None = None,
) -> Floats:
    """Privacy: a person's vector, in whole units, has an L1 norm of at most `limit`."""
    points, epsilon = holding.points, as_epsilon(epsilon)
    require(not points.by_person, "a sum needs one row a person")
    forms = as_array(forms, np.float64, None, 2, points.grid.dimension + 1)
    require(len(forms) <= _MOST_ENTRIES, "a vector is too long")
    limit = int(as_fraction(norm, Fraction(1, UNITS), _MOST_ENTRIES) * UNITS)
    outside_of = None if within is None else outside_all(within, points.grid)
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    units = points.fold(partial(_block_sum, forms, limit, outside_of), partial(np.sum, axis=0))
    noise = holding.randomness.laplaces(len(units), scale_for(epsilon, limit))
    return np.asarray((units + noise) / UNITS)


def _block_sum(forms: Floats, limit: int, outside_of: OutsideOf | None, block: Block) -> Ints:
    axes = block.axes if outside_of is None else block.axes.compress(~outside_of(block), axis=1)
    distinct, places = np.unique(np.concatenate(forms), axis=0, return_inverse=True)
    firsts, seconds = places.reshape(-1, 2).T
    total, rows = np.zeros(len(forms), np.int64), _PIECE_ENTRIES // len(forms)
    for start in range(0, axes.shape[1], rows):
        values = _clipped(distinct, axes[:, start : start + rows].astype(np.float64))
        vectors = np.rint(values[firsts] * values[seconds] * UNITS).astype(np.int64)
        sizes = abs(vectors)
        # Rounded toward 0, so that the norm is within the limit.
        shrunk = sizes * limit // np.maximum(sizes.sum(axis=0), limit)
        total += (np.sign(vectors) * shrunk).sum(axis=1)
    return total


def _clipped(forms: Floats, axes: Floats) -> Floats:
    """Each affine form's value at each row, from -1 to 1. BLAS would round by a row's company."""
    values = np.repeat(forms[:, -1:], axes.shape[1], axis=1)
    with np.errstate(all="ignore"):
        for axis, factors in zip(axes, forms.T[:-1], strict=True):
            values += factors[:, None] * axis
    # Unlike a clip, these give a number for a NaN too.
    return np.asarray(np.fmin(np.fmax(values, -1), 1))
