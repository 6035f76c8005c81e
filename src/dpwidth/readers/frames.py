"""Arrays and data frames as plain columns.

What a cell becomes depends on that cell alone, and no cell's content raises or warns: a cell that
is not a number becomes NaN. Only a wrong shape or a wrong column type is an error.
"""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Ids, as_floats
from dpwidth.readers.geometries import frame_lonlat, is_geoframe
from dpwidth.terms.arrays import Column
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.names import names_geometry

# NumPy has no such types.
_WIDE_INTEGERS = (nw.Int128, nw.UInt128)


def bounded_columns(points: Any, domain: Domain, person: str | None = None) -> list[NDArray[Any]]:
    """The columns of the user's points that the bounds are for, in the bounds' own units."""
    if is_geoframe(points) and names_geometry(domain.columns):
        if domain.plane is not None:
            return frame_lonlat(points)
        if domain.columns is None or not {*domain.columns} <= {*getattr(points, "columns", ())}:
            raise ValueError(
                "points holds geometries: pass lonlat=True with bounds in degrees, or give "
                "bounds as a dict to pick columns of numbers"
            )
    return raw_columns(points, domain.columns, domain.dimension, person)


def coordinates(points: Any, domain: Domain) -> list[Column]:
    """The user's points as float64 columns, in the coordinates of `domain.box`."""
    return domain.projected([as_floats(column) for column in bounded_columns(points, domain)])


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
    values, missing = _present(person)
    if missing.shape != (rows,):
        raise ValueError("person must hold one id for each row of points, in one dimension")
    if not missing.any():
        return _keys(values)
    keys, absent = np.zeros(rows, np.int64), np.ones(rows, np.bool_)
    keys[~missing], absent[~missing] = _keys(values)
    return Ids(keys, absent)


def is_lazy(points: Any) -> bool:
    """Whether `points` is a query that is yet to be run, such as a Polars LazyFrame."""
    return isinstance(_wrapped(points), nw.LazyFrame)


def collected(points: Any) -> Any:
    """A lazy table as one in memory, and anything else as it is.

    Call it before reading both columns and ids: two runs of a query may order rows differently.
    """
    frame = _as_frame(points)
    return points if frame is None else frame.to_native()


def _present(person: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The ids that are not null, and which rows are null.

    Nulls go first. With one among them libraries turn integers to floats, and large ids collide.
    """
    series = nw.from_native(person, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        if series.dtype in _WIDE_INTEGERS:
            series = series.cast(nw.String)
        missing = np.asarray(series.is_null().to_numpy(), np.bool_)
        return (series.drop_nulls() if missing.any() else series).to_numpy(), missing
    if hasattr(person, "dropna") and getattr(person, "nlevels", 1) == 1 and person.ndim == 1:
        # A pandas index or array.
        return np.asarray(person.dropna()), np.asarray(person.isna())
    if hasattr(person, "to_pylist"):
        # An Arrow array.
        person = person.to_pylist()
    if isinstance(person, Sequence):
        # Left to itself NumPy would pick one type for all, and turn 7 into "7" beside a text id.
        person = np.fromiter(person, object, len(person))
    values = np.ma.asarray(person)
    missing = np.zeros(values.shape, np.bool_) if values.dtype.names else np.ma.getmaskarray(values)
    return np.ma.getdata(values)[~missing], missing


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


def _wrapped(points: Any) -> Any:
    try:
        return nw.from_native(points, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise ValueError("points has two columns of one name: rename one of them") from None


def _as_frame(points: Any) -> nw.DataFrame[Any] | None:
    frame = _wrapped(points)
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
    if dtype.is_integer() and dtype not in _WIDE_INTEGERS:
        # Arrow's own cast raises at an integer that a float cannot hold exactly.
        if not series.null_count():
            return series.to_numpy()
        return np.ma.array(series.fill_null(0).to_numpy(), mask=series.is_null().to_numpy())
    if dtype.is_numeric() or dtype == nw.Boolean:
        return series.cast(nw.Float64).to_numpy()
    stored = getattr(series.to_native(), "dtype", None)
    if getattr(stored, "kind", None) == "c":
        raise TypeError(f"column {series.name!r} of points holds {stored}: convert it to reals")
    # Libraries infer these types from the cells, so each cell is judged alone instead.
    if dtype in (nw.Object, nw.Unknown) or stored == "O":
        return np.asarray(series.to_numpy(), dtype=object)
    raise TypeError(f"column {series.name!r} of points holds {dtype}: convert it to numbers")


def _as_array(points: Any, dimension: int) -> NDArray[Any]:
    wanted = f"points must have shape (n, {dimension}) to match bounds"
    try:
        array = points if isinstance(points, np.ma.MaskedArray) else np.asarray(points)
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if array.dtype.kind not in "biufO":
        if not isinstance(points, list | tuple):
            kind = array.dtype.type.__name__
            raise TypeError(f"points must hold real numbers, not {kind}: convert them first")
        # NumPy inferred that type from some of the cells, so each is judged alone instead.
        array = np.array(points, dtype=object)
    if array.ndim == 1 and (dimension == 1 or array.size == 0):
        return array.reshape(-1, dimension)
    if array.ndim != 2 or array.shape[1] != dimension:
        # The number of rows is confidential.
        shape = ", ".join(["n", *map(str, array.shape[1:])]) if array.ndim else ""
        raise ValueError(f"{wanted}, with one row a point, not ({shape})")
    return array
