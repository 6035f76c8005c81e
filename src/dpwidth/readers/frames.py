"""Arrays and tables in memory as plain columns and ids.

Coordinates are numbers and ids have one type, or else they are refused. Columns that have names
are matched by them, and rows that have labels by those.
"""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, Dates, as_floats
from dpwidth.readers import cutting, id_columns
from dpwidth.readers.dates.columns import dates_in
from dpwidth.readers.geometries import frame_lonlat, is_geoframe, takes_geometry
from dpwidth.readers.id_keys import as_labels
from dpwidth.readers.id_types import IdType, read_people
from dpwidth.readers.labels import (
    are_alike_series,
    in_order_of,
    labels_of_rows,
    refuse_unlike_labels,
)
from dpwidth.readers.libraries import is_from
from dpwidth.readers.named import NamedColumns, as_records, as_table, collected, hides_names
from dpwidth.readers.roles import AsDates, AsNumbers
from dpwidth.readers.values import numbers_in
from dpwidth.terms.arrays import Column
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.names import names_geometry

#: What to add where `by` may have been meant as a list of columns.
SEVERAL = "; if by lists columns, give groups as a dict from each to its names"
_NAME_THEM = "give bounds as a dict from column name to (low, high) to pick the columns"


def read_batch(
    points: Any, domain: Domain, keyed: dict[str, Any], types: set[IdType] | None = None
) -> Batch:
    """All the rows. `keyed` has the argument "person", if given, and then one for each label.

    `types` gains those of the ids, for a caller that has more rows elsewhere.
    """
    others = [ids for ids in keyed.values() if isinstance(ids, str)]
    columns = bounded_columns(points, domain, others)
    found = {
        argument: read_ids(points, ids, len(columns[0]), domain.columns, argument, others, types)
        for argument, ids in keyed.items()
    }
    return Batch(columns, found.pop("person", None), tuple(found.values()))


def bounded_columns(points: Any, domain: Domain, others: Sequence[str] = ()) -> list[NDArray[Any]]:
    """The columns of the user's points that the bounds are for, in the bounds' own units."""
    if is_geoframe(points):
        if takes_geometry(points, domain):
            return frame_lonlat(points, domain.crs)
        picked = domain.columns and {*domain.columns} <= {*getattr(points, "columns", ())}
        if names_geometry(domain.columns) and not picked:
            raise ValueError(
                "points holds geometries: pass lonlat=True with bounds in degrees, or crs with "
                "bounds in that system, or give bounds as a dict to pick columns of numbers"
            )
    return raw_columns(points, domain.columns, domain.dimension, others)


def coordinates(points: Any, domain: Domain) -> list[Column]:
    """The user's points as float64 columns, in the coordinates of `domain.box`."""
    return domain.projected([as_floats(column) for column in bounded_columns(points, domain)])


def read_columns(points: Any, names: Sequence[str] | None, dimension: int) -> list[Column]:
    """The chosen columns as float64."""
    return [as_floats(column) for column in raw_columns(points, names, dimension)]


def raw_columns(
    points: Any, names: Sequence[str] | None, dimension: int, others: Sequence[str] = ()
) -> list[NDArray[Any]]:
    """The chosen columns in their own dtypes, as views where possible.

    A table gives the columns in `names`, or else all but `others`. An array gives all it has.
    """
    if isinstance(points, str | os.PathLike):
        raise TypeError("only a call that releases reads a file by its path: load the table first")
    points = collected(points)
    table = _table(points, names, bool(others))
    if table is None:
        if names is not None and hides_names(points):
            raise TypeError(
                f"the columns of a {type(points).__name__} cannot be matched by name: pass a "
                "pandas, Polars or Arrow table, or a dict of columns"
            )
        return [numbers_in(column, "points") for column in _as_array(points, dimension).T]
    names = names or _all_but(others, table, points, dimension)
    stored = [table.get(name, "bounds") for name in names]
    refuse_unlike_labels(stored)
    columns = [numbers_in(c, f"column {n!r} of points") for n, c in zip(names, stored, strict=True)]
    if len(set(map(len, columns))) > 1:
        raise ValueError("the columns of points differ in length: give each one value a row")
    return columns


def read_ids(
    points: Any,
    person: Any,
    rows: int,
    names: Sequence[str] | None = None,
    argument: str = "person",
    others: Sequence[str] = (),
    types: set[IdType] | None = None,
) -> Any:
    """An argument such as `person`: a column's name or one id a row. `names` are the bounds'.

    It gives `Ids`, unless the role of `argument` asks for `Dates` or `Numbers`.
    """
    table = _table(points, names, by_name=True) if isinstance(person, str) else as_table(points)
    if isinstance(person, str):
        if table is None:
            raise TypeError(f"{argument} names a column, but points is not a table: pass the ids")
        person = table.get(person, argument)
    columns = _labelled(points, table, names, others, person)
    ids: Any
    if isinstance(argument, AsDates):
        ids = dates_in(person, argument)
    elif isinstance(argument, AsNumbers):
        ids = cutting.in_frame(person, f"the column to cut in {argument}")
    elif argument != "person":
        with as_labels():
            ids = id_columns.read(person, argument)
    else:
        ids, found = read_people(person, is_whole=types is None)
        if types is not None:
            types.update(found)
    ids = in_order_of(columns, person, ids, argument)
    if len(ids.codes if isinstance(ids, Dates) else ids[0]) != rows:
        may_be_columns = argument == "by" and isinstance(person, list | tuple)
        raise ValueError(id_columns.ONE_ID_A_ROW.format(argument) + SEVERAL * may_be_columns)
    return ids


def _labelled(
    points: Any,
    table: NamedColumns | None,
    names: Sequence[str] | None,
    others: Sequence[str],
    person: Any,
) -> Iterator[Any]:
    """What bears the labels of the rows: a frame, or else the columns that the bounds are for."""
    if table is None or not table.ordered or is_from(points, "pandas", "DataFrame", "Series"):
        yield labels_of_rows(points, person)
    elif not hasattr(points, "columns"):
        yield from (table.get(name, "bounds") for name in names or _rest(others, table, points))


def _table(points: Any, names: Sequence[str] | None, by_name: bool) -> NamedColumns | None:
    if (table := as_table(points)) is not None:
        return table
    if names is not None and isinstance(points, list) and not points:
        return NamedColumns([], lambda _: [], ordered=False)
    # With no names to match, a named tuple is a tuple. A dict has no order to go by.
    if names is None and not by_name and isinstance(points, list | tuple):
        has_dicts = any(hasattr(kind, "get") for kind in set(map(type, points)))
        if not has_dicts or are_alike_series(points):
            return None
    return as_records(points, names)


def _all_but(others: Sequence[str], table: NamedColumns, points: Any, dimension: int) -> list[Any]:
    if not table.ordered:
        raise ValueError(f"each row of points names its own values: {_NAME_THEM}")
    names = _rest(others, table, points)
    if len(names) != dimension:
        raise ValueError(
            f"points has {len(names)} columns but bounds has {dimension}: {_NAME_THEM}"
        )
    return names


def _rest(others: Sequence[str], table: NamedColumns, points: Any) -> list[Any]:
    every = points.data_vars if is_from(points, "xarray", "Dataset") else table.names
    return [name for name in every if name not in others]


def _as_array(points: Any, dimension: int) -> NDArray[Any]:
    wanted = f"points must have shape (n, {dimension}) to match bounds"
    try:
        array = points if isinstance(points, np.ma.MaskedArray) else np.asarray(points)
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if array.dtype.kind not in "biufO" and isinstance(points, list | tuple):
        # NumPy inferred that type from some of the cells, so each is judged alone instead.
        array = np.array(points, dtype=object)
    if array.ndim == 1 and (dimension == 1 or array.size == 0):
        return array.reshape(-1, dimension)
    if array.ndim != 2 or array.shape[1] != dimension:
        # The number of rows is confidential.
        shape = ", ".join(["n", *map(str, array.shape[1:])]) if array.ndim else ""
        raise ValueError(f"{wanted}, with one row a point, not ({shape})")
    return array
