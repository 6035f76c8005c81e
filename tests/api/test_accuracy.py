"""The guarantee at the defaults. Each release breaks it with probability at most β = 0.001."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

import dpwidth

DATA = Path(__file__).parents[2] / "examples" / "data"
REAL = {
    "italy_places.csv": {"longitude": (0, 30), "latitude": (30, 50)},
    "japan_places.csv": {"longitude": (120, 160), "latitude": (20, 50)},
    "randhie.csv": {"mdvis": (0, 100), "disea": (0, 100)},
}


def assert_thin(slab, points):
    best = shapely.minimum_width(shapely.multipoints(points)).length
    assert slab.width <= 1.05 * best + slab.resolution


@pytest.mark.parametrize("name", REAL)
def test_real_data_lose_dozens_of_rows(name):
    table, outside = pd.read_csv(DATA / name), []
    for seed in range(5):
        slab = dpwidth.slab(table, REAL[name], 1, seed=seed)
        assert_thin(slab, table.to_numpy(float))
        outside.append((~slab.contains(table)).sum())
        assert outside[-1] <= slab.max_outside
    assert np.median(outside) <= 80


@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 4, 2])
def test_a_thin_strip_at_any_angle_and_with_loose_bounds(angle):
    turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (1000, 2)) * [1, 0.0001] @ turn
    tight, loose = (dpwidth.slab(points, [(-half, half)] * 2, 1, seed=0) for half in (1, 30))
    assert_thin(tight, points)
    assert_thin(loose, points)
    assert (~tight.contains(points)).sum() <= tight.max_outside <= 300
