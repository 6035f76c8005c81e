"""Edges on a log scale: one that is straight in the user's units is curved on the plane, and the
other way round. Each is halved until its pieces follow the curve."""

from typing import Any

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

#: A piece may be this far from its curve, in shares of the bounds on the plane.
BEND = 1e-6
# An area that is thin is followed to this share of its thickness, but no closer than the grid is.
_OF_THICKNESS, _LEAST_BEND = 1e-3, 1e-10


def to_plane(shapes: Any, domain: Domain) -> Any:
    """An array of polygons, or one of lines, from the user's units, with log columns positive."""
    return shapely.transform(_cut(shapes, domain, False, BEND), lambda xy: _projected(xy, domain))


def to_units(areas: Any, domain: Domain) -> Any:
    """An array of polygons on the plane, in the user's units."""
    sides = np.ptp(domain.box, axis=1)
    shares = shapely.transform(areas[~shapely.is_empty(areas)], lambda xy: xy / sides)
    thickness = np.min(2 * shapely.area(shares) / shapely.length(shares), initial=1)
    bend = float(np.clip(_OF_THICKNESS * thickness, _LEAST_BEND, BEND))
    return shapely.transform(_cut(areas, domain, True, bend), domain.unprojected)


def _cut(shapes: Any, domain: Domain, on_plane: bool, bend: float) -> Any:
    """The same shapes with more corners. An edge that two of them share gets the same in both."""
    if not domain.log or shapely.is_empty(shapes).all():
        return shapes
    kind, points, (starts, *nesting) = shapely.to_ragged_array(shapes)
    # Each doubtful edge, by the position of its first corner.
    edges = np.setdiff1d(np.arange(len(points)), starts - 1)
    while len(edges):
        ends = np.stack([points[edges], points[edges + 1]])
        bent = _bends(domain.unprojected(ends) if on_plane else ends, domain) > bend
        middles = ends.mean(axis=0)
        # Adjacent floats have nothing between them.
        bent &= (middles != ends).any(axis=2).all(axis=0)
        edges = edges[bent]
        points = np.insert(points, edges + 1, middles[bent], axis=0)
        starts = starts + edges.searchsorted(starts)
        edges = ((edges + np.arange(len(edges)))[:, None] + [0, 1]).ravel()
    return shapely.from_ragged_array(kind, points, (starts, *nesting))


def _bends(ends: Floats, domain: Domain) -> Floats:
    """How far on the plane the middle of each edge in the user's units is from its chord."""
    sides = np.ptp(domain.box, axis=1)
    first, last, middle = (_projected(xy, domain) / sides for xy in (*ends, ends.mean(axis=0)))
    (a, b), (c, d) = (first - middle).T, (last - middle).T
    with np.errstate(invalid="ignore"):
        return np.asarray(abs(a * d - b * c) / np.hypot(*(last - first).T))


def _projected(points: Floats, domain: Domain) -> Floats:
    return np.column_stack(domain.projected(list(points.T)))
