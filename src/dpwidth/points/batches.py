"""What a reader hands over: columns and ids, in which each cell was judged alone."""

import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.terms.arrays import Column

#: Some rows: a stretch, a mask or their numbers.
Rows = slice | NDArray[Any]


class Ids(NamedTuple):
    """Who each row belongs to: equal keys mean one person. A key is arbitrary where `missing`."""

    keys: NDArray[np.int64]
    missing: NDArray[np.bool_]

    def rows(self, chosen: Rows) -> "Ids":
        """Those of some of the rows."""
        return Ids(self.keys[chosen], self.missing[chosen])


class Cells(NamedTuple):
    """A file's column that is compared with listed values: as ids, and as it was written."""

    ids: Ids
    #: The cells that are text, and None for the others.
    texts: NDArray[np.object_]
    is_text: NDArray[np.bool_]
    #: Where a code such as "Refused" is one that the file declares missing.
    declared_missing: NDArray[np.bool_]

    def rows(self, chosen: Rows) -> "Cells":
        """Those of some of the rows."""
        return Cells(
            self.ids.rows(chosen),
            self.texts[chosen],
            self.is_text[chosen],
            self.declared_missing[chosen],
        )


class Dates(NamedTuple):
    """A column of dates: some texts, and which of them each row has."""

    texts: Sequence[str]
    codes: NDArray[np.intp]
    #: Whether some were typed times with a zone, to which a loader may have converted them.
    has_instants: bool = False

    def rows(self, chosen: Rows) -> "Dates":
        """Those of some of the rows."""
        return self._replace(codes=self.codes[chosen])


class Numbers(NamedTuple):
    """A column to cut into ranges. An empty cell is NaN, and an unreadable one infinite."""

    values: Column
    #: The type of float that they were stored in.
    floats: Any = np.float64

    def rows(self, chosen: Rows) -> "Numbers":
        """Those of some of the rows."""
        return self._replace(values=self.values[chosen])


#: A column besides the coordinates and the ids.
Label = Ids | Cells | Dates | Numbers


class Batch(NamedTuple):
    """Consecutive rows as they were read: one array for each column of the bounds."""

    columns: Sequence[NDArray[Any]]
    ids: Ids | None
    #: Further columns that were asked for. Names are a frame's ids, or a file's cells.
    labels: tuple[Label, ...] = ()
    #: Each row's place in the list of groups, or -1 if its group is not listed.
    group: NDArray[np.int32] | None = None

    def rows(self, chosen: Rows) -> "Batch":
        """Some of the rows."""
        return self._replace(
            columns=[column[chosen] for column in self.columns],
            ids=self.ids and self.ids.rows(chosen),
            labels=tuple(label.rows(chosen) for label in self.labels),
            group=None if self.group is None else self.group[chosen],
        )


def as_floats(column: NDArray[Any]) -> Column:
    """One column as float64, without a copy if it is that already."""
    if column.dtype == object:
        return np.fromiter(map(_as_float, column), np.float64, len(column))
    with np.errstate(all="ignore"):
        return np.ma.filled(column.astype(np.float64, copy=False), np.nan)


def _as_float(cell: Any) -> float:
    readable = isinstance(cell, numbers.Real | Decimal | np.bool_ | str)
    try:
        return float(cell) if readable else math.nan
    except (OverflowError, TypeError, ValueError):
        return math.nan
