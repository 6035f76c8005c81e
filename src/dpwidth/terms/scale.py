"""A public unit for each column, so that columns in different units can be compared."""

import math
from collections.abc import Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np

from dpwidth.terms.arrays import LARGEST_BOUND, Column, Ranges
from dpwidth.terms.parameters import exact

#: One unit a column, in order or by name; or "bounds", for the length of each column's bounds.
Scale = Sequence[float] | Mapping[str, float] | str

_FORMS = "scale must be 'bounds', or one positive unit for each column as a list or a dict"


def checked_scale(
    scale: Any, bounds: Ranges, names: tuple[str, ...] | None
) -> tuple[float, ...] | None:
    """The user's `scale` as one unit a column, or a ValueError or TypeError."""
    if scale is None:
        return None
    if isinstance(scale, str) and scale == "bounds":
        units = tuple(high - low for low, high in bounds)
    else:
        units = tuple(float(exact(unit, "each unit of scale")) for unit in _listed(scale, names))
    if len(units) != len(bounds) or min(units) <= 0:
        raise ValueError(_FORMS)
    if not all(-LARGEST_BOUND <= a < b <= LARGEST_BOUND for a, b in scaled(bounds, units)):
        raise ValueError("scale takes the bounds out of the range of floats: use nearer units")
    return units


def scaled(bounds: Ranges, units: Sequence[float]) -> Ranges:
    """The bounds in these units."""
    return tuple((low / unit, high / unit) for (low, high), unit in zip(bounds, units, strict=True))


def admitted_in_units(column: Column, ends: tuple[float, float], unit: float) -> Column:
    """`column / unit`, except that rounding never brings a value into its bounds."""
    low, high = ends
    with np.errstate(all="ignore"):
        beyond = np.isfinite(column) & ((column < low) | (column > high))
        return np.where(beyond, math.nextafter(high / unit, math.inf), column / unit)


def _listed(scale: Any, names: tuple[str, ...] | None) -> list[Any]:
    # A pandas Series has keys too, and whatever has names is matched by them.
    if hasattr(scale, "keys"):
        if names is None or len(scale) != len(names) or {*scale.keys()} != {*names}:
            wanted = "give bounds as a dict too" if names is None else ", ".join(map(repr, names))
            raise ValueError(f"scale must name the columns that bounds names: {wanted}")
        return [scale[name] for name in names]
    if isinstance(scale, str | bytes | Set) or not np.iterable(scale):
        raise ValueError(_FORMS)
    return list(islice(scale, 64))
