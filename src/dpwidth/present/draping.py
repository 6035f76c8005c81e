"""From a convex polygon on the plane to a GeoJSON geometry in longitude and latitude.

GeoJSON joins two positions by a line that is straight in degrees, so each edge is cut until those
lines follow it. The polygon is first grown by twice what they may stray, and so loses no point.
"""

import json
from typing import Any

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane
from dpwidth.terms.globe.projections import Projection

# An edge may stray by this share of the shape's thickness, but within these limits in metres.
_STRAY, _LEAST_STRAY, _MOST_STRAY = 1e-3, 1e-3, 1.0
# The longest edge in degrees, for tools that join positions by great circles.
_LONGEST = 1.0
# A ring that needs more positions than this has met a tear in the map.
_MOST_POSITIONS = 200_000


def draped(corners: Floats, plane: Plane, *, clip: bool) -> dict[str, Any] | None:
    """A Polygon or MultiPolygon, cut at the antimeridian, or None if nothing is left of it.

    It is clipped to the bounds if `clip` is set, or if it runs off the edge of the map.
    """
    hull = shapely.multipoints(corners).convex_hull
    thickness = 2 * hull.area / hull.length if hull.length else 0
    stray = float(np.clip(_STRAY * thickness, _LEAST_STRAY, _MOST_STRAY))
    shape = hull.buffer(2 * stray, join_style="mitre", cap_style="square")
    if clip:
        (left, right), (bottom, top) = plane.box
        shape = shape & shapely.box(left, bottom, right, top)
    areas = _in_degrees(shape, plane.projection, stray)
    if areas is None:
        clip, areas = True, _in_degrees(shape & _footprint(plane), plane.projection, stray)
    if areas is None:
        raise ValueError("this crs cannot put the shape back on the globe: save it as .json")
    windows = _windows(plane) if clip else [shapely.box(-180, -90, 180, 90)]
    pieces = [piece for area in areas for window in windows for piece in _polygons(area & window)]
    if not pieces:
        return None
    whole = shapely.orient_polygons(shapely.union_all(pieces).segmentize(_LONGEST))
    return dict(json.loads(json.dumps(shapely.geometry.mapping(whole))))


def _in_degrees(shape: Any, projection: Projection, stray: float) -> list[Any] | None:
    """Polygons that cover `shape` from -180 to 180 and beyond, or None if it leaves the map."""
    areas = []
    poles = shapely.points(*projection.forward(np.zeros(2), np.array([-90.0, 90.0])))
    for polygon in _polygons(shape):
        ring = _followed(np.array(polygon.exterior.coords), projection, stray)
        if ring is None:
            return None
        ring[:, 0] = np.unwrap(ring[:, 0], period=360)
        turn = 360 * round((ring[-1, 0] - ring[0, 0]) / 360)
        if turn:
            # It circles a pole. Repeat it well past both sides of the map, and close it there.
            ring = np.concatenate([ring[:-1] + np.array([turn * k, 0]) for k in range(-2, 3)])
            with np.errstate(invalid="ignore"):
                gaps = np.nan_to_num(shapely.distance(poles, polygon), nan=np.inf)
            pole = (-90, 90)[int(gaps.argmin())]
            areas.append(shapely.Polygon([*ring, (ring[-1, 0], pole), (ring[0, 0], pole)]))
        elif shapely.contains(polygon, poles).all():
            return None
        else:
            first, last = np.floor((np.array([ring[:, 0].min(), ring[:, 0].max()]) + 180) / 360)
            turns = np.arange(first, last + 1)
            areas += [shapely.Polygon(ring - np.array([360 * k, 0])) for k in turns]
    return list(shapely.make_valid(areas))


def _followed(ring: Floats, projection: Projection, stray: float) -> Floats | None:
    """A closed ring in degrees, with positions added until it is within `stray` of the true one."""
    while len(ring) <= _MOST_POSITIONS:
        degrees = np.column_stack(projection.inverse(*ring.T))
        if not (_miss(degrees, ring, projection) <= 1).all():
            return None
        turns, moves = np.diff(degrees, axis=0), np.diff(ring, axis=0)
        turns[:, 0] = (turns[:, 0] + 180) % 360 - 180
        # Some inverses are less exact than `stray`, so each probe is set against its own image.
        errors = []
        for share in (0.25, 0.5, 0.75):
            true = projection.forward(*projection.inverse(*(ring[:-1] + share * moves).T))
            errors.append(_miss(degrees[:-1] + share * turns, np.column_stack(true), projection))
        close = np.max(errors, axis=0) <= stray
        [long] = np.nonzero(~close & (np.hypot(*moves.T) > stray))
        if not len(long):
            return degrees
        ring = np.insert(ring, long + 1, ring[long] + moves[long] / 2, axis=0)
    return None


def _miss(degrees: Floats, points: Floats, projection: Projection) -> Floats:
    """How far each position lands from its point on the plane."""
    x, y = projection.forward(*degrees.T)
    return np.asarray(np.hypot(x - points[:, 0], y - points[:, 1]))


def _footprint(plane: Plane) -> Any:
    """The bounds on the plane, a hair short of the poles and of their own sides."""
    hair = 1e-7
    south, north = max(plane.south, -89.9999), min(plane.north, 89.9999)
    bounds = shapely.box(plane.west + hair, south, plane.east - hair, north)
    lon, lat = np.array(bounds.segmentize(bounds.length / 2**14).exterior.coords).T
    return shapely.make_valid(shapely.Polygon(np.column_stack(plane.projection.forward(lon, lat))))


def _windows(plane: Plane) -> list[Any]:
    """The bounds as rectangles within -180 to 180."""
    spans = [(plane.west, min(plane.east, 180))]
    if plane.east > 180:
        spans.append((-180, plane.east - 360))
    # Taking 360 away rounds, and a row on the very edge must stay covered.
    return [
        shapely.box(max(west - 1e-12, -180), plane.south, min(east + 1e-12, 180), plane.north)
        for west, east in spans
    ]


def _polygons(geometry: Any) -> list[Any]:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return [part for part in parts if part.geom_type == "Polygon" and not part.is_empty]
