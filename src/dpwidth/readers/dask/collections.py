"""A Dask array or data frame, rounded to the grid where its partitions are."""

from functools import partial
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Intake
from dpwidth.readers.dask.partitions import partitions
from dpwidth.readers.dask.truth_values import refuse_lossy_cast
from dpwidth.readers.frames import read_batch
from dpwidth.readers.groups import Listing
from dpwidth.readers.id_keys import edition, shared_with
from dpwidth.terms.bounds import Domain

_OTHER_ORDER = (
    "the partitions of points differ in their columns or in the order of those: give bounds as a "
    "dict from column name to (low, high)"
)


def take_in_collection(
    collection: Any, domain: Domain, keyed: dict[str, Any], listing: Listing | None
) -> Intake:
    """The collection's rows, kept by Dask. `keyed` is as in `read_batch`."""
    order, names = None, []
    if hasattr(collection, "columns") and collection.ndim == 2:
        from dpwidth.readers.dask.first_file import has_first_files_order, refuse_other_headers

        refuse_other_headers(collection)
        others = [ids for ids in keyed.values() if isinstance(ids, str)]
        if not domain.columns:
            order = [name for name in collection.columns if name not in others]
            if has_first_files_order(collection, order):
                raise ValueError(_OTHER_ORDER)
        names = [*(domain.columns or order or ()), *others]
    refuse_lossy_cast(collection, names)
    sources = partitions(collection, keyed)
    if not keyed:
        return take_in_parts(domain, partial(_read, domain, order), sources, by_person=False)
    read = partial(_read_keyed, domain, order, edition(), tuple(keyed), listing)
    return take_in_parts(domain, read, sources, by_person="person" in keyed)


def _read(domain: Domain, order: list[Any] | None, table: Any) -> list[Batch]:
    _refuse_other_order(table, order, ())
    return [read_batch(table, domain, {})]


def _read_keyed(
    domain: Domain,
    order: list[Any] | None,
    drivers: tuple[str, int],
    arguments: tuple[str, ...],
    listing: Listing | None,
    table: Any,
    *ids: Any,
) -> list[Batch]:
    _refuse_other_order(table, order, ids)
    with shared_with(drivers):
        batch = read_batch(table, domain, dict(zip(arguments, ids, strict=True)))
    return [batch if listing is None else listing.placed(batch)]


def _refuse_other_order(table: Any, order: list[Any] | None, others: tuple[Any, ...]) -> None:
    """The frame's `order` is its first partition's, so to impose it could swap everyone else's."""
    if order is not None and [name for name in table.columns if name not in others] != order:
        raise ValueError(_OTHER_ORDER)
