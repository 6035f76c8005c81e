"""Formulas in a workbook that no spreadsheet has calculated.

A program that writes a formula cannot calculate it. It stores 0 or nothing as the value, and
usually marks the workbook to be calculated when it is opened.
"""

import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from dpwidth.readers.tables.workbook import main_part

_STRICT = "{http://purl.oclc.org/ooxml/"


def awaits_calculation(path: Path) -> bool:
    """Whether the workbook is so marked. openpyxl takes the mark for granted where it is absent."""
    with zipfile.ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read(main_part(archive)))
    if book.tag.startswith(_STRICT):
        raise ValueError(
            "it is a Strict Open XML workbook, which is not read: save it as an Excel Workbook "
            "(.xlsx), or as CSV"
        )
    return any(
        settings.get("fullCalcOnLoad") in ("1", "true")
        or settings.get("calcCompleted") in ("0", "false")
        for settings in book.iterfind("{*}calcPr")
    )


def refuse_formulas(row: Iterable[Any], indices: Collection[int]) -> None:
    """Raise if a formula among these cells, loaded with their formulas, fills a wanted column."""
    for cell in row:
        if cell.data_type == "f" and any(index + 1 in _columns(cell) for index in indices):
            raise ValueError(
                f"cell {cell.coordinate} is a formula that has never been calculated: open the "
                "file in a spreadsheet, recalculate it and save it"
            )


def _columns(cell: Any) -> range:
    """An array formula stands in the first cell of its range only."""
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped, unused-ignore]

    first, _, last, _ = range_boundaries(getattr(cell.value, "ref", None) or cell.coordinate)
    return range(first, last + 1)
