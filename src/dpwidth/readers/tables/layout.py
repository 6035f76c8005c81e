"""Where a table's wanted cells are, and whether some cells look like one of its rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SIGNS = r"\s.,'’()+−–－＋．，_$€£¥₹°\u200b\u200e\u200f\ufeff-"
_NUMBER = re.compile(
    rf"[{_SIGNS}]*+(\d[\d{_SIGNS}]*+(e[\d{_SIGNS}]*+)?|inf(inity)?[{_SIGNS}]*+)", re.IGNORECASE
)
_GAP = re.compile(r"\s*(|NA|N/A|NaN|NULL|\.)\s*", re.IGNORECASE)


def could_be_number(cell: str) -> bool:
    """True of every cell that is read as a number. It decides only whether to stop."""
    return _NUMBER.fullmatch(cell) is not None


class Layout(NamedTuple):
    """The data start after `start` lines. `indices` are those of the numbers, then the person's."""

    delimiter: str
    start: int
    width: int
    indices: list[int]
    # Whether each row starts with a name that has no cell in the header, as R writes them.
    row_names: bool = False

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
