"""What openpyxl's quick reading of a sheet's values leaves out: formulas and merged cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from dpwidth.readers.tables.workbook import sheet_part

_TAG = re.compile(rb"""<(?:\w+:)?(?:f[\s/>]|mergeCell\s[^>]*?ref\s*=\s*["']([^"']+))""")
_BLOCK = 2**20


class Marks(NamedTuple):
    """`merged` has the ranges that start in each row: their first column's index, and last row."""

    has_formulas: bool
    merged: dict[int, list[tuple[int, int]]]


def marks_of(path: Path, title: str) -> Marks:
    """From a search of the sheet's XML, which costs a small part of parsing it."""
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped, unused-ignore]

    found, rest = set[bytes](), b""
    with ZipFile(path) as archive, archive.open(sheet_part(archive, title)) as source:
        while block := source.read(_BLOCK):
            # Without its zero bytes, a tag in UTF-16 is one in ASCII.
            whole, end, rest = (rest + block.replace(b"\0", b"")).rpartition(b">")
            found.update(_TAG.findall(whole + end))
    merged: dict[int, list[tuple[int, int]]] = {}
    for cells in found - {b""}:
        left, top, _, bottom = range_boundaries(cells.decode())
        if left and top and bottom > top:
            merged.setdefault(top, []).append((left - 1, bottom))
    return Marks(b"" in found, merged)


def unmerged(
    rows: Iterable[Sequence[Any]], merged: dict[int, list[tuple[int, int]]], first: int
) -> Iterator[tuple[int, Sequence[Any]]]:
    """The rows, numbered from `first`. A merged cell is in each of its rows that holds anything.

    It is stored in the first only, and which row that is depends on other people's.
    """
    spans: list[tuple[int, int, Any]] = []
    for line, row in enumerate(rows, first):
        cells = row
        spans = [span for span in spans if span[1] >= line]
        if spans and any(cell is not None for cell in row):
            cells = [*row, *[None] * (max(span[0] for span in spans) + 1 - len(row))]
            for index, _, value in spans:
                cells[index] = value
        spans += [(i, last, row[i]) for i, last in merged.get(line, ()) if i < len(row)]
        yield line, cells
