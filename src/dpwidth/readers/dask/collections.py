"""A Dask array or data frame, rounded to the grid where its partitions are."""

from functools import partial
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.cluster import Reading, take_in_parts
from dpwidth.points.intake import Intake
from dpwidth.readers.dask.partitions import partitions
from dpwidth.readers.dask.shared_ids import refuse_mixed, shared_ids
from dpwidth.readers.frames import bounded_columns, read_ids
from dpwidth.terms.bounds import Domain


def take_in_collection(collection: Any, domain: Domain, person: Any) -> Intake:
    """The collection's rows, kept by Dask."""
    sources = partitions(collection, person)
    intake, kinds = take_in_parts(domain, partial(_read, domain), sources, person is not None)
    refuse_mixed(kinds)
    return intake


def _read(domain: Domain, table: Any, person: Any) -> Reading:
    name = person if isinstance(person, str) else None
    columns = bounded_columns(table, domain, name)
    if person is None:
        return [Batch(columns, None)], ()
    ids = read_ids(table, person, len(columns[0]))
    ids, kinds = shared_ids(ids, person if name is None else table[name])
    return [Batch(columns, ids)], kinds
