"""Pairing rows by their labels: the index of a pandas or an xarray object."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from dpwidth.points.batches import Ids
from dpwidth.readers.libraries import is_from


def in_order_of(points: Any, person: Any, ids: Ids, argument: str = "person") -> Ids:
    """The `ids` that were read from `person`, in the order of the rows of `points`."""
    theirs = _labels(person)
    ours = None if theirs is None else _labels(points, getattr(person, "dims", None))
    if ours is None or theirs is None or ours.equals(theirs):
        return ids
    # Labels 0, 1, 2, ... may be a mere count, as in a new series or after reset_index.
    if theirs.is_unique and not (_is_count(ours) or _is_count(theirs)):
        rows = theirs.get_indexer(ours) if ours.nlevels == theirs.nlevels else np.array([-1])
        if (rows >= 0).all():
            return Ids(ids.keys[rows], ids.missing[rows])
    raise ValueError(
        f"{argument} and points have different indexes, so ids could go to the wrong rows: pass "
        f"{argument}.loc[points.index] to pair them by label, or {argument}.to_numpy() to pair "
        "them by position"
    )


def refuse_unlike_labels(columns: Iterable[Any]) -> None:
    """Raise unless the columns that have labels all have the same ones, in the same order."""
    labels = [found for found in map(_labels, columns) if found is not None]
    if not all(other.equals(labels[0]) for other in labels[1:]):
        raise ValueError("the columns of points have different indexes: put them in one data frame")


def _labels(rows: Any, dimensions: Any = None) -> Any:
    if is_from(rows, "pandas", "DataFrame", "Series"):
        return rows.index
    if is_from(rows, "xarray", "DataArray"):
        return rows.indexes.get(rows.dims[0]) if rows.ndim else None
    if is_from(rows, "xarray", "Dataset"):
        dimensions = dimensions or list(rows.sizes)
        return rows.indexes.get(dimensions[0]) if len(dimensions) == 1 else None
    if isinstance(rows, Mapping):
        return next((found for found in map(_labels, rows.values()) if found is not None), None)
    return None


def _is_count(labels: Any) -> bool:
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))
