"""Parquet files read by the workers of a running Dask cluster, one file a task."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake
from dpwidth.readers.id_keys import edition, refuse_other_edition
from dpwidth.readers.tables import ReadOptions, read_batches, source_files, steady_files
from dpwidth.readers.tables.sources import format_of
from dpwidth.terms.bounds import Domain

_WAIT_SECONDS = 10


@contextmanager
def on_cluster(
    address: str, source: str, domain: Domain, person: str | None, options: ReadOptions
) -> Iterator[Intake]:
    """The rows of a Parquet file, folder or glob, kept on the cluster until the block ends.

    The workers must have dpwidth installed, and see the files under the same paths.
    """
    try:
        import distributed

        from dpwidth.points.cluster import take_in_parts
    except ImportError:
        raise ValueError("a cluster needs Dask: install dpwidth with the extra [dask]") from None
    paths = source_files(source)
    if not paths or any((options.format or format_of(path)) != "parquet" for path in paths):
        raise ValueError("a cluster reads Parquet files only: convert the table, or run it here")
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_WAIT_SECONDS)
    except (OSError, ValueError):
        raise ValueError(f"no Dask scheduler answers at {address}: check the address") from None
    with client:
        if not client.nthreads():
            raise ValueError(f"the scheduler at {address} has no workers: start some first")
        read = partial(_read, domain, person, options, edition())
        with steady_files(source) as paths:
            files = [(str(path.absolute()),) for path in paths]
            intake = take_in_parts(domain, read, files, person is not None)
        yield intake


def _read(
    domain: Domain, person: str | None, options: ReadOptions, drivers: tuple[str, int], path: str
) -> Iterator[Batch]:
    if person is not None:
        refuse_other_edition(drivers)
    return read_batches(path, domain.columns or (), person, options)
