"""The layout of delimited text, from its first lines."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from dpwidth.readers.tables.aligned import single_spaced
from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.header import Record, find_layout
from dpwidth.readers.tables.layout import Layout, could_be_number
from dpwidth.readers.tables.names import NoColumnError, holds, locate, reworded
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.quotes import QuoteGuard, record_lines, stray_quote

# A header of one name fits every delimiter. It gets the first, which leaves 1,5 whole.
_SIGNS = "\t,;|"


class Top(NamedTuple):
    """What the first lines say. `header` is the header's last line, or empty."""

    layout: Layout
    header: str
    # The layouts that would hold if the line taken for the header were someone's row.
    rivals: list[Layout]
    # The lines above the header, each left empty unless it would then be a row too.
    above: Sequence[str] = ()


def read_top(head: Sequence[str], suffix: str, request: Request) -> Top:
    """The top of a file with this suffix, whose first lines after --skip are `head`."""
    options = request.options
    # Only a header may decide: a row that did would change how the others are read.
    signs = options.delimiter or (
        _SIGNS if options.header else "\t" if suffix in (".tsv", ".tab") else ","
    )
    spaces = " " if signs == _SIGNS and request.sought else ""
    splits = {sign: list(_records(head, sign, request)) for sign in signs + spaces}
    layout = _choose(head, splits, signs, request)
    if not options.header:
        return Top(layout, "", [])
    records = splits[layout.delimiter]
    header = next(r for r in records if r.end == layout.start and holds(r.cells, request.sought))
    lines = head[header.above : header.end]
    below = [record for record in records if record.above >= header.end]
    if options.row_names or (request.sought and _shows_row_names(head, below, layout, request)):
        indices = [index + 1 for index in layout.indices]
        layout = layout._replace(width=layout.width + 1, indices=indices, row_names=True)
        layout = layout._replace(header=["", *layout.header])
    if header.lines > 1:
        guard = QuoteGuard(Dialect(layout.delimiter, options.quotes), layout, request)
        guard.check(lines, header.cells, options.skip + header.above + 1)
    rivals = _rivals(splits, header, layout, request)
    start = rivals[0].start if rivals else 0
    return Top(layout, lines[-1], rivals, [""] * start + [*head[start : header.above]])


def _records(head: Sequence[str], delimiter: str, request: Request) -> Iterator[Record]:
    """The record that would start on each line, so that no quote in a title hides the header."""
    dialect = Dialect(delimiter, request.options.quotes)
    if delimiter == " ":
        head = [single_spaced(line.lstrip("#")) for line in head]
    for above, line in enumerate(head):
        lines = record_lines(dialect, line, iter(head[above + 1 :]))
        if lines is None and request.sought and request.options.header and dialect.opens(line):
            continue
        lines = lines or [line]
        yield Record(dialect.cells("\n".join(lines)), above + len(lines), len(lines))


def _choose(
    head: Sequence[str], splits: dict[str, list[Record]], signs: str, request: Request
) -> Layout:
    options = request.options
    try:
        # A title is words between spaces too, so spaces count only where nothing else could.
        return find_layout({sign: splits[sign] for sign in signs}, request)
    except NoColumnError as error:
        for sign in signs:
            dialect = Dialect(sign, options.quotes)
            for number, line in enumerate(head, options.skip + 1):
                if dialect.opens(line) and holds(dialect.unopened(line), request.sought):
                    raise stray_quote(number) from None
        if not re.search(r"[\t;|]|\D,|,\D", "\n".join(head)):
            return find_layout(splits, request)
        if any(holds(record.cells, request.sought) for record in splits.get(" ", ())):
            advice = "if spaces set off the columns, give --delimiter space"
            raise NoColumnError(f"{error} ({advice})") from None
        raise
    except ValueError as error:
        if options.header or options.delimiter:
            raise
        raise reworded(error, f"{error}, and give --delimiter unless it is {signs!r}") from None


def _shows_row_names(
    head: Sequence[str], below: Sequence[Record], layout: Layout, request: Request
) -> bool:
    """Whether the first rows have the form of R's write.table.

    No row is accepted both with and without a name, so a row that tips this makes the reader stop.
    """
    rows = [record for record in below if any(map(str.strip, record.cells))]
    if not rows or len(rows[0].cells) != layout.width + 1 or not rows[0].cells[-1].strip():
        return False
    if any(line.startswith("#") for line in head[: layout.start]):
        return False
    first, names = head[rows[0].above], [row.cells[0] for row in rows]
    quoted = first.startswith('"') and first.count('"') < 2 * len(rows[0].cells)
    counts = [[str(start + index) for index in range(len(rows))] for start in (0, 1)]
    counted = layout.delimiter != "," and len(rows) > 1 and names in counts
    # Words cannot be the first column, if that is one of numbers.
    worded = 0 in layout.indices[: len(request.columns)] and not any(map(could_be_number, names))
    return counted or worded or (quoted and head[layout.start - 1].startswith('"'))


def _rivals(
    splits: dict[str, list[Record]], header: Record, layout: Layout, request: Request
) -> list[Layout]:
    others = [sign for sign in splits if sign != layout.delimiter]
    if not request.sought:
        return [layout._replace(delimiter=sign) for sign in others]
    for record in splits[" "] if " " in others else ():
        if record.above < header.above and holds(record.cells, request.sought):
            with suppress(ValueError):
                return [Layout(" ", record.end, len(record.cells), locate(record.cells, request))]
    return []
