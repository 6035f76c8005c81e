"""If the top of the first CSV file has True or False in a column, Dask casts all rows to those.

Any other cast of Dask's keeps the value, raises, or leaves a float that is refused.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import dask.base
from dask.delayed import Delayed
from dask.task_spec import Task

from dpwidth.readers.dask.partitions import steps

# Dask does not annotate these.
_compute: Any = dask.base.compute
_delayed: Any = Delayed


def refuse_lossy_cast(collection: Any, names: Sequence[Any]) -> None:
    """Raise if that changes a cell that the collection needs, for the columns `names` if any."""
    if names:
        collection = collection[[name for name in collection.columns.unique() if name in names]]
    if hasattr(collection, "optimize"):
        collection = collection.optimize()
    checks = []
    for step in steps(dict(collection.__dask_graph__())):
        if isinstance(step, Task) and (suspects := _taken_for_truth(step)):
            key = f"check-{dask.base.tokenize(step.key)}"
            task = Task(key, partial(_changed, step.func, suspects), *step.args)
            checks.append(_delayed(key, {key: task}))
    for name in (name for changed in _compute(*checks) for name in changed):
        raise ValueError(
            f"Dask takes {name!r} for True and False from the first rows, and would cast other "
            f"values to those: give read_csv its type, as in dtype={{{name!r}: 'boolean'}}, or "
            "str if it holds numbers or ids"
        )


def _taken_for_truth(step: Any) -> dict[Any, str]:
    """Those columns, with their types. Dask has no public way to ask how a frame is read."""
    if not isinstance(step.func, partial) or getattr(step.func.func, "__name__", "") != "_read_csv":
        return {}
    types, stated = step.func.keywords["dtypes"], step.func.keywords["kwargs"].get("dtype") or {}
    used = step.kwargs.get("columns") or types
    inferred = [name for name in used if isinstance(stated, Mapping) and name not in stated]
    return {name: kind for name in inferred if (kind := str(types.get(name))).startswith("bool")}


def _changed(read: Any, types: dict[Any, str], block: Any, part: Any) -> list[Any]:
    stored = read(block, part, columns=None, dtypes=None)
    # NumPy's type is the only one that cannot keep a missing value.
    cast = {
        n: stored[n] if types[n] == "bool" else stored[n].dropna() for n in types if n in stored
    }
    return [name for name, cells in cast.items() if not cells.astype(object).isin([0, 1]).all()]
