"""Which range of a `Cut` each row is in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Numbers, as_floats
from dpwidth.readers.dates.forms import Flaw
from dpwidth.readers.libraries import as_series
from dpwidth.readers.unplaced import Unplaced
from dpwidth.readers.value_cells import numbers_in_file
from dpwidth.terms.cuts import Cut


class CutPlacer:
    """A cell's range depends on that cell alone. What is `seen` of them can only stop a run."""

    def __init__(self, cut: Cut, column: str, *, command: bool) -> None:
        self.seen, self._at, self._command = Unplaced(column, "number"), cut.at, command

    def places(self, numbers: Numbers) -> NDArray[np.int32]:
        """For each cell, the place of its range in the list, or -1."""
        values = numbers.values
        ends = np.array([_least(end, numbers.floats) for end in self._at])
        places = np.searchsorted(ends, values, side="right").astype(np.int32)
        places[~np.isfinite(values)] = -1
        self.seen.rows += len(values)
        self.seen.add(Flaw.BLANK, int(np.count_nonzero(np.isnan(values))))
        self.seen.add(Flaw.UNREADABLE, int(np.count_nonzero(np.isinf(values))))
        return places

    def refuse_misreading(self) -> None:
        """Raise if the cells, taken together, were probably misread."""
        self.seen.refuse_many(self._command)


def _least(end: float, floats: Any) -> float:
    """The least float of this type that is written as `end` or more. 0.7 may be 0.69999999."""
    with np.errstate(over="ignore"):
        near = floats(end)
        return float(near if float(str(near)) >= end else np.nextafter(near, floats(np.inf)))


def in_frame(column: Any, label: str) -> Numbers:
    """A column in memory, which is held to the rule for coordinates."""
    from dpwidth.readers.values import numbers_in

    series = as_series(column)
    stored = getattr(column, "dtype", None) if series is None else series.dtype
    return Numbers(as_floats(numbers_in(column, label)), _floats(str(stored)))


def in_file(column: Any, label: str) -> Numbers:
    """A column of a format that is parsed in Python."""
    floats = _floats(str(getattr(column, "dtype", getattr(column, "type", None))))
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return Numbers(as_floats(column), floats)
    cells = column.to_pylist() if hasattr(column, "to_pylist") else column
    values = numbers_in_file(cells, label, inferred=True)
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if isinstance(cells[row], str) and any(map(str.isdigit, cells[row])):
            values[row] = np.inf
    return Numbers(values, floats)


def _floats(stored: str) -> Any:
    if stored.lower() in ("float16", "halffloat"):
        return np.float16
    return np.float32 if stored.lower() in ("float32", "float") else np.float64
