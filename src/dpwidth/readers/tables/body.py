"""The lines below the header, checked, as records that no other line can alter."""

import re
from collections import deque
from collections.abc import Iterator
from typing import TextIO

from dpwidth.readers.tables.aligned import Alignment, single_spaced
from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.further import refuse_filled
from dpwidth.readers.tables.names import shown
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.quotes import QuoteGuard, record_lines, stray_quote
from dpwidth.readers.tables.text import blocks
from dpwidth.readers.tables.top import Top
from dpwidth.readers.tables.watch import Watch


class Body:
    """One pass over a text, from its start, by `regular_blocks` or by `rows`."""

    def __init__(self, text: TextIO, top: Top, request: Request) -> None:
        self.top, self.request, self.layout = top, request, top.layout
        self.dialect = Dialect(top.layout.delimiter, request.options.quotes)
        self.guard = QuoteGuard(self.dialect, top.layout, request)
        # Whether some line was written anew, and whether some cell has several lines.
        self.mended = self.has_breaks = False
        self._blocks = self._watched(text)
        self._pending: deque[str] = deque()
        self._number = 0

    def regular_blocks(self) -> Iterator[str]:
        """The text as RFC 4180 would have it. Most blocks pass without being split."""
        for block in self._blocks:
            if self.dialect.is_regular(block) and not (self.guard.shadow and '"' in block):
                yield block
                continue
            self.mended = True
            yield "".join(
                (self.dialect.join(self._cells(line)) if '"' in line else line) + "\n"
                for line in self._lines(block)
            )

    def rows(self) -> Iterator[list[str]]:
        """The cells of each row that has any. Raises if a row does not fit the header."""
        layout, count = self.layout, len(self.request.columns)
        spaced = layout.delimiter == " "
        columns = Alignment(self.top.header, self.dialect, layout, count)
        for block in self._blocks:
            for line in self._lines(block):
                number = self._number
                cells = self._cells(single_spaced(line) if spaced else line)
                if not any(map(str.strip, cells)):
                    continue
                if spaced:
                    cells = columns.placed(line if number == self._number else "", cells, number)
                if len(cells) != layout.width or layout.row_names:
                    self._refuse_misfit(cells, line, number)
                if self.request.alone and layout.width > count and layout.is_point(cells, count):
                    refuse_filled(self.request, cells, layout.indices[:count])
                yield cells

    def _watched(self, text: TextIO) -> Iterator[str]:
        watch = Watch(self.top, self.request)
        skip = self.request.options.skip
        watch.check_rivals("\n".join(self.top.above), skip + 1)
        for number, block in blocks(text, skip + self.layout.start):
            if "\ufeff" in block:
                # Joined files each start with a byte-order mark, and only the first is decoded.
                block, self.mended = re.sub("(?m)^\ufeff+", "", block), True
            watch.check(block, number)
            self._number = number - 1
            yield block

    def _lines(self, block: str) -> Iterator[str]:
        """The lines of a block, and of any that a record runs into, less those that it took."""
        self._pending.extend(block.split("\n")[:-1])
        while self._pending:
            self._number += 1
            yield self._pending.popleft()

    def _following(self) -> Iterator[str]:
        yield from self._lines("")
        for block in self._blocks:
            yield from self._lines(block)

    def _cells(self, line: str) -> list[str]:
        """The cells of the record that starts with this line."""
        if not self.dialect.has_quote(line):
            return line.split(self.layout.delimiter)
        number, rest = self._number, self._following()
        spaced = self.layout.delimiter == " "
        lines = record_lines(self.dialect, line, map(single_spaced, rest) if spaced else rest)
        if lines is None:
            raise stray_quote(number)
        cells = self.dialect.cells("\n".join(lines))
        self.guard.check(lines, cells, number)
        self.has_breaks |= len(lines) > 1
        return cells

    def _refuse_misfit(self, cells: list[str], line: str, number: int) -> None:
        layout, options = self.layout, self.request.options
        if layout.row_names and not "".join(cells[layout.width - 1 :]).strip():
            raise ValueError(
                f"line {number} lacks a row name or its last cell: write NA in empty cells, or "
                "add a name for the first column to the header"
            )
        if any(map(str.strip, cells[layout.width :])):
            model = "the header" if options.header else "the first row"
            remedy = "check --delimiter and --skip"
            if options.header and number == options.skip + layout.start + 1:
                remedy = "give --row-names if the header has no cell for the first column"
            raise ValueError(
                f"line {number} ({shown(line)}) has more cells than {model}: put quotes around "
                f'any cell that holds the delimiter, as in "1,234", or {remedy}'
            )
