"""Excel workbooks, through openpyxl. A sheet's wanted cells then take the path of a CSV file's."""

import csv
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import text_column
from dpwidth.readers.id_numbers import refuse_rounded_by_excel
from dpwidth.readers.tables.delimited import scan_of
from dpwidth.readers.tables.engine import Job, cause, fetch
from dpwidth.readers.tables.formulas import awaits_calculation, refuse_formulas
from dpwidth.readers.tables.further import refuse_filled
from dpwidth.readers.tables.header import (
    HEAD_LINES,
    Record,
    find_layout,
    refuse_other_header,
    with_person,
)
from dpwidth.readers.tables.layout import Layout, could_be_number
from dpwidth.readers.tables.names import NoColumnError, SharedNameError, fold, reworded, shown
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.sheet_marks import marks_of, unmerged


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns of the one sheet that has them. A formula gives its saved value."""
    body = job.scratch / "sheet.csv"
    try:
        # A column with no value at all may be of formulas too, from a writer that sets no mark.
        request, is_full = _copy(path, job.request, body, formulas=awaits_calculation(path))
        if not is_full:
            _copy(path, job.request, body, formulas=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError) as error:
        raise ValueError(
            f"it is not a readable workbook ({cause(error)}): save it again as xlsx, without a "
            "password, or check --format"
        ) from None
    count, keyed = len(request.names) + len(request.keyed), len(request.keyed)
    request = request._replace(options=replace(request.options, quotes=True), alone=False)
    layout = Layout(",", 0, count + 1, list(range(1, count + 1)))
    job = job._replace(request=request)
    scan = scan_of(body, layout, job, parallel=False)
    # Each keyed cell is there twice, the second time only if it is text.
    pairs = zip(scan.keyed[:keyed], scan.keyed[keyed:], strict=True)
    columns = [text_column(str(cell))._replace(text=str(text)) for cell, text in pairs]
    return fetch(replace(scan, keyed=columns), job)


def _copy(path: Path, request: Request, target: Path, *, formulas: bool) -> tuple[Request, bool]:
    """Write the wanted cells, and refuse `formulas`.

    It returns the settled request, and False if an unchecked formula may be why a column is empty.
    """
    try:
        import openpyxl  # type: ignore[import-untyped, unused-ignore]
    except ImportError:
        raise ValueError("reading xlsx needs openpyxl: pip install 'dpwidth[xlsx]'") from None
    # openpyxl warns of styles and extensions that it does not know; none bears on a value.
    with (
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=not formulas)) as book,
    ):
        find = partial(_choose, book.worksheets)
        (sheet, layout), request = with_person(find, lambda found: found[1], request)
        marks = marks_of(path, sheet.title)
        # Cells that know their type are much slower to get than values.
        checked = layout.indices if formulas and marks.has_formulas else ()
        start = request.options.skip + layout.start
        rows = unmerged(_rows(sheet, start, checked), marks.merged, start + 1)
        return request, _write(rows, layout, request, target) or formulas or not marks.has_formulas


def _choose(sheets: Sequence[Any], request: Request) -> tuple[Any, Layout]:
    name = request.options.sheet
    titles = ", ".join(shown(sheet.title) for sheet in sheets)
    if name is not None:
        chosen = [sheet for sheet in sheets if fold(sheet.title) == fold(name)]
    else:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if not sheets:
        raise ValueError("it has no sheet of cells: save the table in one")
    if not chosen and name is None:
        raise ValueError(f"all its sheets are hidden: give --sheet one of {titles}")
    if not chosen:
        raise ValueError(f"there is no sheet {name!r}: give --sheet one of {titles}")
    by_name = request.options.header and request.sought
    if not by_name and len(chosen) > 1:
        chosen = [sheet for sheet in chosen if _may_have_point(sheet, request)] or chosen
    found, errors, rivals = [], [], []
    for sheet in chosen:
        head = islice(_rows(sheet, request.options.skip), HEAD_LINES)
        records = [Record([_text(cell) for cell in row], end) for end, row in enumerate(head, 1)]
        width = max((len(record.cells) for record in records), default=0)
        padded = [Record([*r.cells, *[""] * (width - len(r.cells))], r.end) for r in records]
        try:
            found.append((sheet, find_layout({",": padded}, request)))
        except ValueError as error:
            errors.append(reworded(error, f"in sheet {shown(sheet.title)}, {error}"))
            # Any other fault may be one row's, and no row may pick the sheet.
            if isinstance(error, NoColumnError | SharedNameError):
                continue
        rivals.append(shown(sheet.title))
    if len(rivals) > 1:
        have = "all have" if by_name else "could all have"
        raise ValueError(
            f"the sheets {', '.join(rivals)} {have} these columns: pick one with --sheet"
        )
    if not found:
        # A sheet that has the columns has the more telling fault.
        first = min(errors, key=lambda error: isinstance(error, NoColumnError))
        raise reworded(first, f"{first} (--sheet takes {titles})") if len(errors) > 1 else first
    return found[0]


def _may_have_point(sheet: Any, request: Request) -> bool:
    """Every row is tried, so that no rows on top can hide the others."""
    numbers = (sum(could_be_number(_text(cell)) for cell in row) for row in _rows(sheet, 0))
    return any(count >= len(request.columns) for count in numbers)


def _rows(sheet: Any, skip: int, wanted: Sequence[int] = ()) -> Iterator[Sequence[Any]]:
    # Some writers record too small a size, at which openpyxl would stop without a word.
    sheet.reset_dimensions()
    for row in islice(sheet.iter_rows(values_only=not wanted), skip, None):
        if wanted:
            refuse_formulas(row, wanted)
        yield [cell.value for cell in row] if wanted else row


def _write(
    rows: Iterable[tuple[int, Sequence[Any]]], layout: Layout, request: Request, target: Path
) -> bool:
    filled, count = set[int](), len(request.columns)
    marks = [request.options.decimal or "."] * len(request.columns) + ["."] * len(request.keyed)
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for line, row in rows:
            if any(_text(cell).strip() for cell in row):
                cells = [row[index] if index < len(row) else None for index in layout.indices]
                if request.options.header and not {*map(type, cells[:count])} <= {int, float}:
                    refuse_other_header([*map(_text, row)], line, layout, request)
                if request.alone and len(row) > count:
                    _refuse_unnamed([*map(_text, row)], layout, request)
                filled.update(place for place, cell in enumerate(cells) if cell is not None)
                if request.person is not None:
                    refuse_rounded_by_excel(cells[len(request.columns)])
                # The label is never empty, so a row without the wanted cells still counts.
                texts = (cell if isinstance(cell, str) else "" for cell in cells[count:])
                writer.writerow([_text(row[0]).strip() or "-", *map(_text, cells, marks), *texts])
    return len(filled) == len(layout.indices)


def _refuse_unnamed(cells: Sequence[str], layout: Layout, request: Request) -> None:
    if layout.is_point(cells, len(request.columns)):
        refuse_filled(request, cells, layout.indices[: len(request.columns)])


def _text(cell: Any, mark: str = ".") -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return "" if cell is None else str(cell)
