"""One column of any library as numbers."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from dpwidth.readers.libraries import is_from
from dpwidth.readers.value_cells import of_cells

# NumPy has no such types.
_WIDE_INTEGERS = (nw.Int128, nw.UInt128)
# Libraries infer these types from the cells: one "<5" makes a column text.
_INFERRED = (nw.Object, nw.Unknown, nw.String, nw.Categorical, nw.Enum, nw.Binary)


def numbers_in(column: Any, label: str) -> NDArray[Any]:
    """The column in its own numeric type, as a view where possible. `label` is for messages."""
    if is_from(column, "pyarrow", "Array"):
        import pyarrow

        column = pyarrow.chunked_array([column])
    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return _of_series(series, label)
    if isinstance(column, Sequence) and not isinstance(column, str | bytes):
        column = np.fromiter(column, object, len(column))
    array = column if isinstance(column, np.ma.MaskedArray) else np.asarray(column)
    if array.ndim != 1:
        raise ValueError(f"{label} must hold one number a row, in one dimension")
    if array.dtype.kind in "OSUT":
        return of_cells(np.ma.filled(array.astype(object, copy=False), np.nan), label, loaded=True)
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
    if dtype in _INFERRED:
        return numbers_in(series.to_list(), label)
    raise TypeError(f"{label} holds {dtype}: convert it to numbers")
