"""The part of the globe that lies around a view in eastings and northings."""

from typing import Any

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats
from dpwidth.terms.globe.system import ReferenceSystem

# Lines each way on which the view is surveyed, and the room for what bulges between them.
_LINES, _ROOM = 33, 0.05
# An edge that is straight in degrees is a curve here, and is cut into so many pieces a view.
_PIECES = 200
# In degrees. It keeps the two sides of a world map apart.
_HAIR = 1e-6


def around(geometries: Any, system: ReferenceSystem, limits: Floats) -> Any:
    """What is near the view with these corners, of geometries in degrees from -180 to 180.

    It is still in degrees, with edges so short that they keep their course when projected.
    """
    within = limits.clip(*np.transpose(system.bounds))
    grids = [np.meshgrid(*np.linspace(low, high, _LINES).T) for low, high in (limits, within)]
    places = np.concatenate([np.stack(grid, axis=-1).reshape(-1, 2) for grid in grids])
    degrees = system.to_degrees(places)
    # Past the edge of its map, a projection may wrap around.
    kept = (
        np.hypot(*(system.from_crs(None, degrees) - places).T) < np.ptp(limits, axis=0).min() / 20
    )
    middle = system.to_degrees(np.mean(system.bounds, axis=1)[None])[0, 0]
    lon, lat = (degrees[kept, 0] - middle + 180) % 360 - 180, degrees[kept, 1]
    low, high = np.array([lon.min(), lat.min()]), np.array([lon.max(), lat.max()])
    room, step = _ROOM * (high - low), (high - low).max() / _PIECES
    west, south = np.maximum(low - room, (_HAIR - 180, -91))
    east, north = np.minimum(high + room, (180 - _HAIR, 91))
    spans = [(middle + west + turn, middle + east + turn) for turn in (-360, 0, 360)]
    poles = system.from_crs(None, np.array([[middle, -90.0], [middle, 90.0]]))
    if (seen := ((limits[0] < poles) & (poles < limits[1])).all(axis=1)).any():
        south, north = np.where(seen, (-91, 91), (south, north))
        spans = [(-181, 181)]
    pieces = [shapely.clip_by_rect(geometries, left, south, right, north) for left, right in spans]
    return shapely.segmentize(np.concatenate(pieces), step)
