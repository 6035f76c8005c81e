"""Chan's scheme, against Shapely and against shapes of known width."""

import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import shapely

from dpwidth import nonprivate


def turned(points, seed):
    size = points.shape[1]
    return points @ np.linalg.qr(np.random.default_rng(seed).normal(size=(size, size)))[0]


@pytest.mark.parametrize("gamma", [1, 0.05, 0.002])
@pytest.mark.parametrize("seed", range(8))
def test_within_gamma_of_shapely(gamma, seed):
    rng = np.random.default_rng(seed)
    points = turned(rng.exponential(size=(3 + 40 * seed, 2)) * [1, 10.0**-seed], seed) + 100
    best = shapely.minimum_width(shapely.multipoints(points)).length
    found = nonprivate.width(points, gamma)
    assert best * (1 - 1e-5) <= found.width <= best * (1 + gamma)
    assert np.ptp(points @ found.direction) == pytest.approx(found.width, rel=1e-5)
    assert np.linalg.norm(found.direction) == pytest.approx(1)


@pytest.mark.parametrize(("dimension", "gamma"), [(3, 0.05), (4, 0.2)])
def test_a_box_whose_covariance_misleads(dimension, gamma):
    sides = [1] + [3] * (dimension - 1)
    corners = np.array(list(product((-0.5, 0.5), repeat=dimension))) * sides
    crowd = np.outer(np.linspace(-0.5, 0.5, 2000), np.eye(dimension)[0])
    found = nonprivate.width(turned(np.vstack([corners, crowd]), dimension), gamma)
    assert 1 - 1e-9 <= found.width <= 1 + gamma


@pytest.mark.parametrize(
    "points",
    [
        np.empty((0, 3)),
        [(1, 2)],
        [(0.1, 0.7, 3)] * 9,
        [(0, 0, 0, 1), (1, 2, 3, 4)],
        [(i, 3 * i + 1) for i in range(9)] * 2,
        turned(np.random.default_rng(0).normal(size=(50, 3)) * [1, 1, 0], 0) + 1000,
        [(0, 0), (1, 1), (math.nan, 5), (0, math.inf)],
    ],
)
def test_flat_input_has_width_zero(points):
    found = nonprivate.width(points)
    assert found.width == pytest.approx(0, abs=1e-11)
    assert np.linalg.norm(found.direction) == pytest.approx(1)


@pytest.mark.parametrize("scale", [1e-300, 1, 4e307])
def test_any_scale(scale):
    rectangle = np.array([(-4, 0), (4, 0), (4, 1), (-4, 1)] * 2) * float(scale)
    assert 1 - 1e-9 <= nonprivate.width(rectangle).width / scale <= 1.05


def test_tables_and_single_columns():
    assert nonprivate.width([3, 9, 4]).width == pytest.approx(6)
    table = pd.DataFrame({"x": [0, 4, 4, 0], "y": [0, 0, 1, 1]})
    assert nonprivate.width(table).width == pytest.approx(1)


@pytest.mark.parametrize(
    ("points", "gamma", "words"),
    [
        (np.zeros((2, 7)), 0.05, "d from 1 to 6"),
        ([(1, 2), (3,)], 0.05, "differ in length"),
        (np.zeros((2, 2)), 0, "gamma"),
        (np.zeros((2, 6)), 0.05, "raise gamma"),
    ],
)
def test_bad_arguments_are_named(points, gamma, words):
    with pytest.raises(ValueError, match=words):
        nonprivate.width(points, gamma)


@pytest.mark.parametrize("outliers", range(3))
@pytest.mark.parametrize("seed", range(3))
def test_the_robust_width_is_the_least_over_all_subsets(seed, outliers):
    rng = np.random.default_rng(seed)
    points = turned(rng.standard_cauchy((12, 2)) * [1, 10.0**-seed], seed) + 100
    kept = map(np.array, combinations(points, len(points) - outliers))
    best = min(shapely.minimum_width(shapely.multipoints(rows)).length for rows in kept)
    found = nonprivate.width(points, 0.001, outliers=outliers)
    assert best * (1 - 1e-7) <= found.width <= best * 1.001 + np.ptp(points) * 2**-24
    heights = points @ found.direction
    assert ((heights < found.low) | (heights > found.high)).sum() <= outliers


@pytest.mark.parametrize("far", [9, 1e15])
@pytest.mark.parametrize("dimension", [1, 3, 6])
def test_the_robust_width_ignores_outliers_however_far(dimension, far):
    rng = np.random.default_rng(dimension)
    sheet = rng.choice([-0.5, 0.5], (3000, dimension)) * ([0.01] + [1] * (dimension - 1))
    points = turned(np.vstack([sheet, rng.normal(size=(20, dimension)) * far]), 0)
    assert 0.01 * (1 - 1e-9) <= nonprivate.width(points, outliers=20).width <= 0.0105


@pytest.mark.parametrize("points", [np.empty((0, 2)), [(1, 2)] * 2, [(1, 2)] * 9, [(0, 1), (4, 9)]])
def test_the_robust_width_of_too_few_points_is_zero(points):
    assert nonprivate.width(points, outliers=2).width == 0


@pytest.mark.parametrize("outliers", [-1, 0.5])
def test_outliers_are_a_count(outliers):
    with pytest.raises((TypeError, ValueError), match="outliers"):
        nonprivate.width([(0, 1)], outliers=outliers)


@pytest.mark.parametrize("gamma", [0.05, 0.0001])
def test_a_small_gamma_takes_few_questions_of_a_grudging_search(gamma, monkeypatch):
    """This search's witness is never thinner than it was asked to be."""
    asked = []

    class Grudging:
        def __init__(self, points):
            self.step = points.grid.step

        def fits(self, width, _):
            asked.append(width)
            assert len(asked) < 50
            # The rows are scaled to a 2 × 0.02 rectangle.
            angle = math.asin(min(width * self.step / math.hypot(2, 0.02), 1)) - math.atan(0.01)
            if angle >= 0:
                self.witness = math.sin(angle), math.cos(angle)
            return angle >= 0

    monkeypatch.setattr(nonprivate, "Search", Grudging)
    found = nonprivate.width([(0, 0), (100, 0), (100, 1), (0, 1)], gamma, outliers=0)
    assert 1 <= found.width <= 1 + gamma + 100 * 2**-24


@pytest.mark.parametrize("outliers", [None, 0, 1])
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize("shift", [0, 15])
def test_coordinates_near_the_largest_float(shift, signs, outliers):
    """With the shift, even the rows' heights along the thinnest direction are past it."""
    end = 16 - shift
    strip = np.array([(end, -end), (-end, end), (end + 0.5, 0.5 - end), (0.5 - end, end + 0.5)] * 2)
    found = nonprivate.width((strip + shift) * signs * 1e307, outliers=outliers)
    assert 1 - 1e-9 <= found.width / (0.5**0.5 * 1e307) <= 1.05
    assert not np.isnan(np.hstack(found)).any()
