"""The public bounds: which columns are used, and the box that their rows must lie in."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dpwidth.columns import Column, read_columns

MOST_COLUMNS = 6
# A slab's ends may lie a dozen box sizes from 0, and must still be floats.
LARGEST_BOUND = 1e306

Box = tuple[tuple[float, float], ...]
Bounds = Sequence[Sequence[float]] | Mapping[str, Sequence[float]] | ArrayLike

_EXAMPLE = "one public (low, high) pair a column, such as [(0, 30), (30, 50)]"


@dataclass(frozen=True)
class Domain:
    """One (low, high) pair a column, with the columns' names if the user gave them."""

    bounds: Box
    columns: tuple[str, ...] | None = None

    @classmethod
    def checked(cls, bounds: Any) -> Self:
        """The user's `bounds`, or a ValueError or TypeError that says what to give."""
        names = None
        if isinstance(bounds, Mapping):
            names, bounds = tuple(bounds), list(bounds.values())
            if not all(isinstance(name, str) for name in names):
                raise TypeError("the keys of bounds must be column names as text; or give a list")
        if bounds is None:
            raise ValueError(f"bounds are required and never read from the data: give {_EXAMPLE}")
        if isinstance(bounds, str | set | frozenset) or not np.iterable(bounds):
            raise TypeError(f"bounds must be {_EXAMPLE}")
        pairs = list(bounds)
        if not 1 <= len(pairs) <= MOST_COLUMNS:
            raise ValueError(f"bounds must cover 1 to {MOST_COLUMNS} columns, not {len(pairs)}")
        labels = names or range(len(pairs))
        return cls(tuple(map(_checked_pair, pairs, labels)), names)

    @property
    def dimension(self) -> int:
        return len(self.bounds)

    @property
    def box(self) -> Box:
        """A box that holds the bounds, in the coordinates in which lengths are measured."""
        return self.bounds

    def coordinates(self, points: Any) -> list[Column]:
        """The user's points as float64 columns, in the coordinates of `box`."""
        return read_columns(points, self.columns, self.dimension)

    def admitted(self, columns: list[Column]) -> list[Column]:
        """Rows as read, in the coordinates of `box`. A value that is missing stays so, and a value
        outside its bounds stays outside `box`, in its own column."""
        return columns

    def to_dict(self) -> dict[str, Any]:
        return {
            "columns": None if self.columns is None else list(self.columns),
            "bounds": [list(pair) for pair in self.bounds],
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        names, bounds = saved["columns"], saved["bounds"]
        return cls.checked(bounds if names is None else dict(zip(names, bounds, strict=True)))


def _checked_pair(pair: Any, label: str | int) -> tuple[float, float]:
    ends = list(pair) if np.iterable(pair) and not isinstance(pair, str | set) else []
    if len(ends) != 2 or not all(isinstance(end, numbers.Real | Decimal) for end in ends):
        raise ValueError(f"bounds for column {label!r} are not two numbers: give {_EXAMPLE}")
    try:
        low, high = map(float, ends)
    except OverflowError:
        low = high = math.inf
    if not (abs(low) <= LARGEST_BOUND and abs(high) <= LARGEST_BOUND):
        raise ValueError(
            f"bounds for column {label!r} must be finite and within ±{LARGEST_BOUND:g}: "
            "give a generous public range"
        )
    if low >= high:
        raise ValueError(
            f"bounds for column {label!r} are {low:g} to {high:g}: the low end must come first "
            "and be below the high end"
        )
    return low, high
