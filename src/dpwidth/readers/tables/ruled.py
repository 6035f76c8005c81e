"""The column of a `Period` or a `Cut` out of DuckDB. `name` ends its name in SQL."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Dates, Numbers
from dpwidth.readers.dates.columns import of_array, of_shortened, shortened
from dpwidth.readers.id_keys import IdColumn
from dpwidth.readers.tables import cells


class Times(NamedTuple):
    """A column whose type makes it dates: milliseconds since 1970 in SQL, and how to read them."""

    milliseconds: str
    read: Callable[[NDArray[Any]], Dates] = of_array


class DateColumn:
    """Text is fetched without its seconds, so that few cells differ."""

    def __init__(self, column: IdColumn | Times, name: str) -> None:
        self._column, self._name = column, f"date{name}"

    def inner(self) -> list[str]:
        """What to select first. `outer` uses it."""
        column = self._column
        if isinstance(column, Times):
            cell = column.milliseconds
        elif column.decode is float:
            cell = column.value
        else:
            text = f"coalesce(CAST({column.text} AS VARCHAR), CAST({column.value} AS VARCHAR))"
            cell = f"CASE WHEN NOT {column.declared_missing} THEN {text} END"
        return [f"{cell} AS {self._name}"]

    def outer(self) -> list[str]:
        """The column that `read` takes."""
        is_typed = isinstance(self._column, Times) or self._column.decode is float
        return [self._name if is_typed else f"{shortened(self._name)} AS {self._name}"]

    def read(self, table: dict[str, Any]) -> Dates:
        """The cells among fetched rows."""
        column, fetched = self._column, table[self._name]
        if isinstance(column, Times):
            return column.read(np.ma.filled(fetched, np.iinfo(np.int64).min).view("M8[ms]"))
        if column.decode is float:
            return of_array(np.ma.filled(fetched, np.nan).astype(column.floats))
        return of_shortened(fetched)


class NumberColumn:
    """Text is read as a coordinate's is."""

    def __init__(self, column: IdColumn, decimal: str | None, name: str) -> None:
        self._column, self._decimal, self._name = column, decimal, f"number{name}"
        #: The cell in SQL if it is text, and else NULL; or None if no cell is.
        self.text = None if column.text == "NULL" else f"({column.text})"

    def inner(self) -> list[str]:
        """What to select first. `outer` uses it."""
        number, text = f"TRY_CAST({self._column.value} AS DOUBLE)", self.text
        if text is not None:
            unreadable = f"CASE WHEN regexp_matches({text}, '[0-9]') THEN 'inf'::DOUBLE END"
            read = (
                f"coalesce({cells.number(text, self._decimal)}, {cells.truth(text)}, {unreadable})"
            )
            number = f"CASE WHEN {text} IS NULL THEN {number} ELSE {read} END"
        return [f"coalesce({number}, 'NaN'::DOUBLE) AS {self._name}"]

    def outer(self) -> list[str]:
        """The column that `read` takes."""
        return [self._name]

    def read(self, table: dict[str, Any]) -> Numbers:
        """The cells among fetched rows."""
        return Numbers(np.asarray(table[self._name]), self._column.floats)
