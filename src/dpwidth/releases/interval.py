"""The central interval of one column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.base import Release
from dpwidth.terms.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reference(Release):
    """A shape that aims at a `coverage`, and does not depend on the columns' units.

    With probability at least 1 - `beta` it holds at least `min_coverage` of the people, and at most
    `max_outside` people have a row that is within the bounds but outside it.
    """

    # Its fields are in the coordinates of `domain.box`, and its properties in the user's units.

    max_outside: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coverage is None:
            raise ValueError(f"a release of the kind {self.kind!r} needs a coverage")

    @property
    def scale(self) -> None:
        """None, since no unit of length bears on the shape."""
        # `domain.scale` only gives each column the whole grid.
        return None

    @property
    def _format_version(self) -> int:
        return 3

    @property
    def _units(self) -> Floats:
        """For each column, the user's units, or natural logarithms, in one of `domain.box`."""
        return np.array(self.domain.scale or [1.0] * self.domain.dimension)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Interval(Reference):
    """The values from `low` to `high`, which leave out about as many people below as above.

    With probability at least 1 - `beta` it holds at least `min_coverage` of the people, and at most
    `max_outside` people have a value that is within the bounds but outside it. A value that many
    people share is held whole, so a tail can be smaller than its share.
    """

    kind = "interval"
    headline = ("low", "median", "high", "max_outside")

    #: `low`, `median` and `high`, in the coordinates in which the release is measured.
    limits: Floats

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 1 or not are_three_in_order(self.limits):
            raise ValueError("an interval needs one column, and low <= median <= high")

    @property
    def low(self) -> float:
        return self._value(0)

    @property
    def median(self) -> float:
        return self._value(1)

    @property
    def high(self) -> float:
        return self._value(2)

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which values lie in the interval. A missing one does not."""
        [values] = self._coordinates(points)
        # A logarithm and its inverse both round, and `low` and `high` themselves are held.
        [ends] = self.domain.projected([np.array([self.low, self.high])])
        low, high = np.fmin(self.limits[0], ends[0]), np.fmax(self.limits[2], ends[1])
        return np.asarray((low <= values) & (values <= high))

    def _value(self, place: int) -> float:
        return float(self.domain.unprojected(self.limits[:, None])[place, 0])


def are_three_in_order(limits: Floats) -> bool:
    return limits.shape == (3,) and bool(limits[0] <= limits[1] <= limits[2])
