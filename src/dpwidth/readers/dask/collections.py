"""A Dask array or data frame, rounded to the grid where its partitions are."""

from functools import partial
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Intake
from dpwidth.readers.dask.partitions import partitions
from dpwidth.readers.frames import bounded_columns, read_ids
from dpwidth.readers.id_keys import edition, shared_with
from dpwidth.terms.bounds import Domain


def take_in_collection(collection: Any, domain: Domain, person: Any) -> Intake:
    """The collection's rows, kept by Dask."""
    sources = partitions(collection, person)
    if person is None:
        return take_in_parts(domain, partial(_read, domain), sources, by_person=False)
    return take_in_parts(domain, partial(_read_people, domain, edition()), sources, by_person=True)


def _read(domain: Domain, table: Any, _: None) -> list[Batch]:
    return [Batch(bounded_columns(table, domain), None)]


def _read_people(domain: Domain, drivers: tuple[str, int], table: Any, person: Any) -> list[Batch]:
    columns = bounded_columns(table, domain, person if isinstance(person, str) else None)
    with shared_with(drivers):
        return [Batch(columns, read_ids(table, person, len(columns[0])))]
