"""One column of any library as numbers. Text is judged cell by cell, as in a file."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import as_floats
from dpwidth.readers.libraries import is_from
from dpwidth.terms.arrays import Column

# NumPy has no such types.
_WIDE_INTEGERS = (nw.Int128, nw.UInt128)
# Libraries infer these types from the cells: one "<5" makes a column text.
_INFERRED = (nw.Object, nw.Unknown, nw.String, nw.Categorical, nw.Enum, nw.Binary)
_POINTED = re.compile(r" *[+-]?[1-9][0-9]{0,2}\.[0-9]{3} *")
_TRUTH = re.compile(r"(?i) *(true|false) *")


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
    if dtype in _INFERRED:
        return numbers_in(series.to_list(), label)
    raise TypeError(f"{label} holds {dtype}: convert it to numbers")


def _of_cells(cells: NDArray[Any], label: str) -> Column:
    values = as_floats(cells)
    unread = np.flatnonzero(np.isnan(values))
    texts = {row: text for row in unread.tolist() if (text := _readable(cells[row]))}
    if texts:
        from dpwidth.readers.tables.cells import read_numbers

        # One cell like 1.234 comes along, since the others may put it in doubt.
        pointed = islice((c for c in cells if isinstance(c, str) and _POINTED.fullmatch(c)), 1)
        values[list(texts)] = read_numbers([*texts.values(), *pointed], label)[: len(texts)]
    return values


def _readable(cell: Any) -> str | None:
    if isinstance(cell, str):
        cell = cell.encode(errors="replace")
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else ""
    return text if any(map(str.isdigit, text)) or _TRUTH.fullmatch(text) else None
