"""What a reader hands over: columns and ids, in which each cell was judged alone."""

import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.terms.arrays import Column


class Ids(NamedTuple):
    """Who each row belongs to: equal keys mean one person. A key is arbitrary where `missing`."""

    keys: NDArray[np.int64]
    missing: NDArray[np.bool_]


class Batch(NamedTuple):
    """Consecutive rows as they were read: one array for each column of the bounds."""

    columns: Sequence[NDArray[Any]]
    ids: Ids | None


def as_floats(column: NDArray[Any]) -> Column:
    """One column as float64, without a copy if it is that already."""
    if column.dtype == object:
        return np.fromiter(map(_as_float, column), np.float64, len(column))
    with np.errstate(all="ignore"):
        return np.ma.filled(column.astype(np.float64, copy=False), np.nan)


def _as_float(cell: Any) -> float:
    readable = isinstance(cell, numbers.Real | Decimal | np.bool_ | str)
    try:
        return float(cell) if readable else math.nan
    except (OverflowError, TypeError, ValueError):
        return math.nan
