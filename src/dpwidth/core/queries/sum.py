"""Sums of clipped, rounded vectors, by the discrete Laplace mechanism."""

from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_array, as_epsilon, as_fraction, require
from dpwidth.core.holding import Holding
from dpwidth.points.store import Block
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS, scale_for

_MOST_ENTRIES = 2**10


def vector_sum(holding: Holding, epsilon: Fraction, forms: Floats, norm: Fraction) -> Floats:
    """Privacy: a person's vector, in whole units, has an L1 norm of at most `limit`."""
    points, epsilon = holding.points, as_epsilon(epsilon)
    require(not points.by_person, "a sum needs one row a person")
    forms = as_array(forms, np.float64, None, 2, points.grid.dimension + 1)
    require(len(forms) <= _MOST_ENTRIES, "a vector is too long")
    limit = int(as_fraction(norm, Fraction(1, UNITS), _MOST_ENTRIES) * UNITS)
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    units = points.fold(partial(_block_sum, forms, limit), partial(np.sum, axis=0))
    noise = holding.randomness.laplaces(len(units), scale_for(epsilon, limit))
    return np.asarray((units + noise) / UNITS)


def _block_sum(forms: Floats, limit: int, block: Block) -> Ints:
    with np.errstate(all="ignore"):
        products = [_clipped(first, block) * _clipped(second, block) for first, second in forms]
    vectors = np.rint(np.array(products) * UNITS).astype(np.int64)
    sizes = abs(vectors)
    # Rounded toward 0, so that the norm is within the limit.
    shrunk = sizes * limit // np.maximum(sizes.sum(axis=0), limit)
    return np.asarray((np.sign(vectors) * shrunk).sum(axis=1))


def _clipped(form: Floats, block: Block) -> Floats:
    """Each row's value of an affine form, from -1 to 1. BLAS would round by a row's company."""
    values = np.full(len(block), form[-1])
    for axis, factor in zip(block.axes, form[:-1], strict=True):
        values += axis * factor
    return np.asarray(np.nan_to_num(values).clip(-1, 1))
