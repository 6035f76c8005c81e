"""Two steps that fit a proposed polygon to everyone: sweeps move its sides, and sizing scales it.

The proofs are in docs/theory/outline.md.
"""

import math

import numpy as np

from dpwidth.maps.candidates import FACES
from dpwidth.maps.convex import Convex, fan
from dpwidth.mechanisms.calibration import calibrate, surplus
from dpwidth.mechanisms.rounds import least_radius
from dpwidth.mechanisms.sweeps import STEPS, Sweeps
from dpwidth.points.grid import Grid
from dpwidth.points.passes.polygons import units_held
from dpwidth.points.passes.shares import UNITS
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: How many sweeps there are: one for each face of the proposal, and the rest evenly spread.
SWEEPS = 64
# A sweep's lines after the first, as multiples of the proposal's reach: closest together near it.
_LINES = np.concatenate(
    [np.geomspace(64, 1.15, STEPS - 44), np.linspace(1.1, 0.92, 37), np.linspace(0.9, 0.3, 7)]
)
# A polygon that is sized up by f is f to this power times less likely. With few people that is
# what keeps it from growing without end, once it holds everyone.
_THRIFT = 4


def swept(points: Points, near: Convex, sweeps: Sweeps, randomness: Randomness) -> Convex:
    """The polygon within lines that close in on a released one from all sides.

    Privacy: that of `Sweeps.stops`, for any number of sides.
    """
    grid, frame = points.grid, near.frame
    outward = np.vstack([near.faces, fan(SWEEPS - FACES)]) @ frame.inverse.T
    lattice = np.rint(outward / abs(outward).max(axis=1, keepdims=True) * grid.reach)
    middles, faces = lattice @ frame.origin, lattice @ frame.edges.T
    reaches = (near.inner_corners @ faces.T).max(axis=0)
    paths = []
    for vector, middle, reach in zip(lattice, middles, reaches, strict=True):
        direction = tuple(map(int, vector))
        # Beyond the grid, and so beyond the middle by more than floats can blur.
        top = grid.radius(direction) + grid.reach
        lines = np.minimum(middle + reach * _LINES, top).astype(np.int64)
        paths.append((direction, np.append(max(top, lines[0]), lines)))
    offsets = np.array(sweeps.stops(points, paths, randomness)) - middles
    return Convex(frame, faces / offsets[:, None]).rounded(least_radius(grid), grid.halves)


def sized(
    points: Points, polygon: Convex, spare: float, parameters: Parameters, randomness: Randomness
) -> Convex:
    """A released polygon, scaled to hold the coverage, or else all rows of all but `spare` people.

    Privacy: ε-DP, as `calibrate`. A neighbour moves either kind of surplus by at most UNITS.
    Accuracy: that of `calibrate`, but for the prior.
    """
    factors, coverage = _factors(points.grid), parameters.coverage
    held = units_held(points, polygon, factors, whole=coverage is None)
    if coverage is None:
        surpluses = round(spare * UNITS) - (held[-1] - held)
    else:
        surpluses = surplus(held, held[-1], coverage)
    prior = _THRIFT * np.log(np.maximum(factors, 1))
    return polygon.scaled(factors[calibrate(surpluses[:-1], parameters, randomness, prior)])


def _factors(grid: Grid) -> Floats:
    """Rising factors, 0.1% apart near 1. The last makes any proposal hold the whole grid."""
    widest = math.log(8 * float(grid.diagonal) / least_radius(grid) + 8)
    logs = np.concatenate([np.arange(0.001, 0.5, 0.001), np.arange(0.5, widest + 0.02, 0.02)])
    return np.asarray(np.exp(np.concatenate([-logs[logs < 2][::-1], [0], logs])))
