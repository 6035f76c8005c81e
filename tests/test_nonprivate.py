"""Chan's scheme, against Shapely and against shapes of known width."""

import math
from itertools import product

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
