"""CSV, TSV and other delimited text.

Every line is checked before DuckDB reads any. It gets only records of RFC 4180, in the file itself
or in a copy, so what it makes of a broken one never matters.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import duckdb

from dpwidth.points.batches import Batch
from dpwidth.readers.tables.body import Body
from dpwidth.readers.tables.cells import literal
from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.engine import Job, Scan, SurplusCellsError, fetch, path_literal
from dpwidth.readers.tables.header import HEAD_LINES, with_person
from dpwidth.readers.tables.layout import Layout
from dpwidth.readers.tables.names import NoColumnError
from dpwidth.readers.tables.not_text import refuse_other_text
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.sources import table_suffix
from dpwidth.readers.tables.text import LONGEST_LINE, blocks, is_plain, open_text
from dpwidth.readers.tables.top import Top, read_top

# DuckDB's time and memory grow with the columns, wanted or not. Past this it gets only the wanted.
_MOST_COLUMNS = 500
# Quotes around each cell can make a line of a copy three times as long.
_LONGEST_RECORD = 3 * LONGEST_LINE + 8
# DuckDB's own choice for lines of LONGEST_LINE.
_BUFFER = 32_000_000


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns of a text file."""
    top, request = _top(path, job.request)
    job = job._replace(request=request)
    layout, copy = top.layout, job.scratch / "rows.csv"
    if request.alone and layout.width > len(request.columns):
        _refuse_first_row(path, top, request)
    if layout.delimiter != " " and layout.width <= _MOST_COLUMNS:
        # All that is left for DuckDB to turn down is a row's count of cells, which is judged below.
        with suppress(SurplusCellsError, duckdb.InvalidInputException):
            if _is_regular(path, top, job.request):
                return _read_rows(path, layout, job, parallel=True)
            has_breaks = _copy_regular(path, top, job.request, copy)
            return _read_rows(copy, layout._replace(start=1), job, parallel=not has_breaks)
    layout = _copy_wanted(path, top, request, copy)
    return _read_rows(copy, layout, job._replace(request=request._replace(alone=False)))


def _read_rows(path: Path, layout: Layout, job: Job, *, parallel: bool = False) -> Iterator[Batch]:
    return fetch(scan_of(path, layout, job, parallel=parallel), job)


def _top(path: Path, request: Request) -> tuple[Top, Request]:
    with open_text(path, request.options.codec) as text:
        found = blocks(text, request.options.skip)
        head = list(islice((s for _, block in found for s in block.split("\n")[:-1]), HEAD_LINES))
    try:
        find = partial(read_top, head, table_suffix(path))
        return with_person(find, lambda top: top.layout, request)
    except NoColumnError:
        refuse_other_text("\n".join(head), request.options.codec)
        raise


def _refuse_first_row(path: Path, top: Top, request: Request) -> None:
    """A column without a name is seldom empty at the top, so the rest need not be read."""
    with open_text(path, request.options.codec) as text:
        next(Body(text, top, request).rows(), None)


def _is_regular(path: Path, top: Top, request: Request) -> bool:
    """Whether DuckDB can read the file where it lies."""
    options = request.options
    # DuckDB counts records where we count lines, so it is left to skip a lone header at most.
    if options.skip or top.layout.start > 1 or not is_plain(path, options.codec):
        return False
    with open_text(path, options.codec) as text:
        body = Body(text, top, request)
        return (
            body.dialect.is_regular(top.header + "\n")
            and not any(body.mended for _ in body.regular_blocks())
            and text.newlines in (None, "\n", "\r\n")
        )


def _copy_regular(path: Path, top: Top, request: Request, target: Path) -> bool:
    """Write the rows below one line to skip, and tell whether some cell has several lines."""
    with (
        open_text(path, request.options.codec) as text,
        target.open("w", encoding="utf-8", newline="") as file,
    ):
        body = Body(text, top, request)
        file.write("header\n")
        file.writelines(body.regular_blocks())
    return body.has_breaks


def _copy_wanted(path: Path, top: Top, request: Request, target: Path) -> Layout:
    """Write each row's first cell and wanted cells, and return the layout of that copy."""
    layout = top.layout
    dialect = Dialect(layout.delimiter.replace(" ", "\t"), request.options.quotes)
    with (
        open_text(path, request.options.codec) as text,
        target.open("w", encoding="utf-8", newline="") as file,
    ):
        # The label is never empty, so a row without the wanted cells still counts.
        file.writelines(
            dialect.join([cells[0] if cells[0].strip() else "-", *layout.wanted(cells)]) + "\n"
            for cells in Body(text, top, request).rows()
        )
    count = len(layout.indices)
    return Layout(dialect.delimiter, 0, count + 1, list(range(1, count + 1)))


def scan_of(path: Path, layout: Layout, job: Job, *, parallel: bool) -> Scan:
    """The rows of a plain UTF-8 file of RFC 4180. `parallel` needs each record on one line."""
    # One column more than the header has catches an unquoted 1,234 and allows a closing delimiter.
    names = [f"c{index}" for index in range(layout.width + 1)]
    types = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    quote = literal('"' if job.request.options.quotes else "")
    wanted = [names[index] for index in layout.indices]
    filled = " OR ".join(
        f"CASE WHEN {name} >= '!' THEN true ELSE trim({name}) <> '' END"
        for name in dict.fromkeys(wanted + names)
    )
    source = (
        f"read_csv({path_literal(path)}, columns = {{{types}}}, auto_detect = false, "
        f"header = false, skip = {layout.start}, delim = {literal(layout.delimiter)}, "
        f"quote = {quote}, escape = {quote}, strict_mode = true, null_padding = true, "
        f"compression = 'none', hive_partitioning = false, max_line_size = {_LONGEST_RECORD}, "
        f"buffer_size = {_BUFFER}, "
        f"parallel = {parallel}) WHERE CASE WHEN {wanted[0]} >= '!' THEN true ELSE {filled} END"
    )
    misfit = f"trim({names[-1]}) <> ''"
    if job.request.alone:
        misfit = " OR ".join(f"trim({name}) <> ''" for name in names if name not in wanted)
    if layout.row_names:
        misfit += f" OR coalesce(trim({names[-2]}), '') = ''"
    return Scan(
        source=source,
        values=wanted[: len(job.request.columns)],
        keyed=wanted[len(job.request.columns) :],
        usual_mark={",": None, ";": ","}.get(layout.delimiter, "."),
        label=names[0],
        surplus=misfit,
    )
