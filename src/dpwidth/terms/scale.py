"""How a column is measured: as it is or by its logarithm, and in which public unit."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from dpwidth.terms.arrays import LARGEST_BOUND, Column
from dpwidth.terms.parameters import exact

#: One unit a column, in order or by name; or "bounds", for the length of each column's bounds.
Scale = Sequence[float] | Mapping[str, float] | str
#: One column or several: their names, or their positions from 0 if the bounds are a list.
Log = Iterable[str] | Iterable[int] | str | int

_FORMS = "scale must be 'bounds', or one positive unit for each column as a list or a dict"
_LN_2 = 0.6931471805599453
_ROOT_OF_HALF = 0.7071067811865476
# ln m = 2 artanh s, as a series in s². With |s| < 0.172 the next term is under 2^-55 of the sum.
_LOG_SERIES = [2 / odd for odd in range(19, 0, -2)]
# So it is for exp r, with |r| < 0.347.
_EXP_SERIES = [1 / math.factorial(power) for power in range(13, -1, -1)]
# Beyond this, an exponential is 0 or infinite in floats.
_FARTHEST = 750


class Axis(NamedTuple):
    """One column's bounds, and its way to and from the coordinate in which lengths are measured."""

    low: float
    high: float
    log: bool = False
    #: With `log`, it divides the natural logarithm.
    unit: float = 1.0

    @property
    def ends(self) -> tuple[float, float]:
        """The coordinates of the bounds."""
        low, high = self.forward(np.array([self.low, self.high])).tolist()
        return low, high

    def forward(self, values: Column) -> Column:
        """The coordinate of any values. With `log`, one that is not positive has NaN."""
        with np.errstate(all="ignore"):
            return (_logarithm(values) if self.log else values) / self.unit

    def admitted(self, values: Column) -> Column:
        """As `forward`, but a finite value is within `ends` just if it is within its bounds."""
        low, high = self.ends
        with np.errstate(all="ignore"):
            inside = (self.low <= values) & (values <= self.high)
            others = np.where(np.isfinite(values), math.nextafter(high, math.inf), values)
            return np.where(inside, self.forward(values).clip(low, high), others)

    def inverse(self, places: Column) -> Column:
        """The values at these coordinates. With `log`, rounding takes none out of its bounds."""
        with np.errstate(all="ignore"):
            if not self.log:
                return places * self.unit
            (low, high), values = self.ends, _exponential(places * self.unit)
            cases = [places == low, places == high, (low < places) & (places < high)]
            return np.select(cases, [self.low, self.high, values.clip(self.low, self.high)], values)


def checked_log(log: Any, labels: Sequence[str | int]) -> tuple[int, ...]:
    """The positions of the user's `log` among the columns' names, or their numbers if unnamed."""
    if log is None:
        return ()
    several = np.iterable(log) and not isinstance(log, str | bytes | Mapping)
    given = list(islice(log, 64)) if several else [log]
    for one in given:
        if (
            isinstance(one, bool)
            or not isinstance(one, str | numbers.Integral)
            or one not in labels
        ):
            what = "names" if isinstance(labels[0], str) else "positions, as bounds is a list"
            raise ValueError(
                f"log must list columns of bounds by their {what}: "
                f"{', '.join(map(repr, labels))}; not {one!r:.40}"
            )
    return tuple(place for place, label in enumerate(labels) if label in given)


def check_logarithms(axis: Axis, label: str | int) -> None:
    """Refuse bounds that a log scale cannot take."""
    if axis.low <= 0:
        raise ValueError(
            f"column {label!r} is on a log scale, so its bounds must be positive, not {axis.low:g} "
            f"to {axis.high:g}: give a public detection limit as the lower bound, and first raise "
            "smaller values to it, since rows outside the bounds are dropped"
        )
    if axis.ends[0] >= axis.ends[1]:
        raise ValueError(f"bounds for column {label!r} are too close for a log scale: widen them")


def checked_scale(
    scale: Any, axes: Sequence[Axis], names: tuple[str, ...] | None
) -> tuple[float, ...] | None:
    """The user's `scale` as one unit for each of these axes, or a ValueError or TypeError."""
    if scale is None:
        return None
    if isinstance(scale, str) and scale == "bounds":
        units = tuple(high - low for low, high in (axis.ends for axis in axes))
    else:
        units = tuple(float(exact(unit, "each unit of scale")) for unit in _listed(scale, names))
    if len(units) != len(axes) or min(units) <= 0:
        raise ValueError(_FORMS)
    scaled = (axis._replace(unit=unit).ends for axis, unit in zip(axes, units, strict=True))
    if not all(-LARGEST_BOUND <= low < high <= LARGEST_BOUND for low, high in scaled):
        raise ValueError("scale takes the bounds out of the range of floats: use nearer units")
    return units


def _logarithm(values: Column) -> Column:
    """The natural logarithm to a few units in the last place, or NaN if there is no finite one.

    The last bit of `np.log` depends on the processor and on an array's layout, and so could depend
    on which rows come with a row. These steps are each rounded correctly, and so alike everywhere.
    """
    fraction, power = np.frexp(np.where(values > 0, values, np.nan))
    small = fraction < _ROOT_OF_HALF
    fraction += fraction * small
    s = (fraction - 1) / (fraction + 1)
    return np.asarray(_polynomial(_LOG_SERIES, s * s) * s + (power - small) * _LN_2)


def _exponential(logs: Column) -> Column:
    """The inverse of `_logarithm`, and alike everywhere for the same reason."""
    logs = logs.clip(-_FARTHEST, _FARTHEST)
    power = np.rint(logs / _LN_2)
    return np.ldexp(_polynomial(_EXP_SERIES, logs - power * _LN_2), power.astype(np.int32))


def _polynomial(terms: list[float], x: Column) -> Column:
    total = np.full_like(x, terms[0])
    for term in terms[1:]:
        total *= x
        total += term
    return total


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
