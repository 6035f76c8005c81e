"""Ranges of a number, as a public list of groups."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any


@dataclass(frozen=True)
class Cut:
    """For `by`: a column of numbers, cut into ranges. Each holds its lower end and not its upper.

    Args:
        column: A column's name, or one number a row. Rows without a finite one are dropped.
        at: Where to cut, in rising order. The values must never be taken from the data, as its
            quartiles are.

    >>> Cut("age", [18, 40, 65]).names
    ('under 18', '18 to under 40', '40 to under 65', '65 and over')
    """

    column: Any
    at: Any

    def __post_init__(self) -> None:
        is_list = isinstance(self.at, Iterable) and not isinstance(self.at, str | bytes)
        given = list(self.at) if is_list else []
        if not given or not all(map(_is_number, given)):
            raise TypeError("a column is cut at a list of numbers, such as [18, 40, 65]")
        # By its text, a number in single precision is the decimal that was meant.
        at = tuple(float(str(x) if hasattr(x, "dtype") else x) + 0.0 for x in given)
        if not all(map(math.isfinite, at)) or any(low >= high for low, high in pairwise(at)):
            raise ValueError("the values to cut at must be finite, and each above the one before")
        object.__setattr__(self, "at", at)

    @property
    def names(self) -> tuple[str, ...]:
        """The groups, in order."""
        ends = [repr(end).removesuffix(".0") for end in self.at]
        between = (f"{low} to under {high}" for low, high in pairwise(ends))
        return f"under {ends[0]}", *between, f"{ends[-1]} and over"


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)
