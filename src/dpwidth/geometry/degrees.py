"""Areas of a plane as areas in degrees, where they may cross the antimeridian or hold a pole."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.antimeridian import crosses
from dpwidth.geometry.ground import STRAY, joined, polygons_of
from dpwidth.terms.arrays import Floats

# In metres. A chord of length L strays by about L²/8 over this, times the tangent of the latitude.
_EARTH_RADIUS = 6.4e6
# For one polygon. Only one that is far larger than the map needs more.
_MOST_CHORDS = 10**5
# Longitudes may run on for a turn. Anything larger is not in degrees, and is left to be refused.
_FARTHEST = (541, 91)
_DEGREES, _POLES = "EPSG:4326", (-90, 90)


def in_degrees(areas: Any, across: float) -> Any:
    """A GeoPandas series in WGS 84, with edges that keep their course on a map of so many metres.

    An edge that is straight in one CRS is curved in another, so it is cut into chords first.
    """
    if areas.crs.is_geographic:
        moved = _shifted(areas)
        return _changed(moved, _jumps(moved), lambda i: _cut(moved.iloc[i]))
    # Cutting would mend a polygon that crosses itself by dropping part of it.
    crossed = ~areas.is_valid & (shapely.get_dimensions(areas) == 2)
    areas = _changed(areas, crossed, lambda i: joined(areas.iloc[i]))
    chord = (STRAY * across * _EARTH_RADIUS) ** 0.5 / 4
    chord /= areas.crs.axis_info[0].unit_conversion_factor
    areas = areas.segmentize(np.fmax(chord, areas.length.to_numpy() / _MOST_CHORDS))
    moved = areas.to_crs(_DEGREES)
    west, _, east, _ = moved.bounds.to_numpy().T
    poles = type(areas)(shapely.points(0, _POLES), crs=_DEGREES).to_crs(areas.crs).to_numpy()
    torn = np.isfinite(east) & (west + 180 < east)
    return _changed(moved, torn, lambda i: _untorn(moved.iloc[i], areas.iloc[i], poles))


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
        areas = [shapely.Polygon([*ring, (ring[-1, 0], pole), (ring[0, 0], pole)])]
    else:
        first, last = np.floor((np.array([ring[:, 0].min(), ring[:, 0].max()]) + 180) / 360)
        areas = [shapely.Polygon(ring - np.array([360 * k, 0])) for k in np.arange(first, last + 1)]
    return shapely.union_all(polygons_of(shapely.make_valid(areas)))


def nearest_pole(polygon: Any, poles: Any) -> int:
    """The latitude of the pole nearer to a polygon. `poles` are the south's and north's places."""
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(shapely.distance(poles, polygon), nan=np.inf)
    return _POLES[int(gaps.argmin())]


def _shifted(areas: Any) -> Any:
    """A change of datum wraps longitudes, so each is put back in the turn that it came from.

    It also moves all of a pole's corners to one longitude, so those keep their own.
    """
    moved, meridian = areas.to_crs(_DEGREES), areas.crs.prime_meridian
    radians = shapely.get_coordinates(areas) * areas.crs.axis_info[0].unit_conversion_factor
    before = np.degrees(radians[:, 0] + meridian.longitude * meridian.unit_conversion_factor)
    places = shapely.get_coordinates(moved, include_z=True)
    real = np.isfinite(places[:, 0])
    places[real, 0] += 360 * np.round((before[real] - places[real, 0]) / 360)
    polar = (abs(np.cos(radians[:, 1])) < 1e-9) & (abs(places[:, 0] - before) > 1e-9)
    places[polar, 0] = before[polar]
    whole = shapely.set_coordinates(np.array(moved), places)
    return type(areas)(whole, index=areas.index, crs=_DEGREES, name=areas.name)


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


def _changed(areas: Any, chosen: Any, change: Callable[[int], Any]) -> Any:
    areas = areas.copy()
    for position in np.flatnonzero(chosen).tolist():
        areas.iloc[position] = change(position)
    return areas
