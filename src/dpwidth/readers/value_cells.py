"""Cells of any type as numbers. Text is judged cell by cell, as in a file."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import as_floats
from dpwidth.terms.arrays import Column

_POINTED = re.compile(r" *[+-]?[1-9][0-9]{0,2}\.[0-9]{3} *")
_PROOF = re.compile(rf"(?!{_POINTED.pattern}$) *[+-]?[0-9]*\.[0-9]+ *")
# pandas does not keep a column text for one of these, as it does for a space or #DIV/0!.
_GAPS = ("", "NA", "N/A", "NaN", "nan", "NULL", "null")
# Loaders make truth values of these. Among numbers the answers are not: T is a trace of rain.
_TRUTH, _ANSWERS = {"true": 1, "false": 0}, ("yes", "no", "t", "f")


def numbers_in_file(cells: Sequence[Any], label: str) -> Column:
    """Cells that no loader has seen, as numbers."""
    return of_cells(np.fromiter(cells, object, len(cells)), label, loaded=False)


def of_cells(cells: NDArray[Any], label: str, *, loaded: bool) -> Column:
    """If `loaded`, the cells may be text only because one of them is odd."""
    values = as_floats(cells)
    unread = {row: _text(cells[row]) for row in np.flatnonzero(np.isnan(values)).tolist()}
    odd = {row: text for row, text in unread.items() if text not in _GAPS}
    if not odd:
        return values
    from dpwidth.readers.tables.cells import read_numbers

    # The others may put a cell like 1.234 in doubt, and one like 1.5 bears it out.
    texts = {row: text for row, text in odd.items() if any(map(str.isdigit, text))}
    pointed = _first(_POINTED.fullmatch, cells)
    proof = _first(_PROOF.fullmatch, cells) if pointed else []
    if asked := [*texts.values(), *pointed, *proof]:
        values[list(texts)] = read_numbers(asked, label, unsure=loaded)[: len(texts)]
    if loaded:
        words = {row: text.strip().lower() for row, text in odd.items()}
        if sum(word in _ANSWERS for word in words.values()) > np.count_nonzero(~np.isnan(values)):
            raise ValueError(f"{label} holds yes and no as text: make plain numbers of them first")
        for row, word in words.items():
            values[row] = _TRUTH.get(word, values[row])
    return values


def _first(test: Callable[[str], Any], cells: NDArray[Any]) -> list[str]:
    return [*islice((cell for cell in cells if isinstance(cell, str) and test(cell)), 1)]


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        cell = cell.encode(errors="replace")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else ""
