"""The column of a `Period` or a `Cut` out of DuckDB. `name` ends its name in SQL."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Dates, Numbers
from dpwidth.readers.dates.columns import gathered, of_array, of_gathered, shortened
from dpwidth.readers.id_keys import IdColumn
from dpwidth.readers.tables import cells


class Times(NamedTuple):
    """A column whose type makes it dates: milliseconds since 1970 in SQL, and how to read them."""

    milliseconds: str
    read: Callable[[NDArray[Any]], Dates] = of_array


class DateColumn:
    """Text is cut short, and each distinct one is fetched once, apart from the other columns."""

    def __init__(self, column: IdColumn | Times, name: str) -> None:
        self._column, self.name = column, f"date{name}"
        self.is_text = isinstance(column, IdColumn) and column.decode is not float

    def inner(self) -> list[str]:
        """What to select first. `outer` uses it."""
        column = self._column
        if isinstance(column, Times):
            cell = column.milliseconds
        elif self.is_text:
            text = f"coalesce(CAST({column.text} AS VARCHAR), CAST({column.value} AS VARCHAR))"
            cell = f"CASE WHEN NOT {column.declared_missing} THEN {text} END"
        else:
            cell = column.value
        return [f"{cell} AS {self.name}"]

    def outer(self) -> list[str]:
        """The column that `read` takes."""
        return [f"{shortened(self.name)} AS {self.name}" if self.is_text else self.name]

    def apart(self, source: str, row: str) -> str:
        """For text, the query whose result `read` takes as its column. `row` counts from 0."""
        return gathered(f"SELECT {self.name} AS text, {row} AS row FROM {source}")

    def read(self, table: dict[str, Any]) -> Dates:
        """The cells among fetched rows."""
        column, fetched = self._column, table[self.name]
        if isinstance(column, Times):
            return column.read(np.ma.filled(fetched, np.iinfo(np.int64).min).view("M8[ms]"))
        if self.is_text:
            return of_gathered(fetched)
        return of_array(np.ma.filled(fetched, np.nan).astype(column.floats))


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
