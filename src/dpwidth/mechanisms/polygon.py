"""From released half-planes to the vertices of a convex polygon, exactly. It sees no rows."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from dpwidth.points.frame import Pair
from dpwidth.terms.arrays import Floats

#: (normal, limit) for the points p with normal·p <= limit.
HalfPlane = tuple[Pair, Fraction]


def parallelogram(sides: Sequence[HalfPlane]) -> list[Pair]:
    """The corners of four half-planes that are given in order of their normals."""
    corners = []
    for ((a, b), e), ((c, d), f) in zip(sides, [*sides[1:], sides[0]], strict=True):
        corners.append(((e * d - b * f) / (a * d - b * c), (a * f - e * c) / (a * d - b * c)))
    return corners


def clipped(polygon: list[Pair], sides: Iterable[HalfPlane]) -> list[Pair]:
    """What is left of a convex polygon within all of `sides`."""
    for (a, b), limit in sides:
        over = [(x, y, a * x + b * y - limit) for x, y in polygon]
        polygon = []
        for (x, y, here), (u, v, there) in zip(over, over[1:] + over[:1], strict=True):
            if here <= 0:
                polygon.append((x, y))
            if here * there < 0:
                part = here / (here - there)
                polygon.append((x + part * (u - x), y + part * (v - y)))
    return polygon


def float_hull(polygon: Iterable[Pair]) -> Floats:
    """The vertices as floats, counter-clockwise, less any that rounding left flat or concave."""
    points = sorted({(Fraction(float(x)), Fraction(float(y))) for x, y in polygon})
    return np.array(_chain(points) + _chain(points[::-1]), np.float64).reshape(-1, 2)


def _chain(points: Sequence[Pair]) -> list[Pair]:
    """One half of Andrew's monotone chain."""
    chain: list[Pair] = []
    for x, y in points:
        while len(chain) > 1:
            (a, b), (c, d) = chain[-2:]
            if (c - a) * (y - b) > (d - b) * (x - a):
                break
            chain.pop()
        chain.append((x, y))
    return chain[:-1]
