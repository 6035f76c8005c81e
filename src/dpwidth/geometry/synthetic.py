"""Synthetic points that follow a heat map."""

from collections.abc import Callable

import numpy as np

from dpwidth.geometry import ground
from dpwidth.geometry.sketch import PIXEL, PIXELS, Sketch
from dpwidth.terms.arrays import Floats

# Points that fall beyond the bounds are drawn again this often, and after that moved onto them.
_REDRAWS = 20


def synthetic(sketch: Sketch, n: int, uniforms: Callable[[int], Floats]) -> Floats:
    """`n` points in the coordinates of the bounds. `uniforms(k)` gives k numbers in [0, 1).

    The points are dealt out at even steps through the cells, so that each cell gets its share to
    within one point, and are then shuffled. A map with nobody in it gives points all over its
    bounds.
    """
    domain = sketch.domain
    weights = sketch.pixels.ravel()
    if not weights.any():
        weights = np.repeat(sketch.areas, len(PIXELS))
    before = np.cumsum(weights)
    places, missing = np.empty((n, 2)), np.arange(n)
    for _ in range(_REDRAWS):
        ranks = (np.arange(len(missing)) + uniforms(1)) / max(len(missing), 1)
        drawn = before[:-1].searchsorted(ranks * before[-1], side="right")
        cells, pixels = np.divmod(drawn, len(PIXELS))
        offsets = PIXELS[pixels] + PIXEL * uniforms(2 * len(missing)).reshape(-1, 2)
        places[missing] = sketch.placed(cells, offsets[:, None])[:, 0]
        missing = missing[~ground.within_bounds(domain, places[missing])]
    return _in_bounds(sketch, domain.unprojected(places[uniforms(n).argsort()]))


def _in_bounds(sketch: Sketch, points: Floats) -> Floats:
    """Points moved into the bounds, with longitudes written as the bounds write them."""
    if (plane := sketch.domain.plane) is None:
        return np.asarray(points.clip(*np.transpose(sketch.domain.bounds)))
    middle = (plane.west + plane.east) / 2
    points = np.nan_to_num(points, posinf=0, neginf=0)
    points[:, 0] = (points[:, 0] - middle + 180) % 360 - 180 + middle
    points = points.clip([plane.west, plane.south], [plane.east, plane.north])
    west, east = sketch.domain.bounds[0]
    points[:, 0] += west - plane.west
    if west > east:
        points[points[:, 0] > (180 if west <= 180 else 360), 0] -= 360
    return points
