"""How a line of delimited text splits into cells.

Python's csv module does not tell where a quote opened or closed, which the checks here rest on.
"""

import re
from collections.abc import Iterable

import numpy as np

_INSIDE = '(?:[^"]++|"")*+'
# Put before a line, this makes it the rest of an open cell.
_OPENED = '"_'


class Dialect:
    """A delimiter, and whether quotes count. A quote opens a cell only at that cell's start."""

    def __init__(self, delimiter: str, quotes: bool) -> None:
        self.delimiter, self.quotes = delimiter, quotes
        sign, pad = re.escape(delimiter), "" if delimiter == " " else " *+"
        quoted = f'{pad}"{_INSIDE}"{pad}'
        loose, strict = f'(?:{quoted}|(?!{pad}")[^{sign}]*+)', f'(?:{quoted}|[^{sign}"]*+)'
        self._whole = re.compile(f"(?:{loose}{sign})*+{loose}")
        self._strict = re.compile(f"(?:{strict}{sign})*+{strict}")
        self._open = re.compile(f'((?:{strict}{sign})*+){pad}"({_INSIDE})')
        self._cell = re.compile(f'{pad}"({_INSIDE})"{pad}{sign}|([^{sign}]*){sign}')

    def cells(self, record: str) -> list[str]:
        """The cells of a record. A quote that encloses no whole cell is plain text."""
        if not self.has_quote(record):
            return record.split(self.delimiter)
        found = self._cell.findall(record + self.delimiter)
        return [bare or quoted.replace('""', '"') for quoted, bare in found]

    def join(self, cells: Iterable[str]) -> str:
        """A record of these cells, as RFC 4180 writes it."""
        if self.quotes:
            cells = ('"' + cell.replace('"', '""') + '"' for cell in cells)
        return self.delimiter.join(cells)

    def has_quote(self, text: str) -> bool:
        """Whether `text` holds a quote that counts."""
        return self.quotes and '"' in text

    def is_whole(self, line: str) -> bool:
        """Whether the line closes every cell that it opens."""
        return not self.has_quote(line) or self._whole.fullmatch(line) is not None

    def opens(self, line: str) -> bool:
        """Whether the line ends within a quoted cell."""
        return self._open.fullmatch(line) is not None

    def continues(self, line: str) -> bool:
        """Whether the line, begun within a quoted cell, also ends within one."""
        return self.opens(_OPENED + line)

    def closes(self, line: str) -> bool:
        """Whether the line, begun within a quoted cell, ends the record."""
        return self._strict.fullmatch(_OPENED + line) is not None

    def unopened(self, line: str) -> list[str]:
        """The line's cells, if the quote that it leaves open were not there."""
        match = self._open.fullmatch(line)
        return self.cells(match[1] + match[2] if match else line)

    def unclosed(self, line: str) -> tuple[list[str], int]:
        """The cells of a line begun within a quoted cell, and how many lie in that cell."""
        head = re.match(_INSIDE, line)
        assert head is not None
        inside = head[0].split(self.delimiter)
        return inside + self.unopened(line[head.end() + 1 :])[1:], len(inside)

    def is_regular(self, block: str) -> bool:
        """Whether each line of a block is one record of RFC 4180, which all parsers read alike."""
        if not self.has_quote(block):
            return True
        if not self.delimiter.isascii():
            return False
        signs = np.frombuffer(block.encode(), np.uint8)
        marks = np.flatnonzero((signs == ord('"')) | (signs == ord("\n")))
        is_quote = signs[marks] == ord('"')
        pairs = np.flatnonzero(is_quote)
        if len(pairs) % 2 or (pairs[1::2] - pairs[::2] != 1).any():
            return False
        # A block ends with a line's end, which index -1 finds for a quote at its very start.
        outside = signs[np.concatenate([marks[pairs[::2]] - 1, marks[pairs[1::2]] + 1])]
        allowed = (outside == ord(self.delimiter)) | (outside == ord("\n")) | (outside == ord('"'))
        return bool(allowed.all())
