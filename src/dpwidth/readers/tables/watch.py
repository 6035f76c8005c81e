"""Stopping at any line, however far down, that puts the header in doubt."""

import re
import unicodedata

from dpwidth.readers.tables.aligned import single_spaced
from dpwidth.readers.tables.dialect import Dialect
from dpwidth.readers.tables.header import refuse_other_header
from dpwidth.readers.tables.layout import Layout, could_be_number
from dpwidth.readers.tables.names import fold
from dpwidth.readers.tables.options import Request
from dpwidth.readers.tables.top import Top


class Watch:
    """Looks through blocks of lines for a second header, and for rows of a rival layout."""

    def __init__(self, top: Top, request: Request) -> None:
        self.top, self.request = top, request
        signs = [layout.delimiter for layout in (top.layout, *top.rivals)]
        self.dialects = {sign: Dialect(sign, request.options.quotes) for sign in signs}
        names = request.sought if request.options.header else []
        self.words = [word for name in names for word in fold(name).split()]
        word = re.escape(max(self.words, key=len, default=""))
        self.mention = re.compile(rf"{word}(?<!\w{word})(?!\w)")

    def check(self, block: str, number: int) -> None:
        """Raise if a line of the block, which starts with line `number`, is either."""
        if self._may_name_columns(block):
            self._refuse_headers(block, number)
        self.check_rivals(block, number)

    def check_rivals(self, block: str, number: int) -> None:
        """Raise if a line of the block is a point that a rival layout would read otherwise."""
        for rival in self.top.rivals:
            self._refuse_rival(rival, block, number)

    def _may_name_columns(self, block: str) -> bool:
        """A test that is far quicker than a search, and that a block of numbers fails."""
        letters = set("".join(self.words))
        return bool(letters) and (
            not block.isascii() or all(sign in block or sign.upper() in block for sign in letters)
        )

    def _refuse_headers(self, block: str, number: int) -> None:
        folded = unicodedata.normalize("NFKC", block).casefold()
        if not all(word in folded for word in self.words):
            return
        lines: list[str] = []
        index = position = 0
        while match := self.mention.search(folded, position):
            lines = lines or block.split("\n")
            index += folded.count("\n", position, match.start())
            cells = self._cells(lines[index], self.top.layout)
            refuse_other_header(cells, number + index, self.top.layout, self.request)
            position = folded.index("\n", match.start())

    def _refuse_rival(self, rival: Layout, block: str, number: int) -> None:
        # A line without any space is still a row of the first column between spaces.
        needed = "" if rival.delimiter == " " and not any(rival.indices) else rival.delimiter
        for index, line in enumerate(block.split("\n") if needed in block else ()):
            if needed in line and self._is_read_otherwise(line, rival):
                first, second = (_spelled(each.delimiter) for each in (self.top.layout, rival))
                raise ValueError(
                    f"line {number + index} can be split in two ways: give --delimiter {first} or "
                    f"--delimiter {second}"
                )

    def _is_read_otherwise(self, line: str, rival: Layout) -> bool:
        layout, count = self.top.layout, len(self.request.columns)
        theirs, ours = self._cells(line, rival), self._cells(line, layout)
        if rival.is_point(theirs, count):
            return rival.wanted(theirs) != layout.wanted(ours)
        # Between spaces, a blank cell, a row name or a phrase moves the numbers.
        moved = rival.delimiter == " " and sum(map(could_be_number, theirs)) >= count
        return moved and not layout.is_point(ours, count)

    def _cells(self, line: str, layout: Layout) -> list[str]:
        spaced = layout.delimiter == " "
        return self.dialects[layout.delimiter].cells(
            single_spaced(line.lstrip("#")) if spaced else line
        )


def _spelled(delimiter: str) -> str:
    return {"\t": "tab", " ": "space"}.get(delimiter, f"'{delimiter}'")
