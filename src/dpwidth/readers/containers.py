"""The way in for whatever a Python program passes as `points`."""

import os
from dataclasses import replace
from typing import Any

from dpwidth.points.intake import Intake, take_in_whole
from dpwidth.readers.besides import stated_person
from dpwidth.readers.frames import read_batch
from dpwidth.readers.listing import Grouped, Listing
from dpwidth.readers.named import collected, is_lazy
from dpwidth.readers.unit import ASKING, with_keyword
from dpwidth.terms.bounds import Domain
from dpwidth.terms.origin import Origin


def take_in(points: Any, domain: Domain, person: Any = None) -> Intake:
    """Round an array, a data frame in memory or on Dask, or a file, to the domain's grid."""
    grouped = points if isinstance(points, Grouped) else None
    if grouped is not None:
        points = grouped.points
    if isinstance(points, str | os.PathLike):
        from dpwidth.readers.saved import take_in_saved

        try:
            return take_in_saved(points, domain, person, grouped)
        except ValueError as error:
            if ASKING in str(error):
                raise ValueError(with_keyword(str(error))) from None
            raise
    if not (_is_dask(points) or is_lazy(points)):
        # A stream can be read only once.
        points = collected(points)
    grouping, by = (None, {}) if grouped is None else (grouped.grouping, grouped.keyed)
    person = stated_person(points, domain, person, [n for n in by.values() if isinstance(n, str)])
    listing = None if grouping is None else Listing(grouping, in_file=False)
    intake = _take_in(points, domain, by if person is None else {"person": person, **by}, listing)
    if listing is not None:
        listing.refuse_misreading()
        listing.warn_of_unread()
    origin = Origin(str(person) if isinstance(person, str) else None)
    return replace(intake, grouping=grouping, origin=origin)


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
