"""Pairing rows by their labels: the index of a pandas or an xarray object."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from dpwidth.points.batches import Dates, Ids, Numbers
from dpwidth.readers.libraries import is_from
from dpwidth.terms.fields import Field

Read = TypeVar("Read", Ids, Dates, Numbers)


def in_order_of(columns: Iterable[Any], person: Any, ids: Read, argument: str = "person") -> Read:
    """The `ids` that were read from `person`, in the order of the rows of the points' `columns`."""
    theirs = _labels(person)
    ours = None if theirs is None else next(_all_labels(columns), None)
    if ours is None or theirs is None or ours.equals(theirs):
        return ids
    # Labels 0, 1, 2, ... may be a mere count, as in a new series or after reset_index.
    if theirs.is_unique and not (_is_count(ours) or _is_count(theirs)):
        rows = theirs.get_indexer(ours) if ours.nlevels == theirs.nlevels else np.array([-1])
        if (rows >= 0).all():
            return ids.rows(rows)
    raise ValueError(
        f"{argument} and points have different indexes, so ids could go to the wrong rows: pass "
        f"{argument}.loc[points.index], with the frame that the rows are from, to pair them by "
        f"label, or {argument}.to_numpy() to pair them by position"
    )


def by_district(numbers: Any, index: Sequence[Any] | None, fields: Mapping[str, Field]) -> Any:
    """`numbers` in the order of districts with these fields, and this index if from a frame."""
    if (theirs := _labels(numbers)) is None:
        return numbers
    import pandas

    if is_field := all(name in fields for name in theirs.names):
        keys = [fields[name].values for name in theirs.names]
        index = keys[0] if len(keys) == 1 else list(zip(*keys, strict=True))
    if index is None:
        if _is_count(theirs) and theirs.name is None:
            return numbers
    elif (ours := pandas.Index(index)).equals(theirs):
        return numbers
    elif theirs.is_unique and (is_field or not (_is_count(ours) or _is_count(theirs))):
        rows = theirs.get_indexer(ours) if ours.nlevels == theirs.nlevels else np.array([-1])
        if (rows >= 0).all():
            return np.asarray(numbers)[rows]
    raise ValueError(
        "its index does not name each district once, so numbers could go to the wrong ones: index "
        "it as the districts' frame is, or by one of their fields and with that field's name, or "
        "pass population.to_numpy() to pair them by position"
    )


def refuse_unlike_labels(columns: Iterable[Any]) -> None:
    """Raise unless the columns that have labels all have the same ones, in the same order."""
    labels = list(_all_labels(columns))
    if not all(other.equals(labels[0]) for other in labels[1:]):
        raise ValueError("the columns of points have different indexes: put them in one data frame")


def _all_labels(columns: Iterable[Any]) -> Iterator[Any]:
    return (found for found in map(_labels, columns) if found is not None)


def _labels(rows: Any) -> Any:
    if is_from(rows, "pandas", "DataFrame", "Series"):
        return rows.index
    if is_from(rows, "xarray", "DataArray"):
        return rows.indexes.get(rows.dims[0]) if rows.ndim else None
    return None


def labels_of_rows(rows: Any, person: Any) -> Any:
    """An empty frame with the labels of a list of rows from `iterrows`, or else `rows`."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(rows, list | tuple) or (theirs := _labels(person)) is None:
        return rows
    names = [row.name if isinstance(row, pandas.Series) else None for row in rows]
    if all(name is None for name in names):
        return rows
    ours = pandas.Index(names)
    # A mere count that lacks some of these labels can only be meant by position, as a list is.
    return (
        rows if _is_count(theirs) and not ours.isin(theirs).all() else pandas.DataFrame(index=ours)
    )


def are_alike_series(rows: Sequence[Any]) -> bool:
    """Whether all are pandas rows with the same names in the same order."""
    return all(is_from(r, "pandas", "Series") and r.index.equals(rows[0].index) for r in rows)


def _is_count(labels: Any) -> bool:
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))
