"""A Dask array or data frame as partitions, each with the ids of its own rows."""

import re
from collections.abc import Sequence
from typing import Any

import dask.array
import numpy as np
from dask.base import is_dask_collection

from dpwidth.points.batches import Dates, Ids, Numbers
from dpwidth.readers.frames import read_ids

# Dask does not annotate these.
_rechunk: Any = dask.array.rechunk
_from_array: Any = dask.array.from_array

_FRAME_TO_ARRAY = re.compile(r"(^|-)(values|to_records)-")
_USE_A_FRAME = "pass a Dask data frame, and the name of its column of ids"


def partitions(collection: Any, keyed: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Each partition of the points, with its ids or a column's name for each of `keyed`."""
    is_array = isinstance(collection, dask.array.Array)
    if is_array and collection.ndim not in (1, 2):
        raise ValueError(f"points must have shape (n, d), not {collection.ndim} axes")
    from_frame = is_array and _is_from_a_frame(collection)
    if is_array and collection.ndim == 2:
        collection = _rechunk(collection, {1: -1})
    apart = {}
    for argument, ids in keyed.items():
        if isinstance(ids, str):
            continue
        if not is_array:
            # Dask computes a frame and its column apart, and may order their rows differently.
            raise TypeError(
                f"for a Dask data frame, {argument} must be the name of one of its columns"
            )
        paired = _paired(collection, ids, argument, from_frame)
        apart[argument] = np.ravel(paired.to_delayed(optimize_graph=False))
    # Left as they are, the graphs compute whatever they have in common once.
    parts = np.ravel(collection.to_delayed(optimize_graph=not apart))
    return [
        (part, *(apart[name][i] if name in apart else ids for name, ids in keyed.items()))
        for i, part in enumerate(parts)
    ]


def _paired(array: Any, person: Any, argument: str, from_frame: bool) -> Any:
    """The ids as a Dask array, in the chunks of the rows of `array`."""
    if is_dask_collection(person) and not isinstance(person, dask.array.Array):
        raise TypeError(f"a Dask series may not be in the order of an array's rows: {_USE_A_FRAME}")
    # Each array made from a frame has its own copy of the frame's steps, shuffles included.
    if from_frame or (is_dask_collection(person) and _is_from_a_frame(person)):
        raise ValueError(
            "an array that is made from a Dask data frame may order its rows differently from "
            f"their ids: {_USE_A_FRAME}"
        )
    # NumPy would take a list of tuples for a matrix.
    shape = (len(person),) if isinstance(person, Sequence) else np.shape(person)
    if np.isnan([array.shape[0], *shape]).any():
        raise ValueError(f"ids cannot be matched to chunks of unknown size: {_USE_A_FRAME}")
    if shape != array.shape[:1]:
        raise ValueError(f"{argument} must hold one id for each row of points")
    if not is_dask_collection(person):
        cells = _as_array(person, read_ids(None, person, len(person), argument=argument))
        person = _from_array(cells, array.chunks[:1], asarray=False, name=False)
    return person.rechunk(array.chunks[:1])


def _as_array(column: Any, found: Ids | Dates | Numbers) -> Any:
    """An array that is read as `column` was."""
    if isinstance(found, Numbers):
        return found.values.astype(found.floats)
    if isinstance(found, Ids):
        return np.ma.array(found.keys, mask=found.missing)
    if found.has_instants:
        return np.fromiter(getattr(column, "to_pylist", lambda: column)(), object, len(column))
    return np.array(found.texts, object)[found.codes]


def _is_from_a_frame(array: Any) -> bool:
    """An array is named for its last step, even once it is persisted."""
    return bool(_FRAME_TO_ARRAY.search(array.name))
