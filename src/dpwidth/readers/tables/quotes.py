"""Telling a cell of several lines from rows that a stray quote has swallowed.

Claim: unless the data holder gives --trust-quotes, a record that would be a point by itself gives
the same wanted cells whatever lines surround it, or the reader stops with or without those lines.
"""

from collections.abc import Iterator, Sequence

from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.layout import Layout
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.text import LONGEST_LINE

_REMEDY = "mend it, or give --no-quotes if quotes are plain text"


def record_lines(dialect: Dialect, first: str, rest: Iterator[str]) -> list[str] | None:
    """The lines of the record that starts with `first`. None if a quote is out of place."""
    if dialect.is_whole(first):
        return [first]
    if not dialect.opens(first):
        return None
    lines, size = [first], len(first.encode())
    for line in rest:
        lines.append(line)
        size += len(line.encode()) + 1
        if size > LONGEST_LINE:
            return None
        if dialect.closes(line):
            return lines
        if not dialect.continues(line):
            return None
    return None


def stray_quote(line: int) -> ValueError:
    """The error for a quote that is never closed, or is closed in the middle of a cell."""
    return ValueError(f"line {line} has a stray quote: {_REMEDY}")


def _swallowed(quote: int, line: int) -> ValueError:
    return ValueError(
        f"a quote on line {quote} swallows line {line}, which looks like a row: {_REMEDY}, or "
        "--trust-quotes if this is one cell of several lines"
    )


class QuoteGuard:
    """Refuses the records whose quotes could join one person's line to another's."""

    def __init__(self, dialect: Dialect, layout: Layout, request: Request) -> None:
        self.dialect, self.layout, self.numbers = dialect, layout, len(request.columns)
        self.trusting = request.options.trust_quotes
        # Without a header that was known by its names, the width is some row's.
        self.knows_width = request.options.header and bool(request.sought)
        #: The record that would be open, had the last closing quote been an opening one.
        self.shadow: list[str] = []
        self._shadow_lines = (0, 0)

    def check(self, lines: Sequence[str], cells: Sequence[str], number: int) -> None:
        """Raise if the record of these lines and cells, from line `number` on, is in doubt."""
        if self.trusting:
            return
        if len(lines) == 1 and self._could_lend(lines[0]):
            raise ValueError(
                f"line {number} has a stray quote, which could close one on an earlier line: "
                f"{_REMEDY}, or --trust-quotes if others enclose cells"
            )
        for offset, line in enumerate(lines[1:], 1):
            if self._is_swallowed(line, lines[0], cells):
                raise _swallowed(number, number + offset)
        for line in lines:
            if self.shadow and self._ends_hidden_point(line):
                raise _swallowed(*self._shadow_lines)
        if len(lines) > 1 and self.dialect.opens(lines[-1]):
            self.shadow, self._shadow_lines = [lines[-1]], (number, number + len(lines) - 1)

    def _ends_hidden_point(self, line: str) -> bool:
        """A stray quote turns a row inside out if its cell starts and ends with a line's end."""
        if '"' not in line.replace('""', ""):
            return False
        record = [*self.shadow, line]
        self.shadow = record if self.dialect.continues(line) else []
        cells = self.dialect.cells("\n".join(record))
        return self.dialect.closes(line) and self.layout.is_point(cells, self.numbers)

    def _is_swallowed(self, line: str, first: str, record: Sequence[str]) -> bool:
        dialect, layout = self.dialect, self.layout
        if line.count('"') % 2 == 0 and dialect.is_whole(line):
            return self._is_row(dialect.cells(line))
        cells, inside = dialect.unclosed(line)
        if not self._is_row(cells):
            return False
        if self._has_number_among(inside) or len(record) < layout.width:
            return True
        # What follows an honest cell's last quote often looks like a row, but a short one.
        if len(cells) < layout.width and self.knows_width:
            return False
        moved = layout.wanted(cells, self.numbers) != layout.wanted(record, self.numbers)
        fits = len(cells) == layout.width or not self.knows_width
        return (moved and fits) or self._is_row(dialect.unopened(first))

    def _could_lend(self, line: str) -> bool:
        """Whether a line could pass for the end of another's cell, and lend it wanted cells."""
        if line.count('"') % 2 == 0 or not self.dialect.closes(line):
            return False
        cells, inside = self.dialect.unclosed(line)
        lent = [inside <= index for index in self.layout.indices]
        if not any(lent) or (self._is_row(cells) and self._has_number_among(inside)):
            return False
        return not all(lent) or len(cells) != self.layout.width

    def _is_row(self, cells: Sequence[str]) -> bool:
        return self.layout.is_row(cells, self.numbers)

    def _has_number_among(self, count: int) -> bool:
        return min(self.layout.indices[: self.numbers]) < count
