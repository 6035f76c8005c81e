"""From the table's flags to its rows."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from dpwidth import progress
from dpwidth.cli.flags import Table
from dpwidth.data.files import ReadOptions, read_batches, source_files
from dpwidth.data.intake import Batch


def batches(table: Table, columns: Sequence[str], person: str | None = None) -> Iterator[Batch]:
    """The chosen columns, in the table's order."""
    options = ReadOptions(
        format=table.format,
        delimiter=table.delimiter,
        decimal=table.decimal,
        encoding=table.encoding,
        skip=table.skip,
        header=not table.no_header,
        quotes=not table.no_quotes,
        sheet=table.sheet,
        positions=table.positions,
    )
    rows = 0
    progress.report("reading the table")
    for batch in read_batches(table.file, columns, person, options):
        rows += len(batch.columns[0])
        progress.report(f"reading the table: {rows:,} rows")
        yield batch


def input_files(table: Table) -> list[os.stat_result]:
    """The files that will be read, including one that the shell put on standard input."""
    if table.file == "-":
        with suppress(OSError, ValueError):
            return [os.fstat(sys.stdin.fileno())]
    return [path.stat() for path in source_files(table.file)]
