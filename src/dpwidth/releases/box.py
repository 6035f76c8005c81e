"""Boxes, and the affine maps that take them to a cube."""

import itertools
import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.base import Release
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Box(Release):
    """The points p with `low <= axes @ p <= high`.

    The rows of `axes` are orthonormal, thinnest first, with determinant +1. With probability at
    least 1 - `beta`, at most `max_outside` people have a point that is within the bounds but
    outside the box; and each side is at most `growth` × ((1 + `gamma`) × w + `resolution`), where w
    is the width of the thinnest slab at right angles to the sides found before it. It need not be
    the box of least volume.

    With a `coverage` it holds at least `min_coverage` of the people, and there is no claim on its
    sides. Nor is there if it is `from_ellipsoid`.

    With `log`, p has the natural logarithms of those columns, so `axes`, `low`, `high`, `corners`
    and the sizes are on the log scale. `contains` and `summary` use the columns' own units.
    """

    kind = "box"
    headline = ("widths", "axes", "low", "high", "max_outside", "resolution")

    axes: Floats
    low: Floats
    high: Floats
    max_outside: int
    resolution: float
    #: The most by which a side was stretched about its middle, so that the box holds enough people.
    growth: float = 1.0
    #: It is a fattening's or a description's, whose axes start from a private ellipsoid's.
    from_ellipsoid: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.domain.dimension
        if (self.axes.shape, self.low.shape, self.high.shape) != ((size, size), (size,), (size,)):
            raise ValueError("a box needs one axis, one low and one high for each column")
        if abs(self.axes).max() > 2 or abs(self.axes @ self.axes.T - np.eye(size)).max() > 1e-9:
            raise ValueError("a box needs unit axes at right angles")
        if not (self.low < self.high).all():
            raise ValueError("a box needs low < high on every axis")

    @property
    def widths(self) -> Floats:
        """The length of each side, thinnest first."""
        return self.high - self.low

    @property
    def volume(self) -> float:
        """The product of the sides."""
        return math.prod(self.widths.tolist())

    @property
    def area(self) -> float:
        """`volume`, for two columns. With `lonlat` it is in m² on the ground."""
        if len(self.axes) != 2:
            raise AttributeError("only a box of two columns has an area: use volume")
        if (plane := self.domain.plane) is not None:
            from shapely import Polygon

            return plane.ground.area(Polygon(self.corners))
        return self.volume

    @property
    def bearing(self) -> float | None:
        """With `lonlat`, the compass bearing of the longer side, from 0 to 180 degrees."""
        plane, middle = self.domain.plane, (self.low + self.high) / 2 @ self.axes
        return None if plane is None else plane.bearing(middle, self.axes[-1])

    @property
    def corners(self) -> Floats:
        """The 2^d corners, one a row. In two dimensions they run counter-clockwise.

        With `lonlat` they are in metres on the plane, like `low` and `high`.
        """
        ends = np.array(list(itertools.product((False, True), repeat=len(self.axes))))
        if len(self.axes) == 2:
            ends = ends[[0, 2, 3, 1]]
        return np.where(ends, self.high, self.low) @ self.axes

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the box. A row with a missing value does not."""
        heights = _heights(self, points)
        return np.asarray(((self.low <= heights) & (heights <= self.high)).all(axis=1))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fattening(Release):
    """The affine map that takes `box` to the cube [-1, 1]^d.

    The map may be published. The rows that it transforms are as confidential as they were.
    With few people it is `from_ellipsoid`: `max_outside` and `min_coverage` hold as always, but
    there is no claim on the box's sides.

    With `log` it takes logarithms first, and its inverse gives the columns' own units again.
    """

    kind = "fattening"
    headline = ("box", "max_outside")

    box: Box

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.box.domain != self.domain:
            raise ValueError("a fattening needs the same bounds as its box")

    @classmethod
    def of(cls, box: Box) -> "Fattening":
        """The fattening of a released box. It reads no data and spends nothing more."""
        shared = [field.name for field in fields(Release)]
        return cls(box=box, **{name: getattr(box, name) for name in shared})

    @property
    def max_outside(self) -> int:
        """How many people may have a point that is within the bounds but lands outside the cube."""
        return self.box.max_outside

    @property
    def from_ellipsoid(self) -> bool:
        """Whether the map whitens a private covariance, as it does for few people."""
        return self.box.from_ellipsoid

    def transform(self, points: Any) -> Floats:
        """The points in the cube's frame, as an (n, d) array; column 0 is the thinnest axis.

        Nothing is clipped or dropped. A row lands in [-1, 1]^d if the box contains it, and a row
        with a missing value comes back as NaN, as does one that is not positive in a `log` column.
        It raises ValueError if the release is `too_few`.
        """
        self.refuse_too_few()
        with np.errstate(all="ignore"):
            return (_heights(self.box, points) - self.box.low) / self.box.widths * 2 - 1

    def inverse_transform(self, points: Any) -> Floats:
        """Points of the cube's frame in the original coordinates, as an (n, d) array."""
        from dpwidth.readers.frames import read_columns

        self.refuse_too_few()
        box = self.box
        columns = read_columns(points, None, len(box.axes))
        with np.errstate(all="ignore"):
            heights = [
                low + (column + 1) * (width / 2)
                for column, low, width in zip(columns, box.low, box.widths, strict=True)
            ]
        restored = np.column_stack([project(heights, components) for components in box.axes.T])
        return self.domain.unprojected(restored)

    def refuse_too_few(self) -> None:
        """Raise ValueError if the box may miss most of the people, and so is no fattening."""
        if self.too_few or self.box.too_few:
            raise ValueError(
                "the fattening was made from too few people, so it may put most rows outside the "
                "cube: make one from more people or fewer columns, or with a larger epsilon; "
                "dpwidth plan says how many it needs"
            )


def _heights(box: Box, points: Any) -> Floats:
    columns = box._coordinates(points)
    return np.column_stack([project(columns, axis) for axis in box.axes])
