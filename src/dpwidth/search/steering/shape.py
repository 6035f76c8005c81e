"""A rough ellipsoid around the data."""

from typing import NamedTuple

import numpy as np

from dpwidth.points.passes.extremes import Rows, highest
from dpwidth.terms.arrays import Floats, Ints

_ROUNDS = 4


class Spread(NamedTuple):
    """A centre, unit axes as rows, and the spread in steps along each, widest first."""

    centre: Floats
    axes: Floats
    spreads: Floats

    @classmethod
    def of(cls, rows: Rows, outliers: int) -> "Spread":
        """The mean and covariance of `rows`, without the `outliers` people farthest from them."""
        # NumPy is slow along a short last axis, so each column is kept together.
        points = np.asfortranarray(rows.points, np.float64)
        people, person = np.unique(rows.person, return_inverse=True)
        # Too few people left would seem flat in some direction where the others are not.
        spare = max(0, len(people) - 3 * points.shape[1])
        shape, trimmed = cls._fitted(points), min(outliers, len(people) // 4, spare)
        for _ in range(_ROUNDS if trimmed else 0):
            near = np.ones(len(people), np.bool_)
            owners = person if len(people) < len(person) else None
            near[person[highest(shape.distances(points), owners, trimmed)]] = False
            shape = cls._fitted(points.T.compress(near[person], axis=1).T)
        return shape

    @classmethod
    def _fitted(cls, points: Floats) -> "Spread":
        centre = points.sum(axis=0) / max(len(points), 1)
        # The added rows stand for the grid's rounding. A covariance matrix would square the
        # condition number, and lose the thin axes of a needle.
        scaled = np.vstack(
            [(points - centre) / max(len(points), 1) ** 0.5, np.eye(len(centre)) / 4]
        )
        _, spreads, axes = np.linalg.svd(np.linalg.qr(scaled, mode="r"))
        return cls(centre, axes, spreads)

    def whitener(self) -> Floats:
        """The matrix that makes the data round."""
        return np.ascontiguousarray(self.axes / self.spreads[:, None])

    def distances(self, points: Ints | Floats) -> Floats:
        """Squared distances from the centre, once the data are round."""
        squares: Floats = np.square(self.whitener() @ (points - self.centre).T).sum(axis=0)
        return squares

    def metric(self, floor: float) -> Floats:
        """A matrix A such that ‖Ax‖ is the spread of x·p, with no axis thinner than `floor`."""
        return self.axes * np.hypot(self.spreads, floor)[:, None]
