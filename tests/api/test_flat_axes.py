"""Fattenings and ellipsoids of few people on nearly flat tables.

Every release is seeded. A test of accuracy takes the median of three runs against a limit that one
run passes about 9 times in 10.
"""

import numpy as np
import pytest

import dpwidth


def flat(people, spreads, seed):
    rng, size = np.random.default_rng(seed), len(spreads)
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    return rng.normal(size=(people, size)) * spreads @ turn + 3


def fattened(rows, seed, **keywords):
    found = dpwidth.fatten(rows, [(-10, 20)] * rows.shape[1], 1, seed=seed, **keywords)
    assert found.from_ellipsoid
    assert not found.too_few
    return found


def ellipsoid(rows, seed, **keywords):
    bounds = [(-10, 20)] * rows.shape[1]
    return dpwidth.ellipsoid(rows, bounds, 1, adjacency="add-remove", seed=seed, **keywords)


def condition(rows):
    return np.linalg.cond(rows - rows.mean(axis=0))


@pytest.mark.parametrize(
    ("people", "spreads", "most"),
    [
        (800, [1, 1e-4], 2.5),
        (1000, [1, 1, 1e-2], 3.5),
        (1000, [1, 1, 1e-5], 3.5),
        (1500, [1, 1e-3, 1e-5], 4),
        (2500, [1, 1, 1, 1e-3], 3.5),
        (6000, [1, 1, 1, 1, 1, 1e-5], 5),
    ],
)
def test_a_fattening_makes_flat_rows_round(people, spreads, most):
    figures = []
    for seed in range(3):
        fat = fattened(rows := flat(people, spreads, seed), seed).transform(rows)
        figures.append((condition(fat), (abs(fat) > 1).any(axis=1).mean()))
    assert (np.median(figures, axis=0) < [most, 0.08]).all()


def test_exactly_flat_rows_get_a_side_of_a_few_steps():
    boxes = [fattened(flat(1200, [1, 1, 0], seed), seed).box for seed in range(3)]
    assert np.median([box.widths[0] for box in boxes]) < 50 * 30 / 2**28


def test_outliers_that_were_allowed_for_may_be_off_the_plane():
    conditions = []
    for seed in range(3):
        rows = np.vstack([flat(1650, [1, 1, 1e-4], seed), flat(150, [1, 1, 1], seed)])
        conditions.append(condition(fattened(rows, seed, outliers=150).transform(rows[:1650])))
    assert np.median(conditions) < 5


def test_five_hundred_people_get_a_thin_ellipsoid():
    found = [ellipsoid(flat(500, [1, 1, 1e-3], seed), seed) for seed in range(3)]
    assert not any(each.too_few for each in found)
    # Normal rows need 2.8 spreads.
    assert np.median([each.radii.prod() ** (1 / 3) for each in found]) < 1.8 * 2.8 * 0.1


@pytest.mark.parametrize(("thinnest", "is_marked"), [(1e-5, True), (0.5, False)])
def test_an_ellipsoid_is_marked_if_epsilon_could_not_follow_a_flat_axis(thinnest, is_marked):
    """Its count alone would mark it under 204 people."""
    marks = [ellipsoid(flat(290, [1, 1, thinnest], seed), seed).too_few for seed in range(5)]
    assert np.median(marks) == is_marked


@pytest.mark.parametrize(
    ("people", "spreads", "off", "coverage"),
    [(1000, [1, 1, 0], 0.2, 0.95), (1000, [1, 0, 0], 0.12, 0.95), (12_000, [1, 1, 0], 0.025, 0.99)],
)
def test_a_crowd_on_a_plane_or_a_line_is_not_taken_for_everyone(people, spreads, off, coverage):
    figures = []
    for seed in range(3):
        rows = flat(people, spreads, seed)
        rows[: round(off * people)] = flat(round(off * people), [1, 1, 1], seed + 3)
        found = ellipsoid(rows, seed, coverage=coverage)
        figures.append((found.radii.min(), found.radii.max(), found.too_few))
    shortest, longest, is_marked = np.median(figures, axis=0)
    assert 0.01 < shortest < longest < 200
    assert not is_marked
