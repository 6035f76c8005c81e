"""Other private maps, in plain floats, and the measures that compare them with ours.

Each peer protects adding or removing a row at the ε that it is given. Each is told how many rows
there are, and its negative counts become 0.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from scipy.interpolate import BSpline, RegularGridInterpolator

QUARTERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
SQUARES = 300
HALF_SIDES = (1 / 64, 1 / 16, 1 / 4)
LEAST_SHARE = 0.001


class Boxes(NamedTuple):
    """Upright cells, with their people spread evenly."""

    lows: np.ndarray
    sides: np.ndarray
    people: np.ndarray


def _joined(parts):
    return Boxes(*map(np.concatenate, zip(*parts, strict=True)))


def _grid(points, low, side, cuts):
    """The true counts in cuts × cuts cells, and each row's cell."""
    side = side / cuts
    cell = ((points - low) / side).astype(int).clip(0, cuts - 1) @ [cuts, 1]
    lows = low + np.indices((cuts, cuts)).reshape(2, -1).T * side
    return Boxes(lows, np.tile(side, (cuts**2, 1)), np.bincount(cell, minlength=cuts**2)), cell


def histogram(points, bounds, epsilon, rng, cuts=64):
    """Five lines of NumPy."""
    true, _ = _grid(points, np.min(bounds, axis=1), np.ptp(bounds, axis=1), cuts)
    return true._replace(people=np.maximum(0, rng.laplace(true.people, 1 / epsilon)))


def uniform_grid(points, bounds, epsilon, rng):
    """Qardaji, Yang and Li (ICDE 2013), with their constant of 10."""
    cuts = max(1, round(math.sqrt(len(points) * epsilon / 10)))
    return histogram(points, bounds, epsilon, rng, cuts)


def adaptive_grid(points, bounds, epsilon, rng):
    """The same paper's two levels, with half of ε each, made consistent."""
    cuts = max(10, math.ceil(math.sqrt(len(points) * epsilon / 10) / 4))
    coarse, cell = _grid(points, np.min(bounds, axis=1), np.ptp(bounds, axis=1), cuts)
    members = np.split(points[np.argsort(cell)], np.cumsum(coarse.people)[:-1])
    parts = []
    for low, side, rows in zip(coarse.lows, coarse.sides, members, strict=True):
        first = rng.laplace(len(rows), 2 / epsilon)
        fine, _ = _grid(rows, low, side, max(1, math.ceil(math.sqrt(max(first, 0) * epsilon / 10))))
        second = rng.laplace(fine.people, 2 / epsilon)
        second += (first - second.sum()) / (len(second) + 1)
        parts.append(fine._replace(people=np.maximum(0, second)))
    return _joined(parts)


def privtree(points, bounds, epsilon, rng):
    """Zhang, Xiao and Xie (SIGMOD 2016), with half of ε for the leaves' counts."""
    noise = (7 / 3) / (epsilon / 2)
    bias, side = noise * math.log(4), np.ptp(bounds, axis=1).astype(float)
    lows, cell, parts = np.min(bounds, axis=1)[None], np.zeros(len(points), int), []
    for depth in range(40):
        counts = np.bincount(cell, minlength=len(lows))
        split = (rng.laplace(np.maximum(counts - depth * bias, -bias), noise) > 0) & (depth < 39)
        people = np.maximum(0, rng.laplace(counts[~split], 2 / epsilon))
        parts.append(Boxes(lows[~split], np.tile(side, (len(people), 1)), people))
        points, cell, side = points[split[cell]], cell[split[cell]], side / 2
        cell = 4 * (np.cumsum(split) - 1)[cell] + (points >= lows[cell] + side) @ [2, 1]
        lows = (lows[split, None] + QUARTERS * side).reshape(-1, 2)
    return _joined(parts)


PEERS = {"uniform grid": uniform_grid, "adaptive grid": adaptive_grid, "PrivTree": privtree}


def squares(points, rng):
    """The lows and highs of the squares that measure range error."""
    size = math.sqrt(np.ptp(np.quantile(points, [0.01, 0.99], axis=0), axis=0).prod())
    middles, halves = rng.choice(points, SQUARES), size * rng.choice(HALF_SIDES, (SQUARES, 1))
    return middles - halves, middles + halves


def rows_in(points, lows, highs):
    x, y = points[np.argsort(points[:, 0])].T.copy()
    starts, ends = x.searchsorted(lows[:, 0]), x.searchsorted(highs[:, 0], "right")
    return np.array(
        [
            np.count_nonzero((y[start:end] >= low) & (y[start:end] <= high))
            for start, end, low, high in zip(starts, ends, lows[:, 1], highs[:, 1], strict=True)
        ]
    )


def people_in(boxes, lows, highs):
    starts, sides, people = (each[boxes.people > 0].T.copy() for each in boxes)
    ends, density = starts + sides, people / sides.prod(axis=0)
    overlaps = (
        np.minimum(ends, high[:, None]) - np.maximum(starts, low[:, None])
        for low, high in zip(lows, highs, strict=True)
    )
    return np.array([each.clip(0).prod(axis=0) @ density for each in overlaps])


def people_in_polygons(boxes, polygons):
    cells = shapely.box(*boxes.lows.T, *(boxes.lows + boxes.sides).T)
    asked, met = shapely.STRtree(cells).query(polygons, "intersects")
    shares = shapely.area(shapely.intersection(polygons[asked], cells[met])) / boxes.sides[
        met
    ].prod(axis=1)
    return np.bincount(asked, shares * boxes.people[met], len(polygons))


def range_error(estimated, true, rows):
    return float(np.mean(abs(estimated - true) / np.maximum(true, LEAST_SHARE * rows)))


class Smoothed:
    """Cells spread by quadratic B-splines of their own size, on lines that follow the rows."""

    def __init__(self, boxes, points, bounds):
        ranks = np.linspace(0, 1, 400)
        self.lines = [
            np.unique([*np.quantile(axis, ranks), *np.linspace(*ends, 400)])
            for axis, ends in zip(points.T, bounds, strict=True)
        ]
        lows, sides, people = (each[boxes.people > 0] for each in boxes)
        spline = BSpline.basis_element([-1, 0, 1, 2], extrapolate=False)
        across, up = (
            np.nan_to_num(spline((lines - low[:, None]) / side[:, None])) / side[:, None]
            for lines, low, side in zip(self.lines, lows.T, sides.T, strict=True)
        )
        self.heights = (across.T * people) @ up
        self._at_rows = RegularGridInterpolator(self.lines, self.heights)(points)

    def level(self, held):
        """The level that holds this share of the rows. No private method is told it."""
        return float(np.quantile(self._at_rows, 1 - held))

    def area(self, held):
        areas = np.outer(*map(np.gradient, self.lines))
        return float(areas[self.heights >= self.level(held)].sum())
