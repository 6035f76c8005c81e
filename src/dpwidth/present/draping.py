"""From areas on the plane to areas in longitude and latitude.

GeoJSON joins two positions by a line that is straight in degrees, so each edge is cut until those
lines follow it. The polygon is first grown by twice what they may stray, and so loses no point.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.geometry.degrees import enclosed, nearest_pole
from dpwidth.geometry.ground import rectangle
from dpwidth.present.presenter import Shape
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.plane import Plane
from dpwidth.terms.globe.projections import Projection
from dpwidth.terms.globe.system import ReferenceSystem

# An edge may stray by this share of the shape's thickness, but within these limits in metres.
_STRAY, _LEAST_STRAY, _MOST_STRAY = 1e-3, 1e-3, 1.0
# The longest edge in degrees, for tools that join positions by great circles.
_LONGEST = 1.0
# A ring that needs more positions than this has met a tear in the map.
_MOST_POSITIONS = 200_000
# Into how many pieces a cell's sides are cut, in turn, until they follow the true ones.
_CELL_PIECES = (1, 2, 4, 16, 64)
_WORLD = shapely.box(-180, -90, 180, 90)
_OFF_THE_GLOBE = "this crs cannot put the shape back on the globe: save it as .json"


def draped(geometry: Any, plane: Plane, *, clip: bool = False) -> Any:
    """A Polygon or MultiPolygon, cut at the antimeridian, or None if nothing is left of it.

    It is clipped to the bounds if `clip` is set, or if it runs off the edge of the map.
    """
    shape, stray = _grown(geometry)
    if clip:
        (left, right), (bottom, top) = plane.box
        shape = shape & shapely.box(left, bottom, right, top)
    areas = _in_degrees(shape, plane.projection, stray)
    if areas is None:
        clip, areas = True, _in_degrees(shape & plane.ground.footprint, plane.projection, stray)
    if areas is None:
        raise ValueError(_OFF_THE_GLOBE)
    return _framed(areas, windows(plane) if clip else [_WORLD])


def draped_cells(corners: Floats, plane: Plane) -> NDArray[np.object_]:
    """Like `draped` for an (n, 4, 2) array of cells, but in bulk, and without growing them."""
    return _draped_cells(corners, plane.projection, partial(draped, plane=plane))


def projected_to_degrees(geometry: Any, domain: Domain) -> Any:
    """Like `draped`, for an area in eastings and northings."""
    assert domain.system is not None
    return _in_wgs84(_in_own_degrees(geometry, domain), domain.system)


def projected_cells_to_degrees(corners: Floats, domain: Domain) -> Any:
    """Like `draped_cells`, for cells in eastings and northings."""
    system = domain.system
    assert system is not None

    def alone(cell: Any) -> Any:
        return _in_own_degrees(shapely.transform(cell, lambda xy: xy / system.metres), domain)

    return _in_wgs84(_draped_cells(corners * system.metres, system.projection, alone), system)


def _in_own_degrees(geometry: Any, domain: Domain) -> Any:
    """In the system's own datum, since a change of datum may jump and is not undone exactly."""
    system = domain.system
    assert system is not None
    for kept in (geometry, shapely.make_valid(geometry) & rectangle(domain)):
        shape, stray = _grown(shapely.transform(kept, lambda xy: xy * system.metres))
        if (areas := _in_degrees(shape, system.projection, stray)) is not None:
            return _framed(areas, [_WORLD])
    raise ValueError(_OFF_THE_GLOBE)


def _in_wgs84(areas: Any, system: ReferenceSystem) -> Any:
    def shifted(own: Floats) -> Floats:
        places = np.column_stack(system.projection.forward(*own.T)) / system.metres
        shift = system.to_degrees(places) - own
        shift[:, 0] = (shift[:, 0] + 180) % 360 - 180
        # A pole has every longitude, and rounding must not move a cut off the antimeridian.
        return np.where((abs(own[:, 1:]) < 90) & (abs(shift) > 1e-9), own + shift, own)

    return shapely.transform(areas, shifted)


def _grown(geometry: Any) -> tuple[Any, float]:
    """The geometry with room for its edges to stray, and how far they may."""
    thickness = 2 * geometry.area / geometry.length if geometry.length else 0
    stray = float(np.clip(_STRAY * thickness, _LEAST_STRAY, _MOST_STRAY))
    return geometry.buffer(2 * stray, join_style="mitre", cap_style="square"), stray


def _framed(areas: list[Any], frames: list[Any]) -> Any:
    pieces = [piece for area in areas for frame in frames for piece in _polygons(area & frame)]
    if not pieces:
        return None
    return shapely.orient_polygons(shapely.union_all(pieces).segmentize(_LONGEST))


def _draped_cells(
    corners: Floats, projection: Projection, alone: Callable[[Any], Any]
) -> NDArray[np.object_]:
    found = np.full(len(corners), None)
    sides = np.roll(corners, -1, axis=1) - corners
    strays = np.maximum(_STRAY * np.hypot(*sides.T).min(axis=0), _LEAST_STRAY)
    left = np.arange(len(corners))
    for pieces in _CELL_PIECES:
        # Every other position is a probe, halfway along a piece.
        shares = np.arange(2 * pieces)[:, None] / (2 * pieces)
        rings = (corners[left, :, None] + shares * sides[left, :, None]).reshape(-1, 2)
        degrees = np.column_stack(projection.inverse(*rings.T)).reshape(-1, 8 * pieces, 2)
        kept = degrees[:, ::2]
        steps = np.roll(kept, -1, axis=1) - kept
        misses = _miss((kept + steps / 2).reshape(-1, 2), rings[1::2], projection)
        good = (misses.reshape(-1, 4 * pieces) <= strays[left, None]).all(axis=1)
        good &= (abs(steps) <= _LONGEST).all(axis=(1, 2))
        found[left[good]] = shapely.orient_polygons(shapely.polygons(kept[good]))
        left = left[~good]
    for cell in left:
        found[cell] = alone(shapely.Polygon(corners[cell]))
    return found


def visible(shape: Shape, domain: Domain) -> Any:
    """The geometry on the plane, cut where the shape ends at the bounds."""
    if not shape.clip:
        return shape.geometry
    if domain.plane is not None:
        return shape.geometry & domain.plane.ground.footprint
    # In shares of the bounds, no product overflows.
    low, sides = np.array(domain.box)[:, 0], np.ptp(domain.box, axis=1)
    shares = shapely.transform(shape.geometry, lambda points: (points - low) / sides)
    kept = shapely.make_valid(shares) & shapely.box(0, 0, 1, 1)
    return shapely.transform(kept, lambda points: low + points * sides)


def _in_degrees(shape: Any, projection: Projection, stray: float) -> list[Any] | None:
    """Polygons that cover `shape` from -180 to 180 and beyond, or None if it leaves the map."""
    areas = []
    for polygon in _polygons(shape):
        rings = [_enclosed(ring, projection, stray) for ring in shapely.get_rings(polygon)]
        if any(ring is None for ring in rings):
            return None
        areas.append(rings[0] - shapely.union_all(rings[1:]) if rings[1:] else rings[0])
    return areas


def _enclosed(boundary: Any, projection: Projection, stray: float) -> Any:
    """What one ring encloses, from -180 to 180 and beyond, or None if it leaves the map."""
    polygon = shapely.Polygon(boundary)
    poles = shapely.points(*projection.forward(np.zeros(2), np.array([-90.0, 90.0])))
    ring = _followed(np.array(boundary.coords), projection, stray)
    if ring is None:
        return None
    if shapely.contains(polygon, poles).all():
        return None
    return enclosed(ring, nearest_pole(polygon, poles))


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


def windows(plane: Plane) -> list[Any]:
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
