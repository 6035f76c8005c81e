"""A file's cells as numbers, for the formats that are parsed in Python. Each is judged alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dpwidth.points.batches import as_floats
from dpwidth.terms.arrays import Column

_TRUTH = {"true": 1, "false": 0}


def numbers_in_file(cells: Iterable[Any], label: str, *, inferred: bool = False) -> Column:
    """If `inferred`, the writer gave the column one type, which one odd cell may have made text."""
    plain = np.fromiter(map(_decoded, cells), object)
    values = as_floats(plain)
    unread = [row for row in np.flatnonzero(np.isnan(values)) if _is_text(plain[row])]
    if not unread:
        return values
    from dpwidth.readers.tables.cells import read_numbers

    # The others may put a cell like 1.234 in doubt, or bear it out.
    asked = [*plain[unread], *filter(_is_text, plain[~np.isnan(values)])]
    values[unread] = read_numbers(asked, label, unsure=inferred)[: len(unread)]
    for row in unread if inferred else ():
        values[row] = _TRUTH.get(plain[row].strip().lower(), values[row])
    return values


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str) and bool(cell)


def _decoded(cell: Any) -> Any:
    """JSON may hold half of a surrogate pair, which DuckDB would refuse."""
    if isinstance(cell, str):
        cell = cell.encode(errors="replace")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell
