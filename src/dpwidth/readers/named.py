"""Whatever has names for its columns, as one kind of table. None is ever read as a bare array."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from dpwidth.readers.libraries import is_from


class NamedColumns(NamedTuple):
    """The names of the columns, and each column by its name, as its library holds it."""

    names: Sequence[Any]
    column: Callable[[Any], Any]
    #: False if the order of `names` comes from the rows, so that it may decide nothing.
    ordered: bool = True

    def get(self, name: str, argument: str) -> Any:
        """The column that `argument` names."""
        if name not in self.names and (self.names or self.ordered):
            known = ", ".join(map(repr, self.names))
            raise ValueError(f"{argument} names the column {name!r}, but points has only {known}")
        return self.column(name)


def is_lazy(points: Any) -> bool:
    """Whether `points` is a query that is yet to be run, such as a Polars LazyFrame."""
    return isinstance(_wrapped(points), nw.LazyFrame) or (
        is_from(points, "xarray", "Dataset", "DataArray") and bool(points.chunks)
    )


def collected(points: Any) -> Any:
    """A lazy table or a stream as one in memory, and anything else as it is.

    Call it before reading both columns and ids: two runs of a query may order rows differently.
    """
    if is_from(points, "xarray", "Dataset", "DataArray"):
        return points.compute()
    if is_from(points, "pyarrow", "Array", "ChunkedArray") and str(points.type).startswith(
        "struct"
    ):
        import pyarrow

        return pyarrow.table(points.flatten(), names=[field.name for field in points.type])
    frame = _wrapped(points)
    if isinstance(frame, nw.LazyFrame):
        return frame.collect().to_native()
    if isinstance(frame, nw.Series):
        is_struct = is_from(points, "polars", "Series") and frame.dtype == nw.Struct
        return points.struct.unnest() if is_struct else points
    is_stream = hasattr(points, "__arrow_c_stream__") and not isinstance(frame, nw.DataFrame)
    if is_stream and not is_from(points, "pyarrow", "Array"):
        import pyarrow

        return pyarrow.table(points)
    return points


def as_table(points: Any) -> NamedColumns | None:
    """`points`, which has been `collected`, by its names. None if it has none."""
    frame = _wrapped(points)
    if isinstance(frame, nw.DataFrame):
        return NamedColumns(frame.columns, lambda name: frame.get_column(name).to_native())
    if is_from(points, "xarray", "Dataset", "DataArray"):
        return _of_xarray(points)
    if isinstance(frame, nw.Series):
        is_named = isinstance(frame.name, str) and frame.name
        return NamedColumns([frame.name], lambda _: points) if is_named else None
    if isinstance(points, Mapping):
        return NamedColumns(list(points), points.__getitem__)
    if fields := getattr(getattr(points, "dtype", None), "names", None):
        return NamedColumns(fields, points.__getitem__)
    if isinstance(points, tuple) and hasattr(points, "_fields"):
        return NamedColumns(points._fields, lambda name: getattr(points, name))
    return None


def as_records(points: Any, names: Sequence[str] | None) -> NamedColumns | None:
    """A list of rows that have names, such as dicts. A row without any has the order of `names`."""
    if not isinstance(points, list | tuple) or all(map(_is_bare, set(map(type, points)))):
        return None
    rows = [_fields(row) for row in points]
    if all(fields is None for fields in rows):
        return None
    seen = list({name: None for fields in rows for name in fields or ()})
    for place, row in enumerate(points):
        if rows[place] is None:
            fits = isinstance(row, list | tuple | np.ndarray) and len(row) == len(names or ())
            rows[place] = dict(zip(names or (), row, strict=True)) if fits else {}
    return NamedColumns(
        seen, lambda name: [(fields or {}).get(name) for fields in rows], ordered=False
    )


def hides_names(points: Any) -> bool:
    """Whether `points` shows signs of named columns, though it is no table that is known here."""
    return any(hasattr(points, sign) for sign in ("columns", "column_names", "colnames", "schema"))


def _is_bare(kind: type) -> bool:
    return not (hasattr(kind, "keys") or hasattr(kind, "_fields") or issubclass(kind, np.void))


def _fields(row: Any) -> Mapping[Any, Any] | None:
    if hasattr(row, "_fields"):
        return dict(zip(row._fields, row, strict=True))
    if isinstance(row, np.void):
        return {name: row[name] for name in row.dtype.names or ()}
    return dict(row) if hasattr(row, "keys") else None


def _of_xarray(points: Any) -> NamedColumns | None:
    if is_from(points, "xarray", "Dataset"):
        return _of_dataset(points, list(points.data_vars))
    if points.ndim == 1 and isinstance(points.name, str):
        return NamedColumns([points.name], lambda _: points)
    if points.ndim != 2:
        return None
    for dimension in reversed(points.dims):
        labels = list(points.indexes.get(dimension, ()))
        if labels and isinstance(labels[0], str):
            return _of_matrix(points, dimension, labels)
    return None


def _of_matrix(matrix: Any, dimension: Any, labels: list[Any]) -> NamedColumns:
    if len(set(labels)) < len(labels):
        raise ValueError(_TWICE)
    return NamedColumns(labels, lambda name: matrix.isel({dimension: labels.index(name)}))


def _of_dataset(dataset: Any, variables: list[Any]) -> NamedColumns:
    """Coordinates may be named too. All that is asked for must run along one dimension."""
    dimensions = set()

    def column(name: Any) -> Any:
        dimensions.add(dataset[name].dims)
        if len(dimensions) > 1 or dataset[name].ndim != 1:
            raise ValueError(
                "the variables of points must run along one dimension, the same for all: stack "
                "the others, or pass points.to_dataframe()"
            )
        return dataset[name]

    return NamedColumns([*variables, *dataset.coords], column)


_TWICE = "points has two columns of one name: rename one of them"


def _wrapped(points: Any) -> Any:
    try:
        return nw.from_native(points, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError:
        raise ValueError(_TWICE) from None
