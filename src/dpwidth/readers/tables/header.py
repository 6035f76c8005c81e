"""Finding the header, and with it the delimiter, by the names that were asked for."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dpwidth.readers.tables.names import count_named, locate, locate_unnamed
from dpwidth.readers.tables.options import Request

# The header must start within this many lines after --skip.
HEAD_LINES = 100

_NUMBER = re.compile(r"\s*[+−-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?\s*")


class Record(NamedTuple):
    """A row near the top of a table, and the count of lines up to its end."""

    cells: Sequence[str]
    end: int


class Layout(NamedTuple):
    """Where the wanted cells are. The data start after `start` lines."""

    delimiter: str
    start: int
    width: int
    indices: list[int]


def find_layout(splits: Mapping[str, Sequence[Record]], request: Request) -> Layout:
    """The layout, from the table's top as each possible delimiter splits it, likeliest first."""
    filled = {
        delimiter: [record for record in records if any(map(str.strip, record.cells))]
        for delimiter, records in splits.items()
    }
    if not any(filled.values()):
        raise ValueError("there is no table in it: check the file, and --skip if you gave it")
    if not request.options.header:
        delimiter, records = next(item for item in filled.items() if item[1])
        width = len(records[0].cells)
        return Layout(delimiter, 0, width, locate_unnamed(width, request))
    names = [name for name in request.names if name not in request.options.positions]
    matches = [
        (record.end, -len(record.cells), rank, delimiter, index)
        for rank, (delimiter, records) in enumerate(filled.items())
        for index, record in enumerate(records)
        if count_named(record.cells, names) == len(names)
    ]
    if not matches:
        raise _no_header(filled, names, request)
    *_, delimiter, index = min(matches)
    return _below_notes(delimiter, filled[delimiter][index:], names, request)


def _below_notes(
    delimiter: str, records: Sequence[Record], names: Sequence[str], request: Request
) -> Layout:
    """The first record holds the names, but may be a note on them with the header still to come."""
    header, *rest = records
    indices = locate(header.cells, request)
    for record in rest if names else ():
        if any(map(_NUMBER.fullmatch, record.cells)):
            break
        if count_named(record.cells, names) == len(names):
            if locate(record.cells, request) != indices:
                first, second = (request.options.skip + r.end for r in (header, record))
                raise ValueError(
                    f"lines {first} and {second} both look like the header: give "
                    f"--skip {second - 1} for the second, or --column NAME=NUMBER"
                )
            header = record
    return Layout(delimiter, header.end, len(header.cells), indices)


def _no_header(
    splits: Mapping[str, Sequence[Record]], names: Sequence[str], request: Request
) -> ValueError:
    """Why no line holds every name, told of the line that is most like a header."""
    candidates: list[Sequence[str]] = []
    for delimiter, records in splits.items():
        if delimiter != " " or len(splits) == 1 or not any(len(c) > 1 for c in candidates):
            candidates += [record.cells for record in records]
    best = max(candidates, key=lambda c: (count_named(c, names), sum(map(bool, c))))
    if any("\0" in cell for cell in best):
        return ValueError("it holds zero bytes: give --encoding utf-16-le if it is such text")
    try:
        locate(best, request)
    except ValueError as error:
        if count_named(best, names):
            return error
        if any(map(_NUMBER.fullmatch, best)):
            return ValueError(f"{error} (if the table has no header, give --no-header)")
        if len(best) == 1:
            return ValueError(f"{error} (if these are several columns, give --delimiter)")
        return error
    raise AssertionError("a line with every name is a header")
