"""The ids in a list, an array or a series of any library.

Nulls are set aside before a column is converted: with one among them, libraries turn integers to
floats. Nothing here decides who is who; that is `ids`.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Ids
from dpwidth.readers.id_keys import (
    filled_in,
    of_integers,
    of_texts,
    one_by_one,
    refuse_sparse_field,
)
from dpwidth.readers.id_numbers import exact_below
from dpwidth.readers.libraries import is_from

ONE_ID_A_ROW = "{} must hold one id for each row of points, in one dimension"


def read(column: Any, argument: str = "person") -> Ids:
    """The ids of a column, in its order."""
    if is_from(column, "pandas", "Series", "Index", "api.extensions.ExtensionArray"):
        return _of_pandas(column)
    if is_from(column, "polars", "Series"):
        return _of_polars(column)
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        return _of_arrow(column)
    if is_from(column, "narwhals", "Series"):
        return read(column.to_native())
    if isinstance(column, Sequence):
        # Left to itself NumPy would pick one type for all, and round 2⁶⁰ beside a NaN.
        return _of_array(np.fromiter(column, object, len(column)))
    values = np.ma.asarray(column)
    if values.ndim != 1 or hasattr(column, "columns"):
        raise ValueError(ONE_ID_A_ROW.format(argument))
    if values.dtype.names:
        return _of_records(values)
    absent = np.ma.getmaskarray(values)
    return _around(absent, _of_array(values.data[~absent] if absent.any() else values.data))


def narrowest_floats(types: str) -> Any:
    """The narrowest type of float that the description of a nested type mentions."""
    if re.search(r"halffloat|Float16", types):
        return np.float16
    return np.float32 if re.search(r": float\b|Float32|\bFLOAT\b", types) else np.float64


def _around(absent: NDArray[np.bool_], present: Ids) -> Ids:
    if not absent.any():
        return present
    nobody = Ids(np.zeros(len(absent), np.int64), np.ones(len(absent), np.bool_))
    return filled_in(nobody, ~absent, present)


def _of_array(values: NDArray[Any]) -> Ids:
    if values.dtype.kind in "biu":
        return of_integers(values)
    if values.dtype.kind == "f":
        return _of_floats(values)
    if values.dtype.kind in "mM":
        return _of_distinct(values)
    return refuse_sparse_field(values, _of_objects(values.astype(object, copy=False)))


def _of_floats(values: NDArray[Any]) -> Ids:
    with np.errstate(invalid="ignore"):
        whole = (abs(values) < min(exact_below(values.dtype), 2**53)) & (values == np.trunc(values))
    found = of_integers(np.where(whole, values, 0))
    return filled_in(found, ~whole, _of_distinct(values[~whole]))


def _of_distinct(values: NDArray[Any]) -> Ids:
    distinct, inverse = np.unique(values, return_inverse=True)
    return _taken(one_by_one(distinct), inverse)


def _taken(found: Ids, rows: NDArray[Any]) -> Ids:
    return Ids(found.keys[rows], found.missing[rows])


def _of_objects(cells: NDArray[Any]) -> Ids:
    if {*map(type, cells)} == {str} and "".join(cells.tolist()).isascii():
        return of_texts({"cell": np.ascontiguousarray(cells)})
    kinds = np.frombuffer(bytes(map(_kind, cells)), np.uint8)
    found = Ids(np.zeros(len(cells), np.int64), np.ones(len(cells), np.bool_))
    for kind, reader in enumerate(_READERS):
        if (rows := kinds == kind).any():
            filled_in(found, rows, reader(cells if rows.all() else cells[rows]))
    return found


def _kind(cell: Any) -> int:
    """Which of `_READERS` is the quickest for this cell. They all give the same key."""
    kind = type(cell)
    if kind is str:
        return 1 if cell.isascii() else 0
    if kind is int:
        return 2 if cell.bit_length() < 64 else 0
    return 2 if kind is np.int64 else 3 if kind is float else 0


_READERS: tuple[Any, ...] = (
    one_by_one,
    lambda cells: of_texts({"cell": np.ascontiguousarray(cells)}),
    of_integers,
    lambda cells: _of_floats(cells.astype(np.float64)),
)


def _of_records(records: Any) -> Ids:
    fields = [records[name] for name in sorted(records.dtype.names)]
    return one_by_one(zip(*map(_cells, fields), strict=True))


def _cells(values: Any) -> list[Any]:
    """Python's own integers and text, which are quicker. Floats and times keep their precision."""
    return values.tolist() if values.dtype.kind in "biuSU" else list(values)


def _of_pandas(column: Any) -> Ids:
    if is_from(column, "pandas", "MultiIndex"):
        levels = ([*_cells(np.asarray(level)), None] for level in column.levels)
        parts = (map(level.__getitem__, c) for level, c in zip(levels, column.codes, strict=True))
        return one_by_one(zip(*parts, strict=True))
    if isinstance(column.dtype, np.dtype):
        return _of_array(np.asarray(column))
    array = getattr(column, "array", column)
    if is_from(array, "pandas", "arrays.ArrowExtensionArray"):
        return _of_arrow(array.__arrow_array__())
    absent = np.asarray(array.isna())
    array = array[~absent]
    if is_from(array, "pandas", "Categorical"):
        array = array.remove_unused_categories()
        return _around(absent, _taken(_of_pandas(array.categories), array.codes))
    return _around(absent, _of_array(np.asarray(array)))


def _of_polars(column: Any) -> Ids:
    import polars as pl

    dtype = column.dtype
    if dtype in (pl.String, pl.Categorical, pl.Enum) or str(dtype).endswith("Int128"):
        return of_texts(Stream(column.cast(pl.String).to_frame("cell")))
    if dtype.is_integer() or dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return _around(column.is_null().to_numpy(), _of_array(column.drop_nulls().to_numpy()))
    return _of_nested(column.to_list(), dtype)


def _of_arrow(column: Any) -> Ids:
    import pyarrow as pa

    kind = column.type
    if isinstance(column, pa.ChunkedArray) and pa.types.is_dictionary(kind):
        empty = of_integers(np.empty(0))
        return Ids(*map(np.concatenate, zip(empty, *map(_of_arrow, column.chunks), strict=True)))
    if pa.types.is_dictionary(kind):
        absent = column.indices.is_null().to_numpy(zero_copy_only=False)
        return _around(
            absent, _taken(read(column.dictionary), np.asarray(column.indices.drop_null()))
        )
    if str(kind) in ("string", "large_string", "string_view"):
        return of_texts(Stream(pa.table({"cell": column})))
    if pa.types.is_primitive(kind) and not re.match(r"null|time\d|month", str(kind)):
        absent = column.is_null().to_numpy(zero_copy_only=False)
        return _around(absent, _of_array(column.drop_null().to_numpy(zero_copy_only=False)))
    return _of_nested(column.to_pylist(), kind)


def _of_nested(cells: list[Any], kind: Any) -> Ids:
    return refuse_sparse_field(cells, one_by_one(cells, narrowest_floats(str(kind))))


class Stream:
    """A table as Arrow's C stream alone, which DuckDB reads without pyarrow."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._table.__arrow_c_stream__(requested_schema)
