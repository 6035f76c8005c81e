"""Widths and slabs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.base import Release
from dpwidth.terms.arrays import Column, Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Width(Release):
    """How thin the data are.

    With probability at least 1 - `beta`, `width` is at most (1 + `gamma`) times the width of the
    thinnest slab that leaves out `outliers` people, plus `resolution`; and some slab of this width
    leaves out at most `max_outside` people. With `log`, both lengths are on the log scale.
    `outliers` is less than was asked if that was too large a share of the people to search.
    """

    kind = "width"
    headline = ("width", "max_outside", "resolution")

    width: float
    max_outside: int
    resolution: float
    method: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Slab(Release):
    """The points p with `low <= p @ direction <= high`, for a unit vector `direction`.

    With probability at least 1 - `beta`, `width` is at most (1 + `gamma`) times the width of the
    thinnest slab that leaves out `outliers` people, plus `resolution`; and at most `max_outside`
    people have a point that is within the bounds but outside this slab. `outliers` is less than was
    asked if that was too large a share of the people to search.

    With a `coverage` it holds at least `min_coverage` of the people, and the claim on `width` is
    instead: at most `factor` times that of the thinnest slab that holds `coverage` + `slack` of
    them, plus `resolution`.

    With `log`, p has the natural logarithms of those columns, so `direction`, `low`, `high` and
    `width` are on the log scale. `contains` and `summary` use the columns' own units.
    """

    kind = "slab"
    headline = ("width", "direction", "low", "high", "max_outside", "resolution")

    direction: Floats
    low: float
    high: float
    max_outside: int
    resolution: float
    method: str
    factor: float | None = None
    slack: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.direction.shape != (self.domain.dimension,) or self.low > self.high:
            raise ValueError("a slab needs one component of direction a column, and low <= high")

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def bearing(self) -> float | None:
        """On the globe, the compass bearing in degrees along which the slab runs; else None."""
        return self.domain.bearing(self.direction, (self.low + self.high) / 2)

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the slab. A row with a missing value does not."""
        heights = project(self._coordinates(points), self.direction)
        return (self.low <= heights) & (heights <= self.high)


def project(columns: Sequence[Column], direction: Floats) -> Column:
    """Each row's product with `direction`. Unlike BLAS, it rounds a row the same in any company."""
    total = np.zeros(len(columns[0]))
    with np.errstate(all="ignore"):
        for column, component in zip(columns, direction, strict=True):
            total += column * component
    return total
