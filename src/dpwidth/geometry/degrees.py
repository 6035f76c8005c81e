"""Areas of a plane as areas in degrees, where they may cross the antimeridian or hold a pole."""

from typing import Any

import numpy as np
import pyproj
import shapely

from dpwidth.geometry.antimeridian import crosses
from dpwidth.geometry.ground import STRAY, joined, mended, polygons_of, within
from dpwidth.terms.arrays import Floats, Ranges
from dpwidth.terms.globe.system import reprojected

# In metres. A chord of length L strays by about L²/8 over this, times the tangent of the latitude.
_EARTH_RADIUS = 6.4e6
# For one polygon. Only one that is far larger than the map needs more.
_MOST_CHORDS = 10**5
# Longitudes may run on for a turn. Anything larger is not in degrees, and is left to be refused.
_FARTHEST = (541, 91)
_POLES = (-90, 90)
DEGREES = "EPSG:4326"


def could_be_degrees(areas: Any) -> Any:
    """Which areas have no coordinate too large for a longitude or a latitude."""
    return ~(abs(shapely.bounds(areas)) > np.tile(_FARTHEST, 2)).any(axis=1)


def is_geographic(crs: str) -> bool:
    return bool(_system(crs).is_geographic)


def ground_areas(areas: Any) -> Floats:
    """Numbers in proportion to what areas in degrees measure on a sphere."""
    flat = shapely.transform(
        shapely.segmentize(areas, 1),
        lambda places: np.column_stack([places[:, 0], np.sin(np.radians(places[:, 1]))]),
    )
    return np.asarray(shapely.area(flat))


def in_degrees(areas: Any, crs: str, across: float) -> Any:
    """An array of these areas in WGS 84, with edges that keep their course on a map of this size.

    An edge that is straight in one CRS is curved in another, so it is cut into chords first.
    `across` is in metres.
    """
    areas, system = np.array(areas, object), _system(crs)
    if system.is_geographic:
        moved = areas if crs == DEGREES else _shifted(areas, system)
        for position in np.flatnonzero(_jumps(moved)):
            moved[position] = _cut(moved[position])
        return moved
    # Cutting would mend a polygon that crosses itself by dropping part of it.
    crossed = ~shapely.is_valid(areas) & (shapely.get_dimensions(areas) == 2)
    areas[crossed] = mended(areas[crossed])
    areas = _in_chords(areas, _chord(across) / system.axis_info[0].unit_conversion_factor)
    moved = _moved(areas, system, DEGREES)
    west, _, east, _ = shapely.bounds(moved).T
    poles = _moved(shapely.points(0, _POLES), DEGREES, crs)
    for position in np.flatnonzero(np.isfinite(east) & (west + 180 < east)):
        moved[position] = _untorn(moved[position], areas[position], poles)
    return moved


def in_system(areas: Any, crs: str, target: str, bounds: Ranges) -> Any:
    """An array of these areas in a projected system, as far as they are near its `bounds`.

    Farther away, a projection may tear an area or fold it back over the bounds.
    """
    if (system := _system(target)).equals(_system(crs), ignore_axis_order=True):
        return areas
    (left, right), (bottom, top) = bounds
    across = max(right - left, top - bottom) * system.axis_info[0].unit_conversion_factor
    [frame] = in_degrees([shapely.box(left, bottom, right, top)], target, across)
    areas = in_degrees(areas, crs, across)
    if not (fit := could_be_degrees(areas)).all():
        raise ValueError(f"polygon {fit.argmin() + 1} is not in the CRS that it names: mend that")
    areas, pieces = mended(cut_at_antimeridian(areas)), []
    for side in polygons_of(frame):
        low, high = np.reshape(side.bounds, (2, 2))
        near = within(areas, low - (high - low) / 100, high + (high - low) / 100)
        chords = _in_chords(near, np.degrees(_chord(across) / _EARTH_RADIUS))
        pieces.append(mended(_moved(chords, DEGREES, target)))
    return shapely.union_all(pieces, axis=0) if len(pieces) > 1 else pieces[0]


def cut_at_antimeridian(areas: Any) -> Any:
    """An array of these areas in degrees, with longitudes from -180 to 180 and no edge across.

    >>> [cut] = cut_at_antimeridian([shapely.box(179, 0, -178, 1)])
    >>> sorted(part.bounds for part in cut.geoms)
    [(-180.0, 0.0, -178.0, 1.0), (179.0, 0.0, 180.0, 1.0)]
    """
    areas = np.array(areas, dtype=object)
    beyond = (abs(shapely.bounds(areas)[:, ::2]) > 180).any(axis=1)
    for position in np.flatnonzero(beyond | _jumps(areas)):
        areas[position] = _cut(areas[position])
    return areas


def enclosed(ring: Floats, pole: float) -> Any:
    """What a ring of short edges encloses, from -180 to 180 and beyond.

    If it goes around the globe, that is its side with the `pole` at this latitude.
    """
    ring = np.column_stack([np.unwrap(ring[:, 0], period=360), ring[:, 1]])
    if turn := 360 * round((ring[-1, 0] - ring[0, 0]) / 360):
        # Repeat it well past both sides of the map, and close it there.
        ring = np.concatenate([ring[:-1] + np.array([turn * k, 0]) for k in range(-2, 3)])
        areas = [shapely.Polygon(np.vstack([ring, (ring[-1, 0], pole), (ring[0, 0], pole)]))]
    else:
        first, last = np.floor((np.array([ring[:, 0].min(), ring[:, 0].max()]) + 180) / 360)
        areas = [shapely.Polygon(ring - np.array([360 * k, 0])) for k in np.arange(first, last + 1)]
    return shapely.union_all(polygons_of(shapely.make_valid(areas)))


def nearest_pole(polygon: Any, poles: Any) -> int:
    """The latitude of the pole nearer to a polygon. `poles` are the south's and north's places."""
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(shapely.distance(poles, polygon), nan=np.inf)
    return _POLES[int(gaps.argmin())]


def _system(crs: str) -> Any:
    try:
        return pyproj.CRS(crs)
    except pyproj.exceptions.CRSError:
        raise ValueError(f"the CRS {crs[:60]!r} is unknown: name one such as EPSG:4326") from None


def _chord(across: float) -> float:
    """In metres, a chord that strays too little to matter on a map of this size."""
    return float((STRAY * across * _EARTH_RADIUS) ** 0.5 / 4)


def _in_chords(areas: Any, chord: float) -> Any:
    return shapely.segmentize(areas, np.fmax(chord, shapely.length(areas) / _MOST_CHORDS))


def _moved(areas: Any, source: Any, target: str) -> Any:
    """Each corner in another system. Heights stay as they are."""
    places = shapely.get_coordinates(areas, include_z=True)
    # A ring with NaN at its ends would not be closed.
    moved = np.transpose(reprojected(source, target, places[:, 0].copy(), places[:, 1].copy()))
    places[:, :2] = np.where(np.isnan(moved), np.inf, moved)
    return shapely.set_coordinates(np.array(areas), places)


def _shifted(areas: Any, system: Any) -> Any:
    """A change of datum wraps longitudes, so each is put back in the turn that it came from.

    It also moves all of a pole's corners to one longitude, so those keep their own.
    """
    moved, meridian = _moved(areas, system, DEGREES), system.prime_meridian
    radians = shapely.get_coordinates(areas) * system.axis_info[0].unit_conversion_factor
    before = np.degrees(radians[:, 0] + meridian.longitude * meridian.unit_conversion_factor)
    places = shapely.get_coordinates(moved, include_z=True)
    real = np.isfinite(places[:, 0])
    places[real, 0] += 360 * np.round((before[real] - places[real, 0]) / 360)
    polar = (abs(np.cos(radians[:, 1])) < 1e-9) & (abs(places[:, 0] - before) > 1e-9)
    places[polar, 0] = before[polar]
    return shapely.set_coordinates(moved, places)


def _jumps(areas: Any) -> Any:
    """Which areas have an edge that crosses the antimeridian."""
    west, _, east, _ = shapely.bounds(np.asarray(areas)).T
    found = east > west + 180
    for position in np.flatnonzero(found):
        rings = shapely.get_rings(polygons_of(np.asarray(areas)[position]))
        found[position] = any(crosses(shapely.get_coordinates(ring)) for ring in rings)
    return found


def _cut(area: Any) -> Any:
    if not (abs(shapely.get_coordinates(area)) <= _FARTHEST).all() or not len(polygons_of(area)):
        return area
    pieces = []
    for polygon in polygons_of(area):
        shell, *holes = map(_filled, shapely.get_rings(polygon))
        pieces.append(shell - shapely.union_all(holes) if holes else shell)
    return joined(shapely.intersection(pieces, shapely.box(-180, -90, 180, 90)))


def _filled(boundary: Any) -> Any:
    """What a ring in degrees encloses, in each turn of longitude that may reach the map."""
    ring = shapely.get_coordinates(boundary)
    if crosses(ring):
        return enclosed(ring, _POLES[int(ring[:, 1].mean() > 0)])
    turned = [shapely.Polygon(ring + np.array([360 * k, 0])) for k in (-1, 0, 1)]
    return shapely.union_all(polygons_of(shapely.make_valid(turned)))


def _untorn(area: Any, original: Any, poles: Any) -> Any:
    """`original` is the area on its plane, and `poles` are their places there."""
    pieces = []
    for polygon, flat in zip(polygons_of(area), polygons_of(original), strict=True):
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
        pole = nearest_pole(shapely.Polygon(flat.exterior), poles)
        shell, *holes = (enclosed(ring, pole) for ring in rings)
        pieces.append(shell - shapely.union_all(holes) if holes else shell)
    return joined(shapely.intersection(pieces, shapely.box(-180, -90, 180, 90)))
