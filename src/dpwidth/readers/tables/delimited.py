"""CSV, TSV and other delimited text. Python's csv module reads the top, and DuckDB the rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb

from dpwidth.points.batches import Batch
from dpwidth.readers.tables.cells import literal
from dpwidth.readers.tables.engine import Job, Scan, SurplusCellsError, cause, fetch, path_literal
from dpwidth.readers.tables.header import HEAD_LINES, Layout, Record, find_layout
from dpwidth.readers.tables.options import ReadOptions
from dpwidth.readers.tables.sources import plain_suffix
from dpwidth.readers.tables.text import copy_rest, is_plain, open_text

LONGEST_LINE = 2_000_000

# A header of one name fits every delimiter. It gets the first, which leaves 1,5 whole.
_DELIMITERS = "\t,;| "
_TOO_LONG = f"a row is longer than {LONGEST_LINE:,} bytes: check --format, or close its quote"


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns of a text file."""
    options = job.request.options
    layout = _layout(path, job)
    above = options.skip + layout.start
    # DuckDB counts records where we count lines, so it is left to skip a lone header at most.
    at_top = options.skip == 0 and layout.start <= 1
    if at_top and layout.delimiter != " " and is_plain(path, options.encoding):
        # A file that DuckDB turns down, as it does mixed line ends, is read again from a copy.
        with suppress(duckdb.Error):
            return read_rows(path, layout, job)
    body = job.scratch / "rows.csv"
    with open_text(path, options.encoding) as text:
        for _ in islice(text, above):
            pass
        if layout.delimiter == " ":
            with body.open("w", encoding="utf-8", newline="") as file:
                file.writelines(map(_single_spaced, text))
        else:
            copy_rest(text, body)
    try:
        return read_rows(body, layout._replace(start=0), job)
    except duckdb.InvalidInputException as error:
        raise ValueError(_explain(error, above)) from None


def read_rows(path: Path, layout: Layout, job: Job) -> Iterator[Batch]:
    """The rows of a plain UTF-8 file whose layout is known."""
    try:
        try:
            return fetch(_scan(path, layout, job, parallel=True), job)
        except duckdb.Error as error:
            if "does not support null_padding" not in str(error):
                raise
        # DuckDB's threads cannot pad short rows if a cell holds a line break.
        return fetch(_scan(path, layout, job, parallel=False), job)
    except SurplusCellsError:
        raise ValueError(_surplus(_first_surplus(path, layout, job))) from None


def _layout(path: Path, job: Job) -> Layout:
    options = job.request.options
    with open_text(path, options.encoding) as text:
        lines = iter(lambda: text.readline(LONGEST_LINE), "")
        head = []
        for line in islice(lines, options.skip, options.skip + HEAD_LINES):
            if len(line) == LONGEST_LINE:
                raise ValueError(_TOO_LONG)
            head.append(line)
    if options.delimiter is not None:
        delimiters = options.delimiter
    elif not options.header:
        # Only a header may decide: a row that did would change how the others are read.
        delimiters = "\t" if plain_suffix(path) in (".tsv", ".tab") else ","
    else:
        # A title is words between spaces too, so spaces count only where nothing else could.
        marked = re.search(r"[\t;|]|\D,|,\D", "".join(head)) or options.positions
        delimiters = _DELIMITERS[:-1] if marked else _DELIMITERS
    splits = {delimiter: list(_records(head, delimiter, options)) for delimiter in delimiters}
    try:
        return find_layout(splits, job.request)
    except ValueError as error:
        if options.header or options.delimiter:
            raise
        raise ValueError(f"{error}, and give --delimiter unless it is {delimiters!r}") from None


def _records(head: Sequence[str], delimiter: str, options: ReadOptions) -> Iterator[Record]:
    lines = [_single_spaced(line.lstrip("#")) for line in head] if delimiter == " " else head
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
    )
    with suppress(csv.Error):
        for cells in reader:
            yield Record(cells, reader.line_num)


def _single_spaced(line: str) -> str:
    return re.sub(r"[ \t]+", " ", line.strip(" \t\n")) + "\n"


def _scan(path: Path, layout: Layout, job: Job, *, parallel: bool) -> Scan:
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
        f"compression = 'none', hive_partitioning = false, max_line_size = {LONGEST_LINE}, "
        f"parallel = {parallel}) WHERE CASE WHEN {wanted[0]} >= '!' THEN true ELSE {filled} END"
    )
    return Scan(
        source=source,
        values=wanted[: len(job.request.columns)],
        person=None if job.request.person is None else wanted[-1],
        usual_mark={",": None, ";": ","}.get(layout.delimiter, "."),
        label=names[0],
        surplus=f"trim({names[-1]}) <> ''",
    )


def _first_surplus(path: Path, layout: Layout, job: Job) -> str:
    scan = _scan(path, layout, job, parallel=False)
    query = f"SELECT * FROM {scan.source} AND {scan.surplus} LIMIT 1"
    row = job.connection.execute(query).fetchone() or ()
    return f"the row {layout.delimiter.join(cell or '' for cell in row)[:60]!r}"


def _surplus(where: str) -> str:
    return (
        f"{where} has more cells than the header: put quotes around any cell that holds the "
        'delimiter, as in "1,234", or check --delimiter and --skip'
    )


def _explain(error: duckdb.Error, above: int) -> str:
    text = str(error)
    line = re.search(r"CSV Error on Line: (\d+)", text)
    where = f"line {int(line[1]) + above}" if line else "a line"
    if "Expected Number of Columns" in text:
        return _surplus(where)
    if "Maximum line size" in text:
        return _TOO_LONG
    if "unterminated quote" in text or "invalid state" in text:
        return f"{where} has a stray quote: mend it, or give --no-quotes if quotes are plain text"
    return f"it cannot be read as delimited text ({cause(error)}): check --format and --delimiter"
