"""Areas of a plane as areas in degrees, where they may cross the antimeridian or hold a pole."""

from typing import Any

import numpy as np
import shapely

from dpwidth.maps.ground import STRAY, joined, polygons_of
from dpwidth.terms.arrays import Floats

# In metres. A chord of length L strays by about L²/8 over this, times the tangent of the latitude.
_EARTH_RADIUS = 6.4e6
# For one polygon. Only one that is far larger than the map needs more.
_MOST_CHORDS = 10**5


def in_degrees(areas: Any, across: float) -> Any:
    """A GeoPandas series in WGS 84, with edges that keep their course on a map of so many metres.

    An edge that is straight in one CRS is curved in another, so it is cut into chords first.
    """
    if areas.crs.is_geographic:
        return areas.to_crs("EPSG:4326")
    # Cutting would mend a polygon that crosses itself by dropping part of it.
    areas = _changed(areas, ~areas.is_valid & (shapely.get_dimensions(areas) == 2), joined)
    chord = (STRAY * across * _EARTH_RADIUS) ** 0.5 / 4
    chord /= areas.crs.axis_info[0].unit_conversion_factor
    areas = areas.segmentize(np.fmax(chord, areas.length.to_numpy() / _MOST_CHORDS))
    areas = areas.to_crs("EPSG:4326")
    west, _, east, _ = areas.bounds.to_numpy().T
    return _changed(areas, np.isfinite(east) & (west + 180 < east), _untorn)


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


def _untorn(area: Any) -> Any:
    pieces = []
    for polygon in polygons_of(area):
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
        pole = np.copysign(90, np.concatenate(rings)[:, 1].mean())
        shell, *holes = (enclosed(ring, pole) for ring in rings)
        pieces.append(shell - shapely.union_all(holes) if holes else shell)
    return joined(shapely.intersection(pieces, shapely.box(-180, -90, 180, 90)))


def _changed(areas: Any, chosen: Any, change: Any) -> Any:
    areas = areas.copy()
    for position in np.flatnonzero(chosen):
        areas.iloc[position] = change(areas.iloc[position])
    return areas
