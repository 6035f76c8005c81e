"""The names that a Python container has besides those of the bounds. No value is computed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw

from dpwidth.readers.geometries import is_geoframe, takes_geometry
from dpwidth.readers.libraries import is_from
from dpwidth.readers.named import NamedColumns, as_records, as_table, is_lazy
from dpwidth.readers.unit import ROW, unstated_unit
from dpwidth.terms.bounds import Domain

# What pandas and xarray call an index that has no name, when they convert it.
_UNNAMED = ("index", "dim_0")


def stated_person(points: Any, domain: Domain, person: Any, by: Sequence[str] = ()) -> Any:
    """The ids or the name of their column, or None if each row is a person.

    Raises:
        ValueError: `person` is None, but `points` has more than the columns of the bounds.
    """
    if person is None:
        _refuse_others(points, domain, by)
    elif isinstance(person, str) and person == ROW and not _has_column_row(points, domain):
        return None
    return person


def _refuse_others(points: Any, domain: Domain, by: Sequence[str]) -> None:
    table = _names(points, domain.columns)
    names = [] if table is None else list(table.names)
    if is_from(points, "xarray", "Dataset"):
        names = list(points.data_vars)
    wanted: Sequence[str]
    shapes = is_geoframe(points) or is_from(points, "dask_geopandas", "GeoDataFrame", "GeoSeries")
    if shapes and takes_geometry(points, domain):
        geometry = getattr(getattr(points, "geometry", None), "name", None)
        wanted, released = (), [geometry, *(domain.columns or ())]
    elif domain.columns is not None:
        wanted, released = domain.columns, list(domain.columns)
    else:
        # Bounds without names take every column but `by`, or else are refused when it is read.
        wanted, released = (), [name for name in names if name not in by]
    columns = [name for name in names if name not in released]
    levels = [name for name in _levels(points, table) if name not in (*released, *columns)]
    if not columns and not levels:
        return
    if table is not None and table.names:
        # A misspelt bound leaves its column over, and is the fault to name.
        for name in wanted:
            _of_names(table.names).get(name, "bounds")
    error = unstated_unit([*columns, *dict.fromkeys(levels)], command=False)
    if levels and not is_from(points, "xarray", "Dataset", "DataArray"):
        raise ValueError(f"{error}; an index counts, and reset_index() makes it a column")
    raise error


def _has_column_row(points: Any, domain: Domain) -> bool:
    table = _names(points, domain.columns or ())
    if table is None or ROW not in table.names:
        return False
    if not table.ordered and any(cell is None for cell in table.column(ROW)):
        # One row would decide whether all the others have an id.
        raise ValueError(
            f"only some rows of points have a value named {ROW!r}, so person={ROW!r} could mean "
            "either: rename it, or give it to every row"
        )
    return True


def _names(points: Any, bounded: Sequence[str] | None) -> NamedColumns | None:
    """The table that `points` is, of which only the names are used if it is lazy."""
    if is_from(points, "xarray", "Dataset", "DataArray"):
        return as_table(points)
    if is_from(points, "dask.dataframe", "DataFrame"):
        return _of_names(list(points.columns))
    if is_from(points, "dask.dataframe", "Series"):
        return _of_names([points.name]) if isinstance(points.name, str) else None
    if is_lazy(points):
        return _of_names(nw.from_native(points).collect_schema().names())
    if (table := as_table(points)) is not None:
        return table
    # With no names to match, a named tuple is a tuple.
    return None if bounded is None else as_records(points, bounded)


def _of_names(names: Sequence[Any]) -> NamedColumns:
    return NamedColumns(names, lambda _: None)


def _levels(points: Any, table: NamedColumns | None) -> Iterator[Any]:
    """The names of what labels the rows. An index of one level and no name is taken for a count."""
    if is_from(points, "xarray", "Dataset", "DataArray"):
        yield from _coordinates(points, table)
    elif isinstance(points, Mapping):
        for column in points.values():
            yield from _levels(column, None)
    elif is_from(points, "pandas", "DataFrame", "Series"):
        names = points.index.names
        if len(names) > 1 or names[0] is not None:
            yield from (f"level_{i}" if name is None else name for i, name in enumerate(names))
    elif is_from(points, "dask.dataframe", "DataFrame", "Series") and points.index.name is not None:
        yield points.index.name


def _coordinates(points: Any, table: NamedColumns | None) -> Iterator[Any]:
    """Those of an xarray object that run along its rows."""
    across = set()
    if is_from(points, "xarray", "DataArray") and points.ndim == 2:
        first, last = points.dims
        labels = [] if table is None else list(table.names)
        is_first = labels and list(points.indexes.get(last, ())) != labels
        across = {first if is_first else last}
    for name, coordinate in points.coords.items():
        if {*coordinate.dims} - across and not (name in _UNNAMED and name in points.dims):
            yield name
