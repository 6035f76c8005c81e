"""Arrays and data frames as plain columns.

What a cell becomes depends on that cell alone, and no cell's content raises or warns: a cell that
is not a number becomes NaN. Only a wrong shape or a wrong column type is an error.
"""

import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]


class Ids(NamedTuple):
    """Who each row belongs to: equal keys mean one person. A key is arbitrary where `missing`."""

    keys: NDArray[np.int64]
    missing: NDArray[np.bool_]


def as_floats(column: NDArray[Any]) -> Column:
    """One column as float64, without a copy if it is that already."""
    if column.dtype == object:
        return np.fromiter(map(_as_float, column), np.float64, len(column))
    with np.errstate(all="ignore"):
        return np.ma.filled(column.astype(np.float64, copy=False), np.nan)


def read_columns(points: Any, names: Sequence[str] | None, dimension: int) -> list[Column]:
    """The chosen columns as float64."""
    return [as_floats(column) for column in raw_columns(points, names, dimension)]


def raw_columns(
    points: Any, names: Sequence[str] | None, dimension: int, person: str | None = None
) -> list[NDArray[Any]]:
    """The chosen columns in their own dtypes, as views where possible.

    A table gives the columns in `names`, or else all but `person`. An array gives all it has.
    """
    frame = _as_frame(points)
    if frame is None:
        return list(_as_array(points, dimension).T)
    if names is None:
        names = [name for name in frame.columns if name != person]
        if len(names) != dimension:
            raise ValueError(
                f"points has {len(names)} columns but bounds has {dimension}: give bounds as a "
                "dict from column name to (low, high) to pick the columns"
            )
    return [_numeric(_column(frame, name, "bounds")) for name in names]


def read_ids(points: Any, person: Any, rows: int) -> Ids:
    """The `person` argument, a column's name or one id a row, as integer keys."""
    if isinstance(person, str):
        frame = _as_frame(points)
        if frame is None:
            raise TypeError("person names a column, but points is not a table: pass the ids")
        person = _column(frame, person, "person")
    series = nw.from_native(person, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and series.dtype.is_integer():
        # Through floats, one missing id would make other people's large ids collide.
        values = np.ma.array(series.fill_null(0).to_numpy(), mask=series.is_null().to_numpy())
    elif isinstance(series, nw.Series):
        values = np.ma.array(series.to_numpy(), mask=series.is_null().to_numpy())
    elif isinstance(person, list | tuple):
        # Left to itself NumPy would pick one type for all, and turn 7 into "7" beside a text id.
        values = np.ma.array(np.fromiter(person, object, len(person)))
    else:
        values = np.ma.asarray(person)
    if values.shape != (rows,):
        raise ValueError(
            f"person must hold one id for each row of points, not shape {values.shape}"
        )
    ids = _keys(np.ma.getdata(values))
    return Ids(ids.keys, ids.missing | np.ma.getmaskarray(values))


def _keys(values: NDArray[Any]) -> Ids:
    if values.dtype.kind in "biu":
        return Ids(values.astype(np.int64, copy=False), np.zeros(len(values), np.bool_))
    if values.dtype.kind in "fmM":
        return Ids(np.unique(values, return_inverse=True)[1].astype(np.int64), values != values)
    cells = values.tolist()
    try:
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise TypeError(
            "person must hold ids that can be hashed, such as numbers or text"
        ) from None
    keys = np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))
    return Ids(keys, np.fromiter(map(_is_missing, codes), np.bool_, len(codes))[keys])


def _is_missing(cell: Any) -> bool:
    """None, empty text, and whatever is not equal to itself: NaN, NaT and pandas' NA."""
    same = cell == cell
    return cell is None or not (same is True or same is np.True_) or cell in ("", b"")


def _as_float(cell: Any) -> float:
    try:
        return float(cell) if isinstance(cell, numbers.Real | Decimal) else math.nan
    except (OverflowError, ValueError):
        return math.nan


def _as_frame(points: Any) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(points, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise ValueError("points has two columns of one name: rename one of them") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _column(frame: nw.DataFrame[Any], name: str, argument: str) -> nw.Series[Any]:
    if name not in frame.columns:
        known = ", ".join(map(repr, frame.columns))
        raise ValueError(f"{argument} names the column {name!r}, but points has only {known}")
    return frame.get_column(name)


def _numeric(series: nw.Series[Any]) -> NDArray[Any]:
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        return series.cast(nw.Float64).to_numpy()
    # Libraries infer these types from the cells, so each cell is judged alone instead.
    if dtype in (nw.Object, nw.Unknown) or getattr(series.to_native(), "dtype", None) == "O":
        return np.asarray(series.to_numpy(), dtype=object)
    raise TypeError(f"column {series.name!r} of points holds {dtype}: convert it to numbers")


def _as_array(points: Any, dimension: int) -> NDArray[Any]:
    wanted = f"points must have shape (n, {dimension}) to match bounds"
    try:
        array = points if isinstance(points, np.ma.MaskedArray) else np.asarray(points)
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if array.dtype.kind not in "biufO":
        raise TypeError(f"points must hold real numbers, not {array.dtype}: convert them first")
    if array.ndim == 1 and (dimension == 1 or array.size == 0):
        return array.reshape(-1, dimension)
    if array.ndim != 2 or array.shape[1] != dimension:
        raise ValueError(f"{wanted}, with one row a point, not {array.shape}")
    return array
