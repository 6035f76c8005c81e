"""Columns that are set off by spaces, where a blank cell leaves no mark but its place."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.layout import Layout, could_be_number

_WORD = re.compile(r'"(?:[^"]|"")*+"(?!\S)|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")
_LETTER = re.compile(r"[^\W\deE]")


def single_spaced(line: str) -> str:
    """The line with one space between its cells."""
    return re.sub(r"[ \t]+", " ", line.strip(" \t"))


class Alignment:
    """Places a line's cells by that line and the header alone. The header may be empty."""

    def __init__(self, header: str, dialect: Dialect, layout: Layout, numbers: int) -> None:
        self.dialect, self.layout, self.numbers = dialect, layout, numbers
        self.has_header, self.first_row = bool(header), ""
        bare = re.sub(r"^#+", lambda marks: " " * len(marks[0]), header.expandtabs())
        spans = [word.span() for word in _WORD.finditer(bare)]
        self.spans = spans if len(spans) == layout.width - layout.row_names else []
        self.ends = [end for _, end in self.spans]

    def placed(self, line: str, cells: list[str], number: int) -> list[str]:
        """The row, given its `cells` in order. Raises if it is short and they fit no one place."""
        width = self.layout.width
        if not self.has_header:
            self.first_row = self.first_row or line
            if len(cells) != width:
                return self._unlike_first(line, cells, number)
        if len(cells) == width and not _LETTER.search(line) and not self.layout.row_names:
            return cells
        by_phrase = self._under_names(_PHRASE, line) if "  " in line.strip() else None
        if self.layout.row_names:
            # A line that can be read without a row name must not be read with one.
            return cells if by_phrase is None else by_phrase
        if by_phrase is not None or len(cells) >= width:
            return by_phrase or cells
        by_space = self.dialect.cells(line)
        readings = [self._under_names(_WORD, line), by_space if len(by_space) == width else None]
        found = {tuple(reading) for reading in readings if reading is not None}
        if found and "  " not in line.rstrip().expandtabs():
            # It has no room for a blank, so its cells may lie under other names by chance.
            found.add((*cells, *[""] * (width - len(cells))))
        if len(found) == 1:
            return list(found.pop())
        if sum(map(could_be_number, cells)) < self.numbers:
            # It is no point, wherever its cells belong.
            return ["-" * any(cells)] * width
        raise ValueError(
            f"line {number} has {len(cells)} of {width} cells, and its spaces do not show which "
            "are blank: write NA in them, or save the table with commas"
        )

    def _unlike_first(self, line: str, cells: list[str], number: int) -> list[str]:
        """With no header, cells stay in their order. The first row decides only whether to stop."""
        width = self.layout.width
        if sum(map(could_be_number, cells)) < self.numbers:
            return ["-"] * width
        words = zip(
            *(_WORD.finditer(row.expandtabs()) for row in (line, self.first_row)), strict=False
        )
        is_flush = all(a.start() == b.start() or a.end() == b.end() for a, b in words)
        if len(cells) < width and (is_flush or "  " not in line.rstrip().expandtabs()):
            return [*cells, *[""] * (width - len(cells))]
        raise ValueError(
            f"line {number} has {len(cells)} cell{'s' * (len(cells) != 1)} and the first row has "
            f"{width}: write NA in blank cells and quote those with spaces, or save the table with "
            "commas"
        )

    def _under_names(self, piece: re.Pattern[str], line: str) -> list[str] | None:
        """The row, if each piece lies under a name of its own, flush with its start or end."""
        cells = [""] * len(self.spans)
        for match in piece.finditer(line.expandtabs()):
            start, end = match.span()
            index = bisect_right(self.ends, start)
            under = [span for span in self.spans[index : index + 2] if span[0] < end]
            if len(under) != 1 or cells[index] or (start != under[0][0] and end != under[0][1]):
                return None
            words = self.dialect.cells(match[0])
            if _are_numbers(words):
                return None
            cells[index] = " ".join(words)
        return cells or None


def _are_numbers(words: Sequence[str]) -> bool:
    return len(words) > 1 and all(map(could_be_number, words))
