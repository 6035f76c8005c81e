"""Which way round the globe an edge goes whose longitude jumps, as from 179 to -179.

RFC 7946 cuts a polygon at the antimeridian, and draws such an edge the long way round. Grids of
cells and many files of borders are not cut, and mean the short way.
"""

import numpy as np
import shapely

from dpwidth.terms.arrays import Floats

# In degrees. A ring that is no larger than this the short way is not meant as a belt of the globe.
_DISTRICT = 60
# Longitudes may run on for a turn. Anything larger is not in degrees.
_FARTHEST = (541, 91)


def crosses(ring: Floats) -> bool:
    """Whether a ring in degrees has jumps that go the short way. It raises if that is in doubt."""
    if not (abs(ring) <= _FARTHEST).all():
        return False
    lon, lat = ring.T
    # An edge along a pole has no length, and so no way to go.
    steps = np.where((abs(lat[1:]) >= 90) & (lat[1:] == lat[:-1]), 0, abs(np.diff(lon)))
    if not (steps > 180).any():
        return False
    unwrapped, simple = np.unwrap(lon, period=360), shapely.linearrings(ring).is_simple
    if steps.max() > 360 - 1e-6 and (simple or np.ptp(unwrapped) < 1e-6):
        return False
    around_pole = abs(unwrapped[-1] - unwrapped[0]) > 180
    size = 2 * (90 - abs(lat).min()) if around_pole else max(np.ptp(unwrapped), np.ptp(lat))
    if size <= _DISTRICT or not simple:
        return True
    first = int(steps.argmax())
    raise ValueError(
        f"a polygon has an edge from longitude {lon[first]:g} to {lon[first + 1]:g}, which could "
        "go either way round the globe: add a corner along it"
    )
