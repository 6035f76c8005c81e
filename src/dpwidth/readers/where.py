"""Keeping the rows that meet public conditions. Each row is judged alone."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, as_floats
from dpwidth.readers.id_keys import one_by_one, refuse_rounded_labels, rounded_keys
from dpwidth.readers.tables.cells import read_numbers
from dpwidth.readers.tables.names import fold


class Condition(NamedTuple):
    """That a column's cell is `value`, or with `equal` false that it is not."""

    column: str
    equal: bool
    value: str

    @classmethod
    def parsed(cls, text: str) -> Self:
        """From COLUMN=VALUE or COLUMN!=VALUE."""
        name, sign, value = text.partition("=")
        column = name.removesuffix("!").strip()
        if not (sign and column) or column.endswith(("<", ">")) or value.startswith("="):
            raise ValueError(
                f"--where must be COLUMN=VALUE or COLUMN!=VALUE, such as visible=true, not {text!r}"
            )
        return cls(column, not name.endswith("!"), value)


class Sieve:
    """A row passes if, in each column, it has one of any wanted values and no unwanted one.

    A column of the bounds is compared as numbers. Any other is compared as ids are.
    """

    def __init__(self, conditions: Sequence[Condition], columns: Sequence[str]) -> None:
        self._numbers: dict[tuple[int, bool], list[float]] = {}
        self._texts: dict[tuple[str, bool], list[str]] = {}
        folded = [fold(column) for column in columns]
        for column, equal, value in conditions:
            if fold(column) in folded:
                axis = columns.index(column) if column in columns else folded.index(fold(column))
                self._numbers.setdefault((axis, equal), []).extend(_numbers(column, value))
            else:
                self._texts.setdefault((column, equal), []).append(value)
        #: The further columns that `passes` needs, as a batch's last labels.
        self.labels = list(dict.fromkeys(column for column, _ in self._texts))
        self._ids = {test: one_by_one(values) for test, values in self._texts.items()}
        self._rounded = {test: rounded_keys(values) for test, values in self._texts.items()}

    def passes(self, batch: Batch) -> NDArray[np.bool_]:
        """For each row, whether it meets the conditions."""
        keep = np.ones(len(batch.columns[0]), np.bool_)
        for (axis, equal), numbers in self._numbers.items():
            keep &= np.isin(as_floats(batch.columns[axis]), numbers) == equal
        for (column, equal), values in self._ids.items():
            cells = batch.labels[self.labels.index(column) - len(self.labels)]
            refuse_rounded_labels(cells, self._rounded[column, equal], f"--where's {column!r}")
            listed = np.isin(cells.keys, values.keys[~values.missing])
            keep &= np.where(cells.missing, values.missing.any(), listed) == equal
        return keep


def _numbers(column: str, value: str) -> list[float]:
    """The value, and the number in single precision that is written the same."""
    [number] = read_numbers([value], "--where").tolist()
    if number != number:
        raise ValueError(
            f"--where compares {column!r} with {value!r}, but that column is read as numbers, and "
            "rows without one are dropped anyway: give a number"
        )
    with np.errstate(over="ignore"):
        single = np.float32(number)
    return [number, float(single)] if float(str(single)) == number else [number]
