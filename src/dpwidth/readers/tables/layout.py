"""Where a table's wanted cells are, and whether some cells look like one of its rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SIGNS = r"\s.,'’()+−–－＋．，_$€£¥₹°\u200b\u200e\u200f\ufeff-"
_NUMBER = re.compile(
    rf"[{_SIGNS}]*+(\d[\d{_SIGNS}]*+(e[\d{_SIGNS}]*+)?|inf(inity)?[{_SIGNS}]*+)", re.IGNORECASE
)
_ANGLE = rf"""[NSEW]?[{_SIGNS}]*+\d[\d"″”′´º˚:{_SIGNS}]*+(e[+-]?\d++)?[NSEW]?"""
_DEGREES = re.compile(
    rf"(?s:.*\n(?=\())?[\s(\[]*+((SRID=\d+;\s*)?(MULTI)?POINT[\sZM(]*+)?({_ANGLE}[\s;,]*+){{1,4}}"
    r"[\s)\]]*+",
    re.IGNORECASE,
)
_PAIR = re.compile(r"POINT[ ZM]*\(|\d\.\d+\W{0,2}[NSEW]?[,; ]+[NSEW+-]?\d+[.°]", re.IGNORECASE)
_GAP = re.compile(r"\s*(|NA|N/A|NaN|NULL|\.)\s*", re.IGNORECASE)


def could_be_number(cell: str) -> bool:
    """True of every cell that is read as a number or a place. It decides only whether to stop."""
    return bool(_NUMBER.fullmatch(cell) or _DEGREES.fullmatch(cell))


def could_be_point(cell: str) -> bool:
    """Whether the cell seems to hold two coordinates."""
    return could_be_number(cell) and _PAIR.search(cell) is not None


class Layout(NamedTuple):
    """The data start after `start` lines. `indices` are those of the numbers, then the keyed."""

    delimiter: str
    start: int
    width: int
    indices: list[int]
    # Whether each row starts with a name that has no cell in the header, as R writes them.
    row_names: bool = False
    # The header's cells, in the places of a row's.
    header: Sequence[str] = ()

    def wanted(self, cells: Sequence[str], count: int | None = None) -> list[str]:
        """The first `count` wanted cells of a row, or all. A short row's last cells are empty."""
        return [cells[index] if index < len(cells) else "" for index in self.indices[:count]]

    def is_point(self, cells: Sequence[str], numbers: int) -> bool:
        """Whether the first `numbers` wanted cells could all be numbers."""
        return all(map(could_be_number, self.wanted(cells, numbers)))

    def is_row(self, cells: Sequence[str], numbers: int) -> bool:
        """Whether the cells are a point, or a row of full width with numbers missing."""
        gaps = len(cells) == self.width > 1
        return all(
            could_be_number(cell) or (gaps and _GAP.fullmatch(cell))
            for cell in self.wanted(cells, numbers)
        )
