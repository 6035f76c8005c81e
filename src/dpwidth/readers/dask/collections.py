"""A Dask array or data frame, rounded to the grid where its partitions are."""

from functools import partial
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Intake
from dpwidth.readers.dask.partitions import partitions
from dpwidth.readers.frames import read_batch
from dpwidth.readers.groups import Listing
from dpwidth.readers.id_keys import edition, shared_with
from dpwidth.terms.bounds import Domain


def take_in_collection(
    collection: Any, domain: Domain, keyed: dict[str, Any], listing: Listing | None
) -> Intake:
    """The collection's rows, kept by Dask. `keyed` is as in `read_batch`."""
    sources = partitions(collection, keyed)
    if not keyed:
        return take_in_parts(domain, partial(_read, domain), sources, by_person=False)
    read = partial(_read_keyed, domain, edition(), tuple(keyed), listing)
    return take_in_parts(domain, read, sources, by_person="person" in keyed)


def _read(domain: Domain, table: Any) -> list[Batch]:
    return [read_batch(table, domain, {})]


def _read_keyed(
    domain: Domain,
    drivers: tuple[str, int],
    arguments: tuple[str, ...],
    listing: Listing | None,
    table: Any,
    *ids: Any,
) -> list[Batch]:
    with shared_with(drivers):
        batch = read_batch(table, domain, dict(zip(arguments, ids, strict=True)))
    return [batch if listing is None else listing.placed(batch)]
