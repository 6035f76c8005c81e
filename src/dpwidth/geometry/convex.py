"""Convex polygons in steps of the grid, each with a frame in which it is about a unit disc."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats


def fan(sides: int, start: float = 0) -> Floats:
    """Evenly spread unit vectors, the first at this angle."""
    angles = start + np.arange(sides) * math.tau / sides
    return np.column_stack([np.cos(angles), np.sin(angles)])


def hull(places: Floats) -> Floats:
    """The corners of the convex hull, counter-clockwise. There are none if it has no area."""
    return corners_of(shapely.multipoints(places).convex_hull)


def corners_of(polygon: Any) -> Floats:
    """The corners of a polygon without holes, counter-clockwise."""
    if not polygon.area:
        return np.empty((0, 2))
    return np.asarray(shapely.get_coordinates(shapely.orient_polygons(polygon))[:-1])


def normals(corners: Floats) -> Floats:
    """The outward unit normal of the side that starts at each of counter-clockwise corners."""
    x, y = (np.roll(corners, -1, axis=0) - corners).T
    return np.asarray(np.column_stack([y, -x]) / np.hypot(x, y)[:, None])


class Convex(NamedTuple):
    """The places z of `frame` with `faces @ z <= 1`. It is scaled about the frame's origin."""

    frame: Window
    faces: Floats

    @property
    def inner_corners(self) -> Floats:
        """The corners in the frame. Each is dual to a side of the hull of the faces."""
        dual = hull(self.faces)
        outward = normals(dual)
        return hull(outward / (outward * dual).sum(axis=1, keepdims=True))

    @property
    def corners(self) -> Floats:
        return hull(self.frame.outward(self.inner_corners))

    @property
    def area(self) -> float:
        return float(shapely.Polygon(self.inner_corners).area * self.frame.area)

    def scaled(self, factor: float) -> "Convex":
        return Convex(self.frame, self.faces / factor)

    def rounded(self, least: float, limits: Sequence[int]) -> "Convex":
        """The polygon in the frame of its own centroid and spread, with every face touching it.

        It is stretched where its radius is under `least`. A centroid beyond ±`limits` is passed
        over for the present origin.
        """
        corners = self.inner_corners
        middle = shapely.get_coordinates(shapely.Polygon(corners).centroid)[0]
        if (abs(self.frame.outward(middle)) > limits).any():
            middle = np.zeros(2)
        starts = corners - middle
        ends = np.roll(starts, -1, axis=0)
        weights = starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]
        moments = sum((each.T * weights) @ each for each in (starts, ends, starts + ends))
        # Four times the covariance, which for a unit disc is the identity.
        root = np.linalg.cholesky(moments / (3 * weights.sum())).T
        faces = self.faces @ root.T / (starts @ self.faces.T).max(axis=0)[:, None]
        turn, radii, axes = np.linalg.svd(root @ self.frame.edges)
        edges = (turn * np.maximum(radii, least)) @ axes
        return Convex(Window(self.frame.outward(middle), edges), faces)
