"""`interval`, `band` and `ellipsoid`: their accuracy and their promises.

Every release is seeded. A test of accuracy takes the median of three runs, against a limit that one
run passes at least 19 times in 20, so another seed would fail it less than 1 time in 100.
"""

from functools import partial

import dask.array as da
import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import quantiles
from dpwidth.points import disk

ADD = {"adjacency": "add-remove"}
CALLS = {1: dpwidth.interval, 2: dpwidth.band, 3: dpwidth.ellipsoid}
each_call = pytest.mark.parametrize("size", CALLS, ids=lambda size: CALLS[size].__name__)


def normal(rows, size, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, size))


def cloud(rows, size):
    """Skewed, correlated columns within ±100."""
    return np.exp(normal(rows, size) / 2).cumsum(axis=1)


def typical(measure, call, *arguments, **keywords):
    runs = (call(*arguments, 1, seed=seed, **ADD, **keywords) for seed in range(3))
    return np.median([measure(found) for found in runs], axis=0)


def spread_of(residuals):
    return np.ptp(np.quantile(residuals, [0.025, 0.975]))


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        (np.exp(normal(3000, 1)), (0, 100)),
        (np.exp(normal(3000, 1)), (-1e5, 1e5)),
        (normal(3000, 1) / normal(3000, 1, 1), (-1e5, 1e5)),
        (7.4 + normal(3000, 1) / 100, (-300, 10_000)),
    ],
    ids=["skewed", "loose", "heavy", "narrow"],
)
def test_an_interval_is_central(values, bounds):
    def errors(found):
        below = [np.mean(values < each) for each in (found.low, found.median, found.high)]
        return abs(np.array(below) - [0.025, 0.5, 0.975])

    assert (typical(errors, dpwidth.interval, values, [bounds]) < [0.005, 0.03, 0.005]).all()


def test_a_detection_limit_is_the_lower_limit_and_is_held():
    values = np.exp(normal(4000, 1)).clip(1.3)
    found = dpwidth.interval(values, [(0, 1000)], 1, seed=0, **ADD)
    assert 1.28 < found.low <= 1.3
    assert found.median == pytest.approx(1.3, abs=0.01)
    assert found.contains(values).mean() == pytest.approx(0.975, abs=0.005)


def test_a_few_steps_of_the_grid_are_enough():
    values = 1 + normal(3000, 1) * 1e-7
    assert typical(lambda it: it.high - it.low, dpwidth.interval, values, [(-5, 5)]) < 1e-6


@each_call
def test_a_person_with_many_visits_weighs_as_one(size):
    rows = np.vstack([normal(4000, size), np.full((20_000, size), 50.0) * [1, -1, 1][:size]])
    person = np.append(np.arange(4000), np.arange(20_000) % 5 - 5)
    found = CALLS[size](rows, [(-100, 100)] * size, 1, person=person, seed=0, **ADD)
    assert not found.contains(rows[-1:])[0]
    assert found.contains(rows[:4000]).mean() == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("noise", [3, 0.02])
def test_a_band_finds_a_line(noise):
    x, residuals = np.rint(170 + 10 * normal(3000, 1)[:, 0]), noise * normal(3000, 1, 1)[:, 0]
    rows = np.column_stack([x, 0.9 * x - 70 + residuals])

    def errors(found):
        turn, shift = found.slopes[0] - 0.9, found.predict([[170]])[0] - 83
        return abs(turn) * 10 / noise, abs(shift) / noise, found.width / spread_of(residuals)

    assert (typical(errors, dpwidth.band, rows, [(0, 1e4), (-1e4, 1e4)]) < [0.1, 0.2, 1.2]).all()


def test_a_band_keeps_where_its_predictors_are():
    rows = normal(6000, 3) * [10, 0.5, 1] + [170, -3, 0]
    found = dpwidth.band(rows, [(0, 1000), (-20, 5), (-9, 9)], 1, seed=0, **ADD)
    np.testing.assert_allclose(found.bulk * [[1000], [25]], [[170, 10], [-3, 0.5]], rtol=0.25)


@pytest.mark.parametrize("spoilt", [[], [5], [0, 5]], ids=["clean", "responses", "leverage"])
def test_a_tenth_of_gross_outliers_does_not_turn_a_band(spoilt):
    a, b, c, d, e, noise = normal(6000, 6).T
    x = np.column_stack([a, a + b / 5, np.exp(c), d > 1, np.rint(3 * e)])
    y = x @ [1, 2, -1, 3, 0.5] + noise
    rows = np.column_stack([x, y])
    rows[:600, spoilt] = 60 + normal(600, len(spoilt), 1)
    width = typical(lambda it: spread_of(y - x @ it.slopes), dpwidth.band, rows, [(-99, 99)] * 6)
    assert width < 1.1 * spread_of(noise)


@pytest.mark.parametrize(
    ("people", "sizes", "flag", "most"),
    [
        (500, [1, 0.5, 0.1], False, 1.8),
        (1500, [1, 1, 0.3, 0.1], False, 1.25),
        (3000, [1, 0.1, 1e-3], False, 1.2),
        (3000, [1, 0.5], True, 1.2),
        (6000, [1, 1, 1, 0.3, 0.1, 0.03], False, 1.15),
    ],
)
def test_an_ellipsoid_is_about_as_small_as_the_covariances(people, sizes, flag, most):
    rows = normal(people, len(sizes)) * sizes @ np.linalg.qr(normal(len(sizes), len(sizes), 1))[0]
    if flag:
        rows = np.column_stack([rows, normal(people, 1, 2) > 0.5])
    size, offsets, covariance = rows.shape[1], rows - rows.mean(axis=0), np.cov(rows.T)
    squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)

    def ratio(found):
        radius = np.sqrt(np.quantile(squares, found.contains(rows).mean()))
        return (found.radii.prod() / np.sqrt(np.linalg.det(covariance))) ** (1 / size) / radius

    assert typical(ratio, dpwidth.ellipsoid, rows, [(-40, 60)] * size) < most


@each_call
def test_the_shape_is_the_same_in_any_units(size):
    """Units so far apart would leave a column no step of a grid that was common to all."""
    rows, bounds = cloud(2000, size), np.array([(-20.0, 80)] * size)
    units, zeros = np.array([1e-6, 1e7, 1.8])[:size], np.array([0, 3e7, 32])[:size]
    plain = CALLS[size](rows, bounds, 1, seed=0)
    other = CALLS[size](rows * units + zeros, (bounds.T * units + zeros).T, 1, seed=0)
    assert np.array_equal(plain.contains(rows), other.contains(rows * units + zeros))
    assert CALLS[size](rows, bounds, 1, seed=0, scale=units) == plain


@each_call
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize("visits", [1, 3])
def test_the_promises_hold(size, adjacency, visits):
    """Each fails with probability at most β = 0.001. The rows are ties, off the grid."""
    rows, person = cloud(4000 * visits, size).round(1), np.arange(4000).repeat(visits)
    ids = person if visits > 1 else None
    found = CALLS[size](rows, [(-7, 100)] * size, 1, adjacency=adjacency, person=ids, seed=1)
    held = found.contains(rows)
    assert len(np.unique(person[~held])) <= found.max_outside
    assert 0.88 < found.min_coverage <= held.mean() < 0.98
    assert not found.too_few


@each_call
@pytest.mark.parametrize("table", ["equal", "on a bound", "on a line", "two places"])
def test_a_degenerate_table_is_held_wherever_the_grid_is(size, table):
    rows = {
        "equal": np.full((2000, size), 1 / 3),
        "on a bound": np.full((2000, size), -0.7),
        "on a line": np.abs(normal(2000, 1)) * [0.3, 0.7, 1.1][:size],
        "two places": np.where(normal(2000, 1) > 0, 1 / 3, 2 / 3) * np.ones(size),
    }[table]
    found = CALLS[size](rows, [(-0.7, 9)] * size, 1, seed=0, **ADD)
    assert (~found.contains(rows)).sum() <= found.max_outside < 400


@each_call
@pytest.mark.parametrize(
    ("people", "epsilon", "beta", "coverage"),
    [(0, 0.001, 0.999999, 0.5), (1, 1, 0.001, 0.95), (40, 1e300, 1e-300, 0.999999)],
)
def test_extreme_parameters_give_a_release(size, people, epsilon, beta, coverage):
    rows, bounds = cloud(people, size), [(0, 100)] * size
    found = CALLS[size](rows, bounds, epsilon, beta=beta, coverage=coverage, seed=0)
    assert found.too_few == (people < 40)


@pytest.mark.parametrize("call", [dpwidth.band, dpwidth.ellipsoid])
def test_six_tied_columns_at_the_least_epsilon_leave_some_for_every_step(call, monkeypatch):
    monkeypatch.setattr(quantiles, "_spread", lambda *arguments: 1.0)
    assert call(np.ones((9, 6)), [(0, 3)] * 6, 0.001, seed=0).too_few


def test_an_exact_relation_does_not_lengthen_the_other_axes():
    rows = normal(30_000, 2) @ [[1, 0, 1], [0, 1, 1]]
    found = dpwidth.ellipsoid(rows, [(-9, 9)] * 3, 100, seed=0, **ADD)
    assert found.radii[-1] < 1e-5
    assert found.min_coverage <= found.contains(rows).mean() == pytest.approx(0.95, abs=0.01)


def test_bounds_within_one_step_of_the_grid_give_a_release():
    """Eastings and northings share a unit, so these northings are all one grid point."""
    rows = [5e5, 5e6] + abs(normal(2000, 2)) * [1000, 1e-5]
    bounds = [(4e5, 6e5), (5e6, 5e6 + 1e-4)]
    found = dpwidth.ellipsoid(rows, bounds, 1, crs="EPSG:32633", seed=0, **ADD)
    assert found.contains(rows).mean() == pytest.approx(0.95, abs=0.03)


def test_rounds_that_were_cut_short_mark_a_band_of_fewer_people_than_planned():
    """Nearly all the flat tables are marked, and few of the noisy ones."""

    def marked(people, thickness):
        tables = (normal(people, 3, seed) * [1, 1, thickness] for seed in range(7))
        tables = (rows + rows[:, :2].sum(axis=1)[:, None] * [0, 0, 1] for rows in tables)
        call = partial(dpwidth.band, bounds=[(-9, 9)] * 3, epsilon=1, **ADD)
        return [call(rows, seed=seed).too_few for seed, rows in enumerate(tables)]

    assert sum(marked(900, 1e-4)) >= 4 > sum(marked(900, 3))
    assert not any(marked(1300, 1e-4))


@each_call
def test_groups_and_their_plan(size):
    rows, by = cloud(8100, size), np.repeat(["a", "b", "few"], [4000, 4000, 100])
    rows[by == "b"] += 20
    bounds, groups = [(0, 100)] * size, ["a", "b", "few"]
    found = dpwidth.by_group(CALLS[size], rows, bounds, 1, by=by, groups=groups, seed=0)
    assert [found[name].too_few for name in groups] == [False, False, True]
    assert found["b"].contains(rows[by == "b"]).mean() == pytest.approx(0.95, abs=0.03)
    plan = dpwidth.plan(bounds, 1, kind=CALLS[size].__name__, people=4000, groups=3)
    assert plan.enough
    assert plan.min_coverage == pytest.approx(found["a"].min_coverage, abs=0.03)


def test_a_higher_coverage_needs_more_people():
    needed = [
        dpwidth.plan([(0, 1)], 1, kind="interval", coverage=share).people_needed
        for share in (0.95, 0.99)
    ]
    assert needed[1] == pytest.approx(5 * needed[0], rel=0.01)


@each_call
def test_rows_in_partitions_on_disk_give_the_same_release(size, monkeypatch):
    rows, bounds = cloud(3000, size), [(0, 100)] * size
    plain = CALLS[size](rows, bounds, 1, seed=0)
    monkeypatch.setattr(disk, "MOST_BYTES", 1000)
    assert CALLS[size](da.from_array(rows, chunks=(700, size)), bounds, 1, seed=0) == plain


@pytest.mark.parametrize(
    ("call", "bounds", "keywords", "cause"),
    [
        (dpwidth.interval, [(0, 1)] * 2, {}, "of one column, not 2"),
        (dpwidth.band, [(0, 1)], {}, "use interval"),
        (dpwidth.band, [(0, 1)] * 2, {"lonlat": True}, "use slab"),
        (dpwidth.band, [(0, 1e-200), (0, 1e200)], {}, "nearer units"),
        (dpwidth.ellipsoid, [(0, 1)], {}, "use interval"),
        (dpwidth.ellipsoid, [(0, 1), (0, 1e303)], {}, "nearer units"),
    ],
)
def test_bad_bounds_cost_nothing(call, bounds, keywords, cause):
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match=cause):
        call(np.zeros((5, len(bounds))), bounds, 1, budget=budget, **keywords)
    assert budget.spent == 0


def test_an_ellipse_on_the_globe_is_in_metres():
    places = [12, 60] + normal(5000, 2) * [0.02, 0.01]
    found = dpwidth.ellipsoid(places, [(10, 14), (59, 61)], 1, lonlat=True, seed=0)
    assert found.center == pytest.approx([12, 60], abs=0.005)
    assert found.radii == pytest.approx([2720, 2720], rel=0.2)
