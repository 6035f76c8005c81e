"""The way in for whatever a Python program passes as `points`."""

from dataclasses import replace
from typing import Any

from dpwidth.points.intake import Intake, take_in_whole
from dpwidth.readers.frames import read_batch
from dpwidth.readers.groups import Grouped, Listing
from dpwidth.readers.named import collected, is_lazy
from dpwidth.terms.bounds import Domain


def take_in(points: Any, domain: Domain, person: Any = None) -> Intake:
    """Round an array or a data frame, in memory or on Dask, to the domain's grid."""
    keyed = {} if person is None else {"person": person}
    if not isinstance(points, Grouped):
        return _take_in(points, domain, keyed, None)
    intake = _take_in(points.points, domain, keyed | {"by": points.by}, Listing.of(points.grouping))
    return replace(intake, grouping=points.grouping)


def _take_in(points: Any, domain: Domain, keyed: dict[str, Any], listing: Listing | None) -> Intake:
    if _is_dask(points):
        from dpwidth.readers.dask.collections import take_in_collection

        return take_in_collection(points, domain, keyed, listing)
    for argument, ids in keyed.items():
        if not isinstance(ids, str) and (_is_dask(ids) or is_lazy(ids) or is_lazy(points)):
            raise TypeError(
                "a lazy table or column may order its rows differently each time it is computed: "
                f"keep the ids in the table, and give {argument} as the name of their column"
            )
    batch = read_batch(collected(points), domain, keyed)
    return take_in_whole(batch if listing is None else listing.placed(batch), domain)


def _is_dask(value: Any) -> bool:
    return hasattr(value, "to_delayed") and hasattr(value, "__dask_graph__")
