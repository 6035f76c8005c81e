"""Keeping the rows that meet public conditions. Each row is judged alone."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, Cells, as_floats
from dpwidth.readers.matching import Matcher, is_fraction, plain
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

    A column of the bounds is compared as numbers, and any other as ids are, so that an opt-out
    takes every spelling. Words like NA go by their text, and so does a fraction that is wanted,
    unless it is a person's id.
    """

    def __init__(
        self, conditions: Sequence[Condition], columns: Sequence[str], person: str | None
    ) -> None:
        self._numbers: dict[tuple[int, bool], list[float]] = {}
        self._tests: dict[str, list[Condition]] = {}
        self._person = person
        folded = [fold(column) for column in columns]
        # The first value that matches a cell counts, so the unwanted go first.
        for condition in sorted(conditions, key=lambda condition: condition.equal):
            column, equal, value = condition
            if fold(column) in folded:
                axis = columns.index(column) if column in columns else folded.index(fold(column))
                self._numbers.setdefault((axis, equal), []).extend(_numbers(column, value))
            else:
                self._tests.setdefault(column, []).append(condition)
        #: One for each further column that `passes` needs, as a batch's last labels.
        self.matchers: dict[str, Matcher] = {}
        for column, tests in self._tests.items():
            values, is_person = [test.value for test in tests], self._is_person(column)
            literal = [t.equal and not is_person and is_fraction(plain(t.value)) for t in tests]
            self.matchers[column] = Matcher(values, literal, f"--where's {column!r}")

    def passes(self, batch: Batch) -> NDArray[np.bool_]:
        """For each row, whether it meets the conditions."""
        keep = np.ones(len(batch.columns[0]), np.bool_)
        for (axis, equal), numbers in self._numbers.items():
            keep &= np.isin(as_floats(batch.columns[axis]), numbers) == equal
        labels = batch.labels[len(batch.labels) - len(self.matchers) :]
        for (column, matcher), cells in zip(self.matchers.items(), labels, strict=True):
            assert isinstance(cells, Cells)
            wanted = [test.equal for test in self._tests[column]]
            keep &= np.array([*wanted, not any(wanted)])[matcher.places(cells)]
        return keep

    def refuse_near_miss(self) -> None:
        """Raise if cells so far look like a value that none match, or like one that is unwanted."""
        for column, matcher in self.matchers.items():
            if not (near := matcher.near_miss(partial(self._escapes, column))):
                continue
            value, cell = near
            if matcher.has_matched(value):
                raise ValueError(
                    f"--where leaves out {value!r} in {column!r} but would keep rows like it, so "
                    f"nothing was spent (confidential: some have {cell!r}): leave those out too, "
                    "or name the values to keep with ="
                )
            raise ValueError(
                f"--where finds no {value!r} in {column!r}, so nothing was spent "
                f"(confidential: some rows have {cell!r}): give it as the table writes it, or "
                "leave the condition out"
            )

    def _escapes(self, column: str, value: str, cell: str) -> bool:
        """Whether rows are kept that differ from an unwanted value in case alone. Ids may."""
        is_kept = not any(test.equal for test in self._tests[column])
        return is_kept and not self._is_person(column) and value.casefold() == cell.casefold()

    def _is_person(self, column: str) -> bool:
        return self._person is not None and fold(column) == fold(self._person)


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
