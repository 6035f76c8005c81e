"""CSV in which text stays text. A spreadsheet would run a cell that begins like a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dpwidth.present.words import printable

_NEGATIVE = re.compile(r"-(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Some spreadsheets cut a line at its semicolons or tabs, quoted or not, and so at its line breaks.
_FORMULA = re.compile(r'\A(?=[\t\n])|(?:\A|(?<=[;\t\n]))(?=(?:[^\S\t\n]|")*[-=+@])')
# Numbers are turned into text this many rows at a time.
_BATCH = 2**16


def header(names: Iterable[str]) -> bytes:
    """The first line."""
    return lines([printable(name)] for name in names)


def lines(columns: Iterable[Sequence[Any] | np.ndarray]) -> bytes:
    """A line for each row of these columns, in UTF-8. None is an empty cell.

    >>> print(lines([["=1+1", "-1.5", "a;@b"], [-2, None, 0.5]]).decode(), end="")
    '=1+1,-2
    -1.5,
    a;'@b,0.5
    """
    cells = [
        column.tolist()
        if isinstance(column, np.ndarray) and column.dtype.kind in "if"
        else map(_cell, column)
        for column in columns
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*cells, strict=True))
    return text.getvalue().encode()


def number_lines(rows: np.ndarray, digits: Sequence[int], rest: Sequence[Any]) -> Iterator[bytes]:
    """Many rows of numbers, with so many significant digits a column, and then the same cells.

    >>> b"".join(number_lines(np.array([[1 / 3, -2.0]]), [3, 3], ["=5%"]))
    b"0.333,-2,'=5%\\n"
    """
    line = b"".join(b"%%.%dg," % count for count in digits)
    line += lines([cell] for cell in rest).replace(b"%", b"%%")
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        yield line * len(batch) % tuple(batch.ravel().tolist())


def _cell(value: Any) -> str:
    if type(value) in (int, float):
        return str(value)
    # The csv module leaves a lone carriage return unquoted, where it would end the row.
    text = "" if value is None else re.sub(r"\r\n?", "\n", str(value))
    return text if _NEGATIVE.fullmatch(text) else _FORMULA.sub("'", text)
