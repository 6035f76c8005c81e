"""From the table's flags to its rows."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from dpwidth import progress
from dpwidth.cli.flags import RunFlags, Table
from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake, take_in_batches
from dpwidth.readers import geo
from dpwidth.readers.dask.remote import on_cluster
from dpwidth.readers.tables import ReadOptions, read_batches, source_files
from dpwidth.terms.bounds import Domain


@contextmanager
def taken_in(table: Table, domain: Domain, run_flags: RunFlags) -> Iterator[Intake]:
    """The table's rows on the grid, here or on a cluster, until the block ends."""
    columns, person = domain.columns or (), run_flags.person
    if run_flags.scheduler is None:
        lonlat = domain.plane is not None
        # Closing a reader removes its temporary copy of the rows.
        with closing(batches(table, columns, person, lonlat=lonlat)) as source:
            intake = take_in_batches(source, domain)
        yield intake
    elif geo.holds_geometry(table.file, columns, table.format):
        raise ValueError("a cluster reads no geometries: save plain columns, or omit --scheduler")
    else:
        with on_cluster(run_flags.scheduler, table.file, domain, person, _options(table)) as intake:
            yield intake


def batches(
    table: Table, columns: Sequence[str], person: str | None = None, *, lonlat: bool = False
) -> Generator[Batch]:
    """The chosen columns, in the table's order."""
    if geo.holds_geometry(table.file, columns, table.format):
        source = geo.read_batches(
            table.file, columns, person, lonlat=lonlat, format=table.format, layer=table.layer
        )
    else:
        source = read_batches(table.file, columns, person, _options(table))
    rows = 0
    progress.report("reading the table")
    for batch in source:
        rows += len(batch.columns[0])
        progress.report(f"reading the table: {rows:,} rows")
        yield batch


def input_files(table: Table) -> list[os.stat_result]:
    """The files that will be read, including one that the shell put on standard input."""
    if table.file == "-":
        with suppress(OSError, ValueError):
            return [os.fstat(sys.stdin.fileno())]
    return [path.stat() for path in source_files(table.file)]


def _options(table: Table) -> ReadOptions:
    if table.layer is not None:
        raise ValueError("only a GeoPackage has layers: leave --layer out")
    return ReadOptions(
        format=table.format,
        delimiter=table.delimiter,
        decimal=table.decimal,
        encoding=table.encoding,
        skip=table.skip,
        header=not table.no_header,
        quotes=not table.no_quotes,
        trust_quotes=table.trust_quotes,
        sheet=table.sheet,
        positions=table.positions,
    )
