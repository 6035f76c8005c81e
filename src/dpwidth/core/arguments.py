"""What an algorithm passes to a query is copied as plain data, and then checked.

So none of its code runs beside the rows, and it cannot change an argument after the check.
"""

from fractions import Fraction
from itertools import pairwise
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from dpwidth.core import menu
from dpwidth.geometry.grid import Direction, Grid

# At a smaller ε, noise in units of a person would not be safe in 64 bits.
_LEAST_EPSILON = Fraction(1, 2**30)
#: No height on a grid is so large, and the difference of two smaller numbers fits in 64 bits.
HEIGHT_LIMIT = 2**62
#: The most people that an argument may name.
MOST_PEOPLE = 2**44

_IMMUTABLE = (type(None), bool, int, bytes, str)
_MENU = get_args(menu.Entry)


class QueryError(RuntimeError):
    """An algorithm asked something that the core cannot answer privately. That is a bug."""


def require(condition: Any, rule: str) -> None:
    if not condition:
        raise QueryError(f"{rule}; nothing was released; please report this")


def plain(value: Any) -> Any:
    """A copy of built-in types, arrays of numbers and entries of the menu, with no subclass."""
    kind = type(value)
    if kind is Fraction:
        # Its parts are whatever it was made from, and NumPy's integers would wrap around.
        top, bottom = value.as_integer_ratio()
        if type(top) is int and type(bottom) is int and bottom > 0:
            return value
    if any(kind is each for each in _IMMUTABLE):
        return value
    if kind is np.ndarray:
        require(value.dtype.kind in "if" and np.isfinite(value).all(), "arrays must be finite")
        return value.copy()
    if any(kind is each for each in _MENU):
        return kind(*map(plain, value))
    require(kind is list or issubclass(kind, tuple), "arguments must be plain data")
    return tuple(map(plain, value if kind is list else tuple.__iter__(value)))


def as_epsilon(value: Any) -> Fraction:
    require(type(value) is Fraction and value >= _LEAST_EPSILON, "ε must be a positive fraction")
    return Fraction(value)


def as_fraction(value: Any, low: Fraction | int, high: Fraction | int) -> Fraction:
    require(type(value) is Fraction and low <= value <= high, "a fraction is out of its range")
    return Fraction(value)


def as_whole(value: Any, low: int, high: int = MOST_PEOPLE) -> int:
    require(type(value) is int and low <= value <= high, "a whole number is out of its range")
    return int(value)


def as_array(value: Any, dtype: type, *shape: int | None) -> NDArray[Any]:
    """An array of this type and shape, as kernels need it. None stands for any size but 0."""
    require(type(value) is np.ndarray and value.dtype == dtype, "an array has the wrong type")
    fits = (size > 0 and wanted in (None, size) for size, wanted in zip(value.shape, shape))  # noqa: B905
    require(value.ndim == len(shape) and all(fits), "an array has the wrong shape")
    return np.ascontiguousarray(value)


def as_rising(value: Any, dtype: type, *shape: int | None) -> NDArray[Any]:
    """`as_array`, in order along its last axis.

    In any other array NumPy's binary search would start from where the row before had ended, and
    so let one row move another.
    """
    array = as_array(value, dtype, *(shape or (None,)))
    require((array[..., :-1] <= array[..., 1:]).all(), "an array is out of order")
    return array


def as_heights(value: Any) -> NDArray[np.int64]:
    """Rising heights along a direction."""
    heights = as_rising(value, np.int64)
    require(heights[0] > -HEIGHT_LIMIT and heights[-1] < HEIGHT_LIMIT, "a height is too large")
    return heights


def as_direction(value: Any, grid: Grid) -> Direction:
    """A vector whose product with any row is exact in 64 bits."""
    require(type(value) is tuple and len(value) == grid.dimension, "a direction has a wrong size")
    return tuple(as_whole(x, -grid.reach, grid.reach) for x in value)


def as_widths(value: Any, grid: Grid) -> tuple[Fraction, ...]:
    """Rising widths in steps, within the range for which the searches are exact."""
    require(type(value) is tuple, "widths must be a list")
    require(all(type(width) is Fraction for width in value), "widths must be fractions")
    # In integers, since a ladder has many rungs and fractions are slow to compare.
    ends = Fraction(1, 8), *value, 2 * grid.diagonal + 2
    steps = pairwise(map(Fraction.as_integer_ratio, ends))
    require(all(a * d <= c * b for (a, b), (c, d) in steps), "widths are out of order or range")
    return tuple(value)
