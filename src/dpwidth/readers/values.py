"""One column of any library as numbers. A column that holds anything else is refused.

A loader keeps a whole column as text for one odd cell, and nothing tells what it would have made
of the others: 1.234 may have been 1234, and "yes" may have been 1. Lists are held to the same rule,
since they are often made from such a column.
"""

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import as_floats
from dpwidth.readers.libraries import as_series, null_types

# NumPy has no such types.
_WIDE_INTEGERS = (nw.Int128, nw.UInt128)
# These say nothing of what the cells are, or are given to a column that has no values.
_OPEN_TYPES = (nw.Object, nw.Unknown, nw.String, nw.Categorical, nw.Enum, nw.Binary)


def numbers_in(column: Any, label: str) -> NDArray[Any]:
    """The column in its own numeric type, as a view where possible. `label` is for messages."""
    if (series := as_series(column)) is not None:
        return _of_series(series, label)
    if isinstance(column, Sequence) and not isinstance(column, str | bytes):
        column = np.fromiter(column, object, len(column))
    array = column if isinstance(column, np.ma.MaskedArray) else np.asarray(column)
    if array.ndim != 1:
        raise ValueError(f"{label} must hold one number a row, in one dimension")
    if array.dtype.kind in "OSUT":
        return _of_cells(np.ma.filled(array.astype(object, copy=False), np.nan), label)
    if array.dtype.kind not in "biuf":
        kind = array.dtype.type.__name__
        raise TypeError(f"{label} must hold real numbers, not {kind}: convert them first")
    return array


def _of_series(series: nw.Series[Any], label: str) -> NDArray[Any]:
    native = series.to_native()
    stored = getattr(native, "dtype", None)
    if isinstance(stored, np.dtype) and stored.kind in "Oc":
        return numbers_in(np.asarray(native), label)
    dtype = series.dtype
    if dtype.is_integer() and dtype not in _WIDE_INTEGERS:
        # Arrow's own cast raises at an integer that a float cannot hold exactly.
        if not series.null_count():
            return series.to_numpy()
        return np.ma.array(series.fill_null(0).to_numpy(), mask=series.is_null().to_numpy())
    if dtype.is_numeric() or dtype == nw.Boolean:
        return series.cast(nw.Float64).to_numpy()
    if dtype in _OPEN_TYPES:
        return numbers_in(series.to_list(), label)
    raise TypeError(f"{label} holds {dtype}: convert it to numbers")


def _of_cells(cells: NDArray[Any], label: str) -> NDArray[Any]:
    taken = (numbers.Real, Decimal, np.bool_, *null_types())
    kinds = set(map(type, cells))
    # NumPy counts its durations among the integers.
    odd = [kind for kind in kinds if not issubclass(kind, taken) or kind is np.timedelta64]
    if any(issubclass(kind, str | bytes) for kind in odd):
        raise TypeError(
            f"{label} holds text, as a whole column does if one cell is not a number: give the "
            "release the file's path, which is read cell by cell, or convert the column to numbers"
        )
    if odd:
        kind = min(kind.__name__ for kind in odd)
        raise TypeError(f"{label} must hold real numbers, not {kind}: convert them first")
    return as_floats(cells)
