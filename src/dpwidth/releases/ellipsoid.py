"""The ellipsoid: a joint reference region for 2 to 6 columns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.interval import Reference
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats

# A released matrix has a condition number of about 2^28 at most.
_WORST_CONDITION = 2.0**40
# A polygon of so many corners is under 10^-4 wider than the ellipse that it is around.
_CORNERS = 256


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ellipsoid(Reference):
    """The points p for which `axes @ (p - center) / radii` has a length of at most 1.

    Its shape is a robust covariance. With probability at least 1 - `beta` it holds at least
    `min_coverage` of the people, and at most `max_outside` people have a row that is within the
    bounds but outside it. With `lonlat` the centre is in degrees, and the rest is in metres.

    A column in `log` enters that formula, and `axes`, `radii`, `volume` and `correlation`, as its
    natural logarithm. `center`, `extents`, `distance` and `contains` are in the columns' own units.
    """

    kind = "ellipsoid"
    headline = ("center", "radii", "max_outside")

    #: In the coordinates in which the release is measured, it is ‖matrix @ (p - origin)‖ <= 1.
    origin: Floats
    matrix: Floats

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.domain.dimension
        fits = size > 1 and self.origin.shape == (size,) and self.matrix.shape == (size, size)
        if not fits or not np.linalg.cond(self.matrix) < _WORST_CONDITION:
            raise ValueError("an ellipsoid needs 2 to 6 columns, a centre and an invertible matrix")

    @property
    def center(self) -> Floats:
        return np.array(self.domain.unprojected(self.origin[None])[0])

    @property
    def radii(self) -> Floats:
        """The half-lengths of its axes, longest first. They depend on the columns' units."""
        return np.asarray(np.linalg.svd(self._from_ball, compute_uv=False))

    @property
    def axes(self) -> Floats:
        """A unit vector for each of `radii`, as rows. The largest entry of each is positive."""
        axes = np.linalg.svd(self._from_ball)[0].T
        largest = np.take_along_axis(axes, abs(axes).argmax(axis=1)[:, None], axis=1)
        return np.asarray(axes * np.sign(largest))

    @property
    def volume(self) -> float:
        """In the product of the columns' units. For two columns it is the area."""
        size = self.domain.dimension
        ball = size / 2 * math.log(math.pi) - math.lgamma(size / 2 + 1)
        with np.errstate(over="ignore"):
            return float(
                np.exp(ball + np.log(self._units).sum() - np.linalg.slogdet(self.matrix)[1])
            )

    @property
    def extents(self) -> Floats:
        """For each column, the least and the greatest value in the ellipsoid, as a row.

        With `lonlat` the longitudes run on from the centre's, past ±180 if need be.
        """
        if self.domain.plane is not None:
            offsets = self.domain.unprojected(self.rim()) - self.center
            offsets = (offsets[np.isfinite(offsets).all(axis=1)] + 180) % 360 - 180
            reaches = offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)
            return np.asarray(np.column_stack(reaches) + self.center[:, None])
        rows = np.linalg.inv(self.matrix)
        return self.domain.unprojected(self.origin + np.outer([-1, 1], np.hypot.reduce(rows, 1))).T

    @property
    def correlation(self) -> Floats:
        """The matrix of correlations of any law whose contours have this shape."""
        rows = np.linalg.inv(self.matrix)
        rows /= np.hypot.reduce(rows, axis=1)[:, None]
        correlation = (rows @ rows.T).clip(-1, 1)
        np.fill_diagonal(correlation, 1)
        return np.asarray(correlation)

    def distance(self, points: Any) -> Floats:
        """Each row's Mahalanobis distance from the centre, which is 1 on the surface."""
        with np.errstate(all="ignore"):
            pairs = zip(self._coordinates(points), self.origin, strict=True)
            offsets = [column - middle for column, middle in pairs]
            return np.asarray(np.sqrt(sum(project(offsets, row) ** 2 for row in self.matrix)))

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the ellipsoid. A row with a missing value does not."""
        return self.distance(points) <= 1

    def rim(self, pair: tuple[int, int] = (0, 1)) -> Floats:
        """The corners of a polygon just around its shadow on the columns at these two positions.

        They are in the coordinates in which the release is measured.
        """
        left, sizes, _ = np.linalg.svd(np.linalg.inv(self.matrix)[list(pair)])
        turns = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)
        circle = np.column_stack([np.cos(turns), np.sin(turns)]) / math.cos(np.pi / _CORNERS)
        return np.asarray(self.origin[list(pair)] + circle * sizes @ left.T)

    @property
    def _from_ball(self) -> Floats:
        """The matrix that takes the unit ball to it, about its centre and in the user's units."""
        return np.asarray(self._units[:, None] * np.linalg.inv(self.matrix))
