"""A Dask array or data frame as partitions, each with the ids of its own rows."""

import re
from typing import Any

import dask.array
import numpy as np
from dask.base import is_dask_collection

from dpwidth.columns import read_ids

# Dask does not annotate these.
_rechunk: Any = dask.array.rechunk
_from_array: Any = dask.array.from_array

# The modules of the tasks whose rows come in another order each time they are run.
_SHUFFLING = re.compile(r"(dask\.dataframe|distributed\.shuffle)\b.*(shuffle|merge)")
_USE_A_FRAME = "pass a Dask data frame, and the name of its column of ids"


def partitions(collection: Any, person: Any) -> list[tuple[Any, Any]]:
    """Each partition of the points, with its ids, a column's name or None."""
    is_array = isinstance(collection, dask.array.Array)
    if is_array and collection.ndim not in (1, 2):
        raise ValueError(f"points must have shape (n, d), not {collection.ndim} axes")
    if is_array and collection.ndim == 2:
        collection = _rechunk(collection, {1: -1})
    if person is None or isinstance(person, str):
        return [(part, person) for part in np.ravel(collection.to_delayed())]
    # Dask computes a frame and its column apart, and may order their rows differently.
    if not is_array:
        raise TypeError("for a Dask data frame, person must be the name of one of its columns")
    return _paired(collection, person)


def _paired(array: Any, person: Any) -> list[tuple[Any, Any]]:
    if is_dask_collection(person) and not isinstance(person, dask.array.Array):
        raise TypeError(f"a Dask series may not be in the order of an array's rows: {_USE_A_FRAME}")
    if _is_shuffled(array) or _is_shuffled(person):
        raise ValueError(
            "after a merge, a sort or a shuffle, Dask may order the rows and their ids "
            f"differently: {_USE_A_FRAME}"
        )
    if np.isnan(array.shape[0]):
        raise ValueError(f"ids cannot be matched to chunks of unknown size: {_USE_A_FRAME}")
    if np.shape(person) != array.shape[:1]:
        raise ValueError("person must hold one id for each row of points")
    if not is_dask_collection(person):
        ids = read_ids(None, person, len(person))
        person = _from_array(np.ma.array(ids.keys, mask=ids.missing), asarray=False)
    # Left as they are, the two graphs compute whatever they have in common once.
    arrays = (array, person.rechunk(array.chunks[:1]))
    return list(zip(*(np.ravel(a.to_delayed(optimize_graph=False)) for a in arrays), strict=True))


def _is_shuffled(array: Any) -> bool:
    tasks = array.__dask_graph__().values() if is_dask_collection(array) else ()
    return any(_SHUFFLING.fullmatch(module) for module in set(map(_module, tasks)))


def _module(task: Any) -> str:
    """Where a task's function is from. A task is an object, or a tuple that starts with it."""
    function = task[0] if type(task) is tuple and task else getattr(task, "func", None)
    return str(getattr(function, "__module__", ""))
