"""Parquet files read by the workers of a running Dask cluster, one file a task."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake
from dpwidth.readers import geo
from dpwidth.readers.files import Reading
from dpwidth.readers.id_keys import edition, refuse_other_edition
from dpwidth.readers.listing import Listing, placed
from dpwidth.readers.tables import source_files, steady_files
from dpwidth.readers.tables.options import STAND_INS
from dpwidth.readers.tables.sources import format_of
from dpwidth.readers.unit import ROW
from dpwidth.readers.where import Sieve
from dpwidth.terms.bounds import Domain

_WAIT_SECONDS = 10


@contextmanager
def on_cluster(
    address: str, reading: Reading, domain: Domain, listing: Listing | None = None
) -> Iterator[Intake]:
    """The rows of a Parquet file, folder or glob, kept on the cluster until the block ends.

    The workers must have dpwidth installed, and see the files under the same paths.
    """
    try:
        import distributed

        from dpwidth.points.cluster import take_in_parts
    except ImportError:
        raise ValueError("a cluster needs Dask: install dpwidth with the extra [dask]") from None
    source, options = reading.source, reading.options
    if options.point is None and geo.holds_geometry(
        source, reading.columns, options.format, options.crs
    ):
        raise ValueError("a cluster reads no geometries: save plain columns, or omit --scheduler")
    paths = source_files(source)
    if not paths or any((options.format or format_of(path)) != "parquet" for path in paths):
        raise ValueError("a cluster reads Parquet files only: convert the table, or run it here")
    reading.refuse_several()
    ways = _ways(reading, paths)
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_WAIT_SECONDS)
    except (OSError, ValueError):
        raise ValueError(f"no Dask scheduler answers at {address}: check the address") from None
    with client:
        if not client.nthreads():
            raise ValueError(f"the scheduler at {address} has no workers: start some first")
        with steady_files(source) as steady:
            if steady != paths:
                raise ValueError(f"{source!r} changed: wait until it is written, and run again")
            read = partial(_read, reading, deepcopy(listing), ways, edition())
            files = [(str(path.absolute()),) for path in paths]
            by_row = reading.person is None or (reading.person == ROW and "column" not in ways)
            intake, notes = take_in_parts(domain, read, files, not by_row)
        sieve = reading.sieve()
        for note in notes:
            for ours, theirs in zip(_seen(sieve, listing), note, strict=True):
                ours.update(theirs)
        sieve.refuse_near_miss()
        yield intake


def _read(
    reading: Reading,
    listing: Listing | None,
    ways: set[str],
    drivers: tuple[str, int],
    path: str,
) -> tuple[Iterable[Batch], list[Any]]:
    """A file's rows, and what is seen of the listed values, which fills as they are read."""
    if reading.person is not None or reading.where or reading.labels:
        refuse_other_edition(drivers)
    # A worker's threads share the arguments.
    sieve, listing = reading.sieve(), deepcopy(listing)
    batches = placed(reading.of_file(Path(path), set(ways), sieve), listing)
    return batches, _seen(sieve, listing)


def _seen(sieve: Sieve, listing: Listing | None) -> list[Any]:
    sightings = (matcher.sightings for matcher in sieve.matchers.values())
    return [*sightings, *([] if listing is None else listing.seen)]


def _ways(reading: Reading, paths: Sequence[Path]) -> set[str]:
    """What `of_file` notes of the first file with rows, which every worker must then agree with.

    A table that needs a person and has none is refused here too.
    """
    ways = set[str]()
    for path in paths if reading.person in (*STAND_INS, None) else ():
        for _ in reading.of_file(path, ways, reading.sieve()):
            if ways:
                return ways
    return ways
