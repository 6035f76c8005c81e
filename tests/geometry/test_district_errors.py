"""`error` holds where people are clumped, and is no wider than it need be where they are many."""

import numpy as np
import pytest
import shapely

import dpwidth

BOUNDS = [(-5, 5)] * 2


def judged(heatmap, points, rng):
    """Each of 100 random boxes' miss, and its `error`."""
    low = rng.choice(points, 100) - rng.uniform(0, 2, (100, 2))
    high = low + rng.uniform(0.3, 4, (100, 2))
    true = [
        ((a <= points) & (points <= b)).all(axis=1).sum() for a, b in zip(low, high, strict=True)
    ]
    found = heatmap.count_in(shapely.box(*low.T, *high.T))
    return abs(found.people - true), found.error


def test_the_error_holds_on_a_lattice():
    """A model that takes every map for equally clumped holds about 80% here."""
    rng = np.random.default_rng(0)
    points = rng.integers(0, [9, 3], (3000, 2)) @ [[0.4, 0.3], [-0.3, 0.4]] - 1
    maps = [dpwidth.heatmap(points, BOUNDS, 1, seed=seed) for seed in range(4)]
    miss, error = np.hstack([judged(each, points, rng) for each in maps])
    assert np.mean(miss <= error) >= 0.94


@pytest.mark.parametrize("grouped", [False, True])
def test_a_large_maps_error_holds_and_goes_by_its_coarser_counts(grouped):
    rng = np.random.default_rng(1)
    points = rng.normal(size=(100_000, 2))
    if grouped:
        terms = {"by": np.zeros(len(points), int), "groups": [0, 1], "seed": 1}
        heatmap = dpwidth.by_group(dpwidth.heatmap, points, BOUNDS, 1, **terms)[0]
    else:
        heatmap = dpwidth.heatmap(points, BOUNDS, 1, seed=1)
    miss, error = judged(heatmap, points, rng)
    assert np.mean(miss <= error) >= 0.9
    half_of_the_cells = 2 * np.sqrt((heatmap.noise**2).sum())
    assert heatmap.count_in(shapely.box(0, -5, 5, 5)).error < 0.8 * half_of_the_cells
