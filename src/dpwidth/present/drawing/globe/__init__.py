"""Maps: north up in degrees, or seen from above a pole, over coasts and borders."""

from typing import Any

import numpy as np
import shapely

from dpwidth.present.drawing.globe.base import near, unprojected
from dpwidth.present.drawing.globe.north_up import NorthUp
from dpwidth.present.drawing.globe.polar import Polar
from dpwidth.present.drawing.sheet import Canvas
from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.plane import Plane


def map_around(plane: Plane, points: Floats | None, basemap: Any, also: Floats) -> Canvas:
    """The map that shows these points of the plane, or else the bounds, and `also` in degrees."""
    degrees = unprojected(plane, np.empty((0, 2)) if points is None else points)
    if points is None or not np.isfinite(degrees).all():
        sides = shapely.box(plane.west, plane.south, plane.east, plane.north)
        degrees = shapely.get_coordinates(sides.segmentize(sides.length / 1000))
    # The map is cut in the widest gap between longitudes, or where the bounds are if there is none.
    east = np.sort((degrees[:, 0] - plane.west) % 360)
    gaps = np.diff(east, append=east[0] + 360)
    middle = (plane.west + plane.east) / 2
    if gaps.max() > 10:
        middle = near(plane.west + east[gaps.argmax()] + gaps.max() / 2 + 180, middle)
    span, lat = 360 - gaps.max(), degrees[:, 1]
    if lat.min() * lat.max() > 0 and span >= (45 if abs(lat).max() > 84 else 200):
        return Polar(plane, basemap, middle, degrees)
    return NorthUp(plane, basemap, middle, np.concatenate([degrees, also[abs(also[:, 1]) <= 90]]))
