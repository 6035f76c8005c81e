"""The way in for whatever a Python program passes as `points`."""

from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake, take_in_whole
from dpwidth.readers.frames import bounded_columns, read_ids
from dpwidth.readers.named import collected, is_lazy
from dpwidth.terms.bounds import Domain


def take_in(points: Any, domain: Domain, person: Any = None) -> Intake:
    """Round an array or a data frame, in memory or on Dask, to the domain's grid."""
    if _is_dask(points):
        from dpwidth.readers.dask.collections import take_in_collection

        return take_in_collection(points, domain, person)
    name = person if isinstance(person, str) else None
    if (
        person is not None
        and name is None
        and (_is_dask(person) or is_lazy(person) or is_lazy(points))
    ):
        raise TypeError(
            "a lazy table or column may order its rows differently each time it is computed: "
            "keep the ids in the table, and give person as the name of their column"
        )
    points = collected(points)
    columns = bounded_columns(points, domain, name)
    ids = None if person is None else read_ids(points, person, len(columns[0]), domain.columns)
    return take_in_whole(Batch(columns, ids), domain)


def _is_dask(value: Any) -> bool:
    return hasattr(value, "to_delayed") and hasattr(value, "__dask_graph__")
