"""Finding the header, and with it the delimiter, by the names that were asked for.

The header is the first line that holds them. Other lines can only make the reader stop.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from dpwidth.readers.tables.further import refuse_named, settled
from dpwidth.readers.tables.layout import Layout, could_be_number, could_be_point
from dpwidth.readers.tables.names import (
    NoColumnError,
    count_named,
    holds,
    locate,
    locate_unnamed,
    may_lack_point,
    point_advice,
)
from dpwidth.readers.tables.options import Request

# The header must start within this many lines after --skip.
HEAD_LINES = 100

_Found = TypeVar("_Found")


class Record(NamedTuple):
    """A row near the top of a table, the count of lines up to its end, and how many are its own."""

    cells: Sequence[str]
    end: int
    lines: int = 1

    @property
    def above(self) -> int:
        """The count of lines above it."""
        return self.end - self.lines


def find_layout(splits: Mapping[str, Sequence[Record]], request: Request) -> Layout:
    """The layout, from the table's top as each possible delimiter splits it, likeliest first."""
    filled = {
        delimiter: [record for record in records if any(map(str.strip, record.cells))]
        for delimiter, records in splits.items()
    }
    if not any(filled.values()):
        raise NoColumnError("there is no table in it: check the file, and --skip if you gave it")
    if not request.options.header:
        # The first row's width moves no cell. It only tells which rows are too long.
        delimiter, records = next(item for item in filled.items() if item[1])
        width = len(records[0].cells)
        return Layout(delimiter, 0, width, locate_unnamed(width, request))
    delimiter, header = _first_header(filled, request)
    indices = locate(header.cells, request)
    layout = Layout(delimiter, header.end, len(header.cells), indices, header=header.cells)
    for record in filled[delimiter]:
        if record.end <= header.above or (record is header and not request.sought):
            _refuse_row_on_top(record, header, layout, request)
        elif record.above >= header.end:
            refuse_other_header(record.cells, request.options.skip + record.end, layout, request)
    below = [record for record in filled[delimiter] if record.above >= header.end]
    return _below_notes(header, below, layout, request)


def with_person(
    find: Callable[[Request], _Found], layout_of: Callable[[_Found], Layout], request: Request
) -> tuple[_Found, Request]:
    """What `find` makes of a table's top, and the request as that header settles it.

    A word such as "row" is not sought until the header is known, since a row could hold it too.
    """
    least = settled(request, ())
    found = find(least)
    layout = layout_of(found)
    refuse_named(request, layout.header, layout.indices[: len(request.columns)])
    request = settled(request, layout.header)
    return (found if request == least else find(request)), request


def refuse_other_header(cells: Sequence[str], line: int, layout: Layout, request: Request) -> None:
    """Raise if a row holds all the names in other places, as where two files were joined."""
    names = request.sought
    if not names or layout.is_point(cells, len(request.columns)) or not holds(cells, names):
        return
    places = dict(
        zip(request.names, layout.wanted([""] * layout.row_names + [*cells]), strict=True)
    )
    if not all(holds([places[name]], [name]) for name in names):
        raise ValueError(
            f"lines {request.options.skip + layout.start} and {line} both look like the header: "
            f"give --skip {line - 1} if only the second is, or keep the tables in separate files "
            "and name them with a glob"
        )


def _first_header(splits: Mapping[str, Sequence[Record]], request: Request) -> tuple[str, Record]:
    matches = []
    for rank, (delimiter, records) in enumerate(splits.items()):
        if found := next((r for r in records if holds(r.cells, request.sought)), None):
            matches.append((found.above, -len(found.cells), rank, delimiter, found))
    if not matches:
        raise NoColumnError(_no_header(splits, request))
    *_, delimiter, header = min(matches)
    return delimiter, header


def _refuse_row_on_top(record: Record, header: Record, layout: Layout, request: Request) -> None:
    if not layout.is_point(record.cells, len(request.columns)):
        return
    line, skip = (request.options.skip + count for count in (record.end, header.above))
    if record is header:
        raise ValueError(
            f"line {line} looks like a row, not a header: give --no-header, and --skip {line} "
            "too if it is no row"
        )
    raise ValueError(
        f"line {line} looks like a row, but the header is line {skip + 1}: give --skip {skip} if "
        "the lines above it are no rows, or move it to the top"
    )


def _below_notes(
    header: Record, below: Sequence[Record], layout: Layout, request: Request
) -> Layout:
    """A comment may list the names, with the header still to come. No column moves either way."""
    if layout.delimiter == " " or not request.sought or not header.cells[0].startswith("#"):
        return layout
    for record in below:
        if record.lines > 1 or layout.is_point(record.cells, len(request.columns)):
            break
        if holds(record.cells, request.sought):
            layout = layout._replace(start=record.end, width=len(record.cells), header=record.cells)
        if not record.cells[0].startswith("#"):
            break
    return layout


def _no_header(splits: Mapping[str, Sequence[Record]], request: Request) -> str:
    """Why no line holds every name, told of the line that is most like a header."""
    names = request.sought
    candidates: list[Sequence[str]] = []
    for delimiter, records in splits.items():
        if delimiter != " " or len(splits) == 1 or not any(len(c) > 1 for c in candidates):
            candidates += [record.cells for record in records]
    best = max(candidates, key=lambda c: (count_named(c, names), sum(map(bool, c))))
    try:
        locate(best, request)
    except ValueError as error:
        if count_named(best, names):
            return str(error)
        if may_lack_point(best, request) and (column := _point_column(best, candidates)):
            return str(error).replace(point_advice("COLUMN"), point_advice(column))
        if any(
            "\u00a0" in cell for row in candidates for cell in row if holds(cell.split(), names)
        ):
            return "its header has no-break spaces between its names: replace them with plain ones"
        if any(map(could_be_number, best)):
            return f"{error} (if the table has no header, give --no-header)"
        if len(best) == 1:
            return f"{error} (if these are several columns, give --delimiter)"
        return str(error)
    raise AssertionError("a line with every name is a header")


def _point_column(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str | None:
    """The name of a column that seems to hold both coordinates. It is only for advice."""
    named = (zip(header, row, strict=True) for row in rows if len(row) == len(header))
    return next((name.strip() for row in named for name, cell in row if could_be_point(cell)), None)
