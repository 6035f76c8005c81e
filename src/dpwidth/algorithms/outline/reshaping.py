"""Fitting a proposed polygon to everyone: peeling moves its sides, and sizing scales it."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.outline.rounds import least_radius
from dpwidth.algorithms.peeling import STEPS, Peeling
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.candidates import FACES
from dpwidth.geometry.convex import Convex, fan
from dpwidth.geometry.grid import Grid
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: How many sides are peeled: one for each face of the proposal, and the rest evenly spread.
SIDES = 64
# A side's lines after the first, as multiples of the proposal's reach: closest together near it.
_LINES = np.concatenate(
    [np.geomspace(64, 1.15, STEPS - 44), np.linspace(1.1, 0.92, 37), np.linspace(0.9, 0.3, 7)]
)
# A polygon that is sized up by f is f to this power times less likely. With few people that is
# what keeps it from growing without end, once it holds everyone.
_SIZE_PENALTY = 4


def peeled(table: PrivateTable, near: Convex, peeling: Peeling) -> Convex:
    """The polygon within lines that close in on a released one from all sides."""
    grid, frame = table.grid, near.frame
    outward = np.vstack([near.faces, fan(SIDES - FACES)]) @ frame.inverse.T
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
    offsets = np.array(peeling.stops(table, paths)) - middles
    return Convex(frame, faces / offsets[:, None]).rounded(least_radius(grid), grid.halves)


def sized(table: PrivateTable, polygon: Convex, spare: float, parameters: Parameters) -> Convex:
    """A released polygon, scaled to hold the coverage, or all rows of all but `spare` people."""
    factors = _factors(table.grid)
    family = menu.Polygons(polygon.frame.frame, polygon.faces, factors)
    if parameters.coverage is None:
        score = menu.Quantile(family, Fraction(1), Fraction(spare), whole=True)
    else:
        score = menu.Quantile(family, parameters.coverage)
    prior = _SIZE_PENALTY * np.log(np.maximum(factors, 1))
    return polygon.scaled(factors[table.select(parameters.epsilon, score, prior)])


def _factors(grid: Grid) -> Floats:
    """Rising factors, 0.1% apart near 1. The last makes any proposal hold the whole grid."""
    widest = math.log(8 * float(grid.diagonal) / least_radius(grid) + 8)
    logs = np.concatenate([np.arange(0.001, 0.5, 0.001), np.arange(0.5, widest + 0.02, 0.02)])
    return np.asarray(np.exp(np.concatenate([-logs[logs < 2][::-1], [0], logs])))
