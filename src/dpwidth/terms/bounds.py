"""The public bounds: which columns are used, and the box that their rows must lie in."""

import math
import numbers
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dpwidth.terms.arrays import LARGEST_BOUND, Column, Ranges
from dpwidth.terms.globe.names import are_swapped, name_degrees, put_northing_first
from dpwidth.terms.scale import Axis, check_logarithms, checked_log, checked_scale

if TYPE_CHECKING:
    from dpwidth.terms.globe.plane import Plane
    from dpwidth.terms.globe.system import ReferenceSystem

MOST_COLUMNS = 6

Bounds = Sequence[Sequence[float]] | Mapping[str, Sequence[float]] | ArrayLike

# A bound beyond this is no slip in degrees.
_NO_DEGREES = 1000
_EXAMPLE = "one public (low, high) pair a column, such as [(0, 30), (30, 50)]"


@dataclass(frozen=True)
class Domain:
    """One (low, high) pair a column, with the columns' names if the user gave them."""

    bounds: Ranges
    columns: tuple[str, ...] | None = None
    #: If the columns are longitude and latitude, the plane on which they are measured in metres.
    plane: "Plane | None" = None
    #: If given, each column's unit of length. Columns are divided by it before they are measured.
    scale: tuple[float, ...] | None = None
    #: If the columns are easting and northing, their projected system. It is None with a `plane`.
    crs: str | None = None
    #: The positions of the columns that are measured by their natural logarithms, before `scale`.
    log: tuple[int, ...] = ()

    @classmethod
    def checked(
        cls, bounds: Any, lonlat: bool = False, crs: Any = None, scale: Any = None, log: Any = ()
    ) -> Self:
        """The user's `bounds`, or a ValueError or TypeError that says what to give.

        A ready Domain is returned as it is.
        """
        if isinstance(bounds, cls):
            return bounds
        if not isinstance(lonlat, bool | np.bool_):
            raise TypeError(f"lonlat must be True or False, not {type(lonlat).__name__}")
        if scale is not None and lonlat:
            raise ValueError("with lonlat all lengths are metres already: leave scale out")
        if scale is not None and crs is not None:
            raise ValueError("with crs both columns are in its unit already: leave scale out")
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
        logged = checked_log(log, labels)
        if logged and (lonlat or crs is not None):
            raise ValueError("with lonlat or crs the columns are a place on a map: leave log out")
        if not lonlat:
            ranges = tuple(map(_checked_pair, pairs, labels))
            if crs is not None:
                return cls(ranges, names, crs=_checked_crs(crs, ranges, names))
            axes = cls(ranges, log=logged).axes
            for place in logged:
                check_logarithms(axes[place], labels[place])
            return cls(ranges, names, scale=checked_scale(scale, axes, names), log=logged)
        if len(pairs) != 2:
            raise ValueError(f"lonlat needs 2 bounds, longitude then latitude, not {len(pairs)}")
        if names and are_swapped(names):
            raise ValueError(
                f"bounds name {names[0]!r} and then {names[1]!r}, so longitude and latitude are "
                "the wrong way round: give longitude first"
            )
        if crs is not None:
            from dpwidth.terms.globe.system import as_text

            crs = as_text(crs)
        box = _checked_pair(pairs[0], labels[0], wraps=True), _checked_pair(pairs[1], labels[1])
        try:
            return cls(box, names, _plane(box, crs))
        except ValueError as error:
            if np.abs(box).max() <= _NO_DEGREES:
                raise
            raise ValueError(
                f"{error}; or if the columns are eastings and northings, leave --lonlat out and "
                "name their system with --crs (crs= in Python)"
            ) from None

    @property
    def dimension(self) -> int:
        return len(self.bounds)

    @property
    def system(self) -> "ReferenceSystem | None":
        """If the columns are easting and northing, their unit and their way to other systems."""
        return None if self.crs is None else _system(self.crs, self.bounds)

    @property
    def on_earth(self) -> bool:
        """Whether the columns are a place: longitude and latitude, or easting and northing."""
        return self.plane is not None or self.crs is not None

    @property
    def axes(self) -> list[Axis]:
        """Without a `plane`, how each column is measured."""
        units = self.scale or [1.0] * self.dimension
        return [Axis(*ends, i in self.log, units[i]) for i, ends in enumerate(self.bounds)]

    @property
    def log_columns(self) -> tuple[str | int, ...]:
        """`log` as a user gives it: by name, or by position if the columns have none."""
        return tuple(self.columns[place] if self.columns else place for place in self.log)

    @property
    def _by_axis(self) -> bool:
        return self.scale is not None or bool(self.log)

    @cached_property
    def box(self) -> Ranges:
        """A box that holds the bounds, in the coordinates in which lengths are measured."""
        if self._by_axis:
            return tuple(axis.ends for axis in self.axes)
        return self.bounds if self.plane is None else self.plane.box

    def projected(self, columns: list[Column]) -> list[Column]:
        """Any rows, within the bounds or not, in the coordinates of `box`."""
        if self._by_axis:
            return list(map(Axis.forward, self.axes, columns))
        return columns if self.plane is None else self.plane.forward(*columns)

    def admitted(self, columns: list[Column]) -> list[Column]:
        """Rows as read, in the coordinates of `box`. A value that is missing stays so, and a value
        outside its bounds stays outside `box`, in its own column."""
        if self._by_axis:
            return list(map(Axis.admitted, self.axes, columns))
        return columns if self.plane is None else self.plane.admitted(*columns)

    def unprojected(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """An (n, d) array in the coordinates of `box`, back in those of the bounds."""
        if self._by_axis:
            return np.stack(list(map(Axis.inverse, self.axes, np.moveaxis(points, -1, 0))), axis=-1)
        if self.plane is None:
            return points
        return np.column_stack(self.plane.projection.inverse(*points.T))

    def bearing(self, normal: NDArray[np.float64], height: float) -> float | None:
        """On the globe, the compass bearing of the line `p @ normal == height`, from 0 to 180.

        It is taken where the line comes nearest to the middle of `box`.
        """
        if self.plane is None:
            return None
        middle = np.mean(self.box, axis=1)
        nearest = middle + (height - middle @ normal) * normal
        return self.plane.bearing(nearest, (-normal[1], normal[0]))

    def to_dict(self) -> dict[str, Any]:
        saved: dict[str, Any] = {
            "columns": None if self.columns is None else list(self.columns),
            "bounds": [list(pair) for pair in self.bounds],
        }
        if self.plane is not None:
            saved |= {"lonlat": True, "crs": self.plane.crs, "distortion": self.plane.distortion}
        if self.crs is not None:
            saved["crs"] = self.crs
        if self.scale is not None:
            saved["scale"] = list(self.scale)
        if self.log:
            saved["log"] = list(self.log_columns)
        return saved

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        names, bounds = saved["columns"], saved["bounds"]
        if names is not None:
            if not isinstance(names, list) or not len(set(names)) == len(names) == len(bounds):
                raise TypeError("columns must give each pair of bounds its own name")
            bounds = dict(zip(names, bounds, strict=True))
        lonlat = saved.get("lonlat", False)
        crs = saved["crs"] if lonlat else saved.get("crs")
        return cls.checked(bounds, lonlat, crs, saved.get("scale"), saved.get("log"))


# Checking takes up to a tenth of a second, and every group of a release has the same bounds.
@lru_cache(maxsize=32)
def _plane(box: Ranges, crs: str | None) -> "Plane":
    from dpwidth.terms.globe.plane import Plane

    return Plane.checked(box[0], box[1], crs)


@lru_cache(maxsize=32)
def _system(crs: str, bounds: Ranges) -> "ReferenceSystem":
    from dpwidth.terms.globe.system import ReferenceSystem

    return ReferenceSystem.checked(crs, bounds)


def _checked_crs(crs: Any, bounds: Ranges, names: tuple[str, ...] | None) -> str:
    from dpwidth.terms.globe.system import as_text

    if len(bounds) != 2:
        raise ValueError(f"crs needs 2 bounds, easting then northing, not {len(bounds)}")
    if names and put_northing_first(names):
        raise ValueError(
            f"bounds name {names[0]!r} and then {names[1]!r}, so easting and northing are the "
            "wrong way round: give easting first"
        )
    if names and name_degrees(names) and (np.abs(bounds) <= 360).all():
        raise ValueError(
            f"{names[0]!r} and {names[1]!r} look like degrees, but crs alone is for eastings and "
            "northings: add --lonlat (lonlat=True in Python)"
        )
    return _system(as_text(crs), bounds).crs


def _checked_pair(pair: Any, label: str | int, wraps: bool = False) -> tuple[float, float]:
    ordered = np.iterable(pair) and not isinstance(pair, str | bytes | Set | Mapping)
    ends = list(islice(pair, 3)) if ordered else []
    if len(ends) != 2 or not all(isinstance(end, numbers.Real | Decimal) for end in ends):
        raise ValueError(f"bounds for column {label!r} are not two numbers: give {_EXAMPLE}")
    try:
        low, high = map(float, ends)
    except (OverflowError, ValueError):
        low = high = math.inf
    if not (abs(low) <= LARGEST_BOUND and abs(high) <= LARGEST_BOUND):
        raise ValueError(
            f"bounds for column {label!r} must be finite and within ±{LARGEST_BOUND:g}: "
            "give a generous public range"
        )
    if low >= high and not wraps:
        raise ValueError(
            f"bounds for column {label!r} are {low:g} to {high:g}: the low end must come first "
            "and be below the high end"
        )
    return low, high
