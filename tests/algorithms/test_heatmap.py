"""The heat map's accuracy, and that the cutting leaves its sums unbiased."""

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.geometry.pooling import joined

UNIT = [(0, 1)] * 2


@pytest.mark.parametrize("people", [0, 30, 100, 250, 600])
def test_pooling_is_unbiased_for_every_number_of_people(people):
    """The mean over the count's noise, by quadrature. Whatever it steered is unbiased given it."""
    noise = np.arange(-1500, 1500, 0.05) + 0.025
    counts, ones = people + noise, np.ones(len(noise))
    variance = 200 * np.maximum(counts / 40, 1)
    found, _ = joined(counts, 50 * ones, 10 * ones, people * ones, variance)
    by_precision = people + noise * variance / (variance + 2 * 50**2)
    density = np.exp(-abs(noise) / 50)
    assert np.average(found, weights=density) == pytest.approx(people, abs=0.01)
    assert np.average(by_precision, weights=density) > people + 0.5


@pytest.mark.parametrize("rows", [300, 8000])
def test_neither_the_total_nor_a_half_runs_high(rows):
    """Each of these means is off by 3.5 standard errors with a chance under 1e-3."""
    points = np.random.default_rng(0).beta(2, 3, (rows, 2))
    true, west = [rows, (points[:, 0] < 0.5).sum()], shapely.box(0, 0, 0.5, 1)
    maps = (dpwidth.heatmap(points, UNIT, 0.1, adjacency="add-remove", seed=s) for s in range(40))
    excess = np.array([(each.count, each.count_in(west).people) for each in maps]) - true
    assert (abs(excess.mean(axis=0)) < 3.5 * excess.std(axis=0) / np.sqrt(len(excess))).all()


def test_large_districts_of_a_crowd_have_small_errors():
    """It is 77 ± 10. With nearly all of ε in the finest cells, it would be 200."""
    rng = np.random.default_rng(0)
    points = rng.beta(2, 3, (200_000, 2))
    lows, highs = np.sort(rng.uniform(size=(2, 40, 2)), axis=0)
    true = [
        ((a <= points) & (points < b)).all(axis=1).sum() for a, b in zip(lows, highs, strict=True)
    ]
    found = dpwidth.heatmap(points, UNIT, 0.5, adjacency="add-remove", seed=1)
    errors = found.count_in(shapely.box(*lows.T, *highs.T)).people - true
    assert np.sqrt(np.mean(errors**2)) < 130


@pytest.mark.parametrize("reach", [1, 10])
def test_a_crowded_strip_still_gets_its_window(reach):
    """A crowd's looks are dear, and must not use up ε before the band has shown."""
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (30_000, 2)) @ [[0.8, 0.6], [-6e-4, 8e-4]]
    assert dpwidth.heatmap(points, [(-reach, 1.3 * reach)] * 2, 30, seed=1).window is not None


def test_dear_looks_leave_enough_parts_to_reach_the_middle_of_a_crowd():
    points = np.random.default_rng(0).normal(size=(100_000, 2))
    assert dpwidth.heatmap(points, [(-10, 10)] * 2, 100, seed=1).people.max() < 40
