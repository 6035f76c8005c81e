"""`paper.slab` and `width(method="svt")` against their theorems."""

import math

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth import nonprivate, paper

SQUARE = [(-1, 1), (-1, 1)]


def strip(rows, thickness=0.02, angle=0.9, seed=0):
    turn = [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    return np.random.default_rng(seed).uniform(-1, 1, (rows, 2)) * [0.6, thickness] @ turn


def true_width(points):
    return shapely.minimum_width(shapely.multipoints(points)).length


def test_theorem_1_on_200_points():
    points = strip(200)
    found = paper.slab(points, SQUARE, 1e6, gamma=0.25, tau=2**-16, seed=0)
    assert found.width <= 1.25 * true_width(points)
    assert found.max_outside == 0
    assert found.contains(points).all()


@pytest.mark.parametrize("tau", [2**-32, 2**-16, 0.01, 1 / 3])
@pytest.mark.parametrize("seed", range(4))
def test_theorem_1_on_any_grid_and_bounds(tau, seed):
    points = strip(12, 10.0 ** (-2 * seed - 1), angle=seed, seed=seed) * 50 + [1000, -7]
    bounds, gamma = [(940, 1100), (-60, 45)], [1, 0.25][seed % 2]
    found = paper.slab(points, bounds, 1e7, gamma=gamma, tau=tau, seed=seed)
    assert found.width <= (1 + gamma) * true_width(points) + found.resolution
    assert found.resolution <= 160 * (5 * tau + 2**-25)
    assert found.contains(points).all()


@pytest.mark.parametrize(("dimension", "rows"), [(1, 50), (3, 8)])
def test_theorem_1_in_other_dimensions(dimension, rows):
    points = np.random.default_rng(1).uniform(-0.9, 0.9, (rows, dimension))
    found = paper.slab(points, [(-1, 1)] * dimension, 1e7, gamma=0.5, tau=2**-10, seed=0)
    assert found.width <= 1.5 * nonprivate.width(points).width + found.resolution
    assert found.contains(points).all()


def test_points_exactly_on_both_hyperplanes_are_kept():
    points = [(i / 16, i / 16 + side / 8) for i in range(-8, 8) for side in (0, 1)]
    found = paper.slab(points, SQUARE, 1e6, gamma=0.25, tau=2**-5, seed=0)
    assert found.contains(points).all()


def test_longitude_and_latitude_give_metres():
    points = [(10 + i / 100, 45 + i % 2 / 1000) for i in range(10)]
    found = paper.slab(points, [(9, 11), (44, 46)], 1e7, gamma=0.25, lonlat=True, seed=0)
    assert 105 < found.width < 145
    assert found.contains(points).all()


def test_outliers_are_ignored():
    clean = strip(20)
    points = np.vstack([clean, [(0.9, -0.9), (-0.9, 0.9)]])
    found = paper.slab(points, SQUARE, 1e6, gamma=0.25, outliers=2, seed=0)
    assert found.width <= 1.25 * true_width(clean)
    assert (~found.contains(points)).sum() <= found.max_outside == 2


@pytest.mark.parametrize(
    "points",
    [np.empty((0, 2)), [(0.5, 0.5)], [(0.5, 0.5)] * 5, [(0, 0), (0.5, 0.5), (1, 1), (math.nan, 7)]],
)
@pytest.mark.parametrize("epsilon", [1, 1e7])
def test_degenerate_rows_give_an_ordinary_release(points, epsilon):
    found = paper.slab(points, SQUARE, epsilon, gamma=1, seed=0)
    assert found.width <= found.resolution
    assert (~found.contains(points[:3])).sum() <= found.max_outside


def test_a_release_is_charged_and_can_be_saved(tmp_path):
    budget = dpwidth.Budget(3)
    found = paper.slab(strip(5), SQUARE, 1, gamma=1, tau=2**-8, budget=budget)
    (tmp_path / "slab.json").write_text(found.to_json())
    assert dpwidth.load(tmp_path / "slab.json") == found
    assert (found.method, found.epsilon, found.seeded, budget.spent) == ("paper", 1, False, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"points": np.zeros((501, 2))}, "more than 500 rows.*dpwidth.slab"),
        ({"points": np.zeros((41, 3)), "bounds": [(0, 1)] * 3}, "more than 40 rows"),
        ({"points": np.zeros((1, 4)), "bounds": [(0, 1)] * 4}, "gamma=0.05 is too small"),
        ({"points": np.zeros((1, 5)), "bounds": [(0, 1)] * 5}, "at most 4"),
        ({"person": [1]}, "cannot take person"),
        ({"gamma": 0.001}, "gamma"),
        ({"epsilon": 0.01}, "epsilon"),
        ({"tau": 0}, "tau"),
        ({"tau": 2}, "tau"),
        ({"tau": 1e-30}, "tau"),
        ({"tau": math.nan}, "tau"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_refusal_spends_nothing(change, words):
    budget = dpwidth.Budget(3)
    with pytest.raises(ValueError, match=words):
        paper.slab(**{"points": [(0, 0)], "bounds": SQUARE, "epsilon": 1} | change, budget=budget)
    assert budget.spent == 0


def fewest_outside(points, width):
    """An upper bound on the rows that the best slab of this width leaves out."""
    counts = []
    for angle in 0.9 + np.linspace(-0.01, 0.01, 21):
        heights = np.sort(points @ [-math.sin(angle), math.cos(angle)])
        counts.append(np.searchsorted(heights, heights + width, "right") - np.arange(len(points)))
    return len(points) - np.max(counts)


def test_theorem_5():
    """At β = 0.01, more than 4 misses in 40 runs have probability below 5·10^-5."""
    points = strip(3000)
    best, misses = true_width(points), 0
    for seed in range(40):
        found = dpwidth.width(points, SQUARE, 1, beta=0.01, method="svt", seed=seed)
        misses += not (
            found.width <= 1.05 * best + found.resolution
            and fewest_outside(points, found.width) <= found.max_outside
        )
    assert misses <= 4
    rungs = math.log(2**28 * math.sqrt(2) / 8, 1.05)
    assert found.max_outside == pytest.approx(12 * math.log((rungs + 2) / 0.01), abs=4)
    assert found.method == "svt"


def test_svt_without_noise_is_within_gamma_and_counts_people():
    clean = strip(500)
    points = np.vstack([clean, np.random.default_rng(1).uniform(-1, 1, (100, 2))])
    person = [*range(500), *[-1] * 100]
    found = dpwidth.width(points, SQUARE, 1e4, outliers=1, person=person, method="svt", seed=0)
    assert true_width(clean) <= found.width <= 1.05 * true_width(clean) + found.resolution
    assert found.max_outside == 1


@pytest.mark.parametrize("rows", [0, 1, 1000])
def test_svt_on_flat_rows(rows):
    found = dpwidth.width(np.zeros((rows, 2)), SQUARE, 1, method="svt", seed=0)
    assert found.width <= found.resolution
