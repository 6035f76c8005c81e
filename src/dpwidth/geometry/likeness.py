"""Naming the shape that a released table of counts shows. Stretching it does not change the name.

Clusters and rings are told by the pieces and holes of the peopled area. Other shapes are made round
by their own covariance, and then told by their *harmonics*: how strongly the people bunch in 1, 3,
4, ... evenly spread directions. A triangle bunches in 3, a rectangle in 4, an ellipse in none.
"""

from functools import cache
from typing import Any

import contourpy
import numpy as np
import shapely

from dpwidth.geometry.convex import fan
from dpwidth.terms.arrays import Floats, Ints

# Smaller tables, and tables that hold under this share of the count, show too little.
_LEAST_CELLS, _LEAST_HELD = 10, 0.85
# A place is peopled if it has this share of an average cell's people.
_PEOPLED = 0.3
# Clusters: all pieces but the largest hold this share, and all pieces together that one.
_OTHERS, _IN_PIECES = 0.12, 0.9
# A piece with under this share of the people is passed over, and so is a hole with under that
# share of its piece's area.
_LEAST_PIECE, _LEAST_HOLE = 0.03, 0.03
_ORDERS = np.array([1, 3, 4, 5, 6])
# A shape gets the name whose harmonics are all this near to its own. It is irregular only if every
# name is farther than the second number, by three standard deviations of the noise.
_NEAR, _FAR = 0.045, 0.07
# Cells blur corners and the box clips them, which weakens a harmonic by up to this share.
_BLUNTED = 0.1
# The harmonics of the nearest two names differ by about 0.25. With more noise nothing is named.
_MOST_NOISE = 0.025
# A rectangle or a triangle is evenly filled, so its kurtosis is within this factor of theirs.
_EVEN = 1.08


def likeness(counts: Ints, noise: float, everyone: int) -> str | None:
    """The name, or None if there is a doubt. `noise` is a count's standard deviation."""
    people = np.maximum(counts, 0).astype(np.float64)
    total = people.sum()
    if min(people.shape) < _LEAST_CELLS or total <= _LEAST_HELD * everyone:
        return None
    # The harmonics' standard deviation, from the sampling of people and from the noise.
    doubt = np.sqrt(total + people.size * noise * noise) / total
    if doubt > _MOST_NOISE:
        return None
    pieces, shares = _pieces(people)
    if not len(pieces):
        return None
    if shares[1:].sum() >= _OTHERS:
        hulls = shapely.convex_hull(pieces)
        apart = shapely.area(hulls).sum() <= 1.1 * shapely.union_all(hulls).area
        return "irregular" if not apart else "clusters" if shares.sum() >= _IN_PIECES else None
    harmonics, kurtosis = _signature(people)
    filled = shapely.Polygon(pieces[0].exterior)
    if pieces[0].area < (1 - _LEAST_HOLE) * filled.area:
        holes = [shapely.Polygon(ring) for ring in pieces[0].interiors]
        hole = max(holes, key=lambda each: each.area)
        central = hole.contains(filled.centroid) and hole.area >= _LEAST_HOLE * filled.area
        return "ring" if central and filled.area >= 0.9 * filled.convex_hull.area else "irregular"
    gaps = {
        name: (abs(harmonics - ideal) - _BLUNTED * ideal).max()
        for name, (ideal, _) in _ideals().items()
    }
    name = min(gaps, key=gaps.__getitem__)
    if gaps[name] > _FAR + 3 * doubt:
        return "irregular"
    even = name == "ellipse" or 1 / _EVEN < kurtosis / _ideals()[name][1] < _EVEN
    whole = len(pieces) == 1 and filled.area >= 0.85 * filled.convex_hull.area
    return name if gaps[name] <= _NEAR and even and whole else None


def _pieces(people: Floats) -> tuple[Any, Floats]:
    """The polygons of the peopled area, in cells, and their shares of the people, largest first."""
    smooth = np.pad(people, 2)
    for axis in range(2):
        smooth = (np.roll(smooth, 1, axis) + 4 * smooth + np.roll(smooth, -1, axis)) / 6
    lines = contourpy.contour_generator(z=smooth.T, fill_type="ChunkCombinedOffsetOffset")
    filled: Any = lines.filled(_PEOPLED * people.mean(), np.inf)
    [places], [rings], [outers] = filled
    pieces = shapely.from_ragged_array(shapely.GeometryType.POLYGON, places - 2, (rings, outers))
    x, y = np.indices(people.shape).reshape(2, -1)
    shares = shapely.intersects_xy(pieces[:, None], x, y) @ people.ravel() / people.sum()
    order = np.argsort(-shares)[: np.count_nonzero(shares >= _LEAST_PIECE)]
    return pieces[order], shares[order]


def _signature(people: Floats) -> tuple[Floats, float]:
    """The harmonics, and the kurtosis of the distance from the middle, once made round."""
    places, weights = np.indices(people.shape).reshape(2, -1), people.ravel() / people.sum()
    places = places - (places @ weights)[:, None]
    # A cell's people are spread over it, which also keeps the covariance from being flat.
    covariance = (places * weights) @ places.T + np.eye(2) / 12
    x, y = np.linalg.solve(np.linalg.cholesky(covariance), places)
    squares = x * x + y * y
    waves = np.exp(1j * _ORDERS[:, None] * np.arctan2(y, x))
    return abs(waves @ (weights * squares)) / 2, float(weights @ squares**2) / 4


@cache
def _ideals() -> dict[str, tuple[Floats, float]]:
    """The signatures of evenly filled shapes."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 120)] * 2)
    return {
        name: _signature(1.0 * shapely.contains_xy(shapely.Polygon(fan(sides, 0.3)), x, y))
        for name, sides in {"triangle": 3, "rectangle": 4, "ellipse": 64}.items()
    }
