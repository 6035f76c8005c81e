"""From the table's flags to its rows."""

import os
import sys
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from dpwidth import progress
from dpwidth.cli.flags import RunFlags, Table
from dpwidth.cli.terminal import confide
from dpwidth.points.batches import Batch
from dpwidth.points.intake import Intake, take_in_batches
from dpwidth.points.passes.shares import count_people
from dpwidth.readers.dask.remote import on_cluster
from dpwidth.readers.files import Reading
from dpwidth.readers.listing import Listing, placed
from dpwidth.readers.tables import ReadOptions, source_files
from dpwidth.readers.tables.options import BY_PATH, POINT_ORDERS
from dpwidth.readers.where import Condition
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping
from dpwidth.terms.origin import Origin


@contextmanager
def taken_in(
    table: Table, domain: Domain, run_flags: RunFlags, grouping: Grouping | None = None
) -> Iterator[Intake]:
    """The table's rows on the grid, here or on a cluster, until the block ends."""
    reading = reading_of(table, domain.columns or (), run_flags.person, domain, for_release=True)
    listing = None
    if grouping is not None:
        listing = Listing(grouping, in_file=True, keep_going=run_flags.keep_going, command=True)
        reading = replace(reading, labels=listing.labels, groups=listing.values)
    with ExitStack() as stack:
        if run_flags.scheduler is None:
            # Closing a reader removes its temporary copy of the rows.
            with closing(batches(reading)) as source:
                intake = take_in_batches(placed(source, listing), domain)
        else:
            intake = stack.enter_context(on_cluster(run_flags.scheduler, reading, domain, listing))
        if not run_flags.keep_going:
            _refuse_slips(intake, reading, charged=run_flags.ledger is not None)
        if listing is not None:
            listing.refuse_misreading()
            for seen in listing.unplaced:
                confide(seen.note())
        origin = Origin(
            person=reading.person if intake.points.by_person else None,
            where=tuple(dict.fromkeys(condition.column for condition in reading.where)),
            conditions=tuple(table.where or ()),
        )
        yield replace(intake, grouping=grouping, origin=origin)


def _refuse_slips(intake: Intake, reading: Reading, charged: bool) -> None:
    """Stop if a flag has left so little that it was probably mistyped."""
    if reading.where and not (intake.points.rows or intake.dropped):
        cause, remedy = "no row meets --where", "check its value's spelling and case"
    elif charged and reading.person in BY_PATH and count_people(intake.points, 2) == 1:
        cause = f"--person {reading.person} makes one person of all the rows"
        remedy = "give a glob or a column of ids"
    else:
        return
    raise ValueError(f"{cause}, so nothing was spent: {remedy}, or add --keep-going")


def reading_of(
    table: Table,
    columns: Sequence[str],
    person: str | None,
    domain: Domain | None,
    *,
    for_release: bool = False,
) -> Reading:
    """What the flags ask of the files. `domain` is that of the columns, if they have one."""
    point, order = table.point, None
    if point is not None and point.rpartition(":")[2] in POINT_ORDERS:
        point, _, order = point.rpartition(":")
    options = ReadOptions(
        format=table.format,
        delimiter=table.delimiter,
        decimal=table.decimal,
        encoding=table.encoding,
        skip=table.skip,
        header=not table.no_header,
        quotes=not table.no_quotes,
        trust_quotes=table.trust_quotes,
        row_names=table.row_names,
        sheet=table.sheet,
        positions=table.positions,
        layer=table.layer,
        globe=None if domain is None or domain.plane is None else domain.bounds,
        crs=None if domain is None else domain.crs,
        point=point,
        point_order=order,
    )
    where = [Condition.parsed(text) for text in table.where or ()]
    return Reading(table.file, columns, person, options, where, for_release=for_release)


def batches(reading: Reading) -> Generator[Batch]:
    """The chosen columns, in the table's order."""
    rows, tally = 0, Counter[str]()
    progress.report("reading the table")
    for batch in reading.batches(tally):
        rows += len(batch.columns[0])
        progress.report(f"reading the table: {rows:,} rows")
        yield batch
    if reading.where:
        confide(f"--where kept {rows:,} of {rows + tally['left out']:,} rows")


def input_files(table: Table) -> list[os.stat_result]:
    """The files that will be read, including one that the shell put on standard input."""
    if table.file == "-":
        with suppress(OSError, ValueError):
            return [os.fstat(sys.stdin.fileno())]
    return [path.stat() for path in source_files(table.file)]
