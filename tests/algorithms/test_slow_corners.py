"""Where the exact search would not end, a cheaper question is asked, and the release says so."""

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import floors, width
from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters


def cloud(people, columns):
    return np.random.default_rng(0).normal(size=(people, columns)), [(-10, 10)] * columns


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.width, dpwidth.box])
def test_a_release_says_how_many_outliers_it_was_compared_with(call):
    points, bounds = cloud(40, 4)
    found = call(points, bounds, 1000, outliers=36, seed=0)
    assert found.outliers == 24
    if call is not dpwidth.width:
        assert (~found.contains(points)).sum() <= found.max_outside
    if call is not dpwidth.box:
        best = dpwidth.nonprivate.width(points, outliers=24).width
        assert found.width <= 1.05 * best + 1e-5
        assert "all but 24" in found.summary()
        assert found.max_outside <= 26


@pytest.mark.parametrize(
    ("columns", "people", "epsilon", "asked", "searched"),
    [
        (1, 100, 1000, 99, 99),
        (2, 1000, 1000, 900, 900),
        (6, 20_000, 1, 5000, 5000),
        (6, 0, 1, 5, 5),
        (6, 100, 1000, 31, 15),
        (5, 0, 1000, 10**9, 1),
    ],
)
def test_only_too_large_a_share_of_outliers_is_cut(columns, people, epsilon, asked, searched):
    parameters = Parameters.checked(epsilon, outliers=asked)
    assert width.searchable(columns, people, parameters) == searched


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
def test_groups_stay_within_their_budget_if_only_one_has_its_outliers_cut(call):
    """The larger group is sampled, and the smaller is not."""
    points, bounds = cloud(3100, 4)
    by = (np.arange(3100) < 100).astype(int)
    found = dpwidth.by_group(
        call, points * [1, 1, 0.1, 0], bounds, 8, by=by, groups=[0, 1], outliers=450, seed=0
    )
    assert found.outliers == found[0].outliers == 450
    assert found[1].outliers < 70


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
@pytest.mark.parametrize(("columns", "bits"), [(3, 20), (4, 16)])
def test_a_tiny_table_at_a_large_epsilon_has_a_coarser_resolution(call, columns, bits):
    """The people are exactly flat, so the best width is 0."""
    points, bounds = cloud(columns, columns)
    found, floor = call(points, bounds, 1000, seed=0), 20 * columns**0.5 / 2**bits
    thinnest = found.width if call is dpwidth.slab else found.widths[0] / found.growth
    assert floor <= thinnest <= found.resolution < 2.2 * floor
    assert found.contains(points).all()


@pytest.mark.parametrize(
    ("people", "epsilon", "outliers", "bits"),
    [
        (17, 100, 0, 10),
        (18, 100, 0, None),
        (0, 1, 0, None),
        (18, 100, 1, 7),
        (50, 100, 7, 7),
        (100, 100, 13, 10),
        (100, 100, 10, None),
        (100, 10, 10, 10),
        (151, 100, 22, None),
    ],
)
def test_only_tiny_tables_have_a_floor_from_the_bounds(people, epsilon, outliers, bits):
    grid = Grid(((-1.0, 1.0),) * 6)
    floor = floors.tiny_floor(grid, people, Parameters.checked(epsilon, outliers=outliers))
    assert floor == (0 if bits is None else int(grid.diagonal) // 2**bits)


def test_a_tiny_tables_floor_is_not_set_by_a_column_in_small_units():
    points, _ = cloud(100, 5)
    scales = np.array([2e4, 1, 1, 1, 0.1])
    found = dpwidth.slab(points * scales, [(-2e5, 2e5)] + [(-10, 10)] * 4, 5, outliers=10, seed=0)
    assert found.width < 0.5
    assert found.resolution < 0.05


def test_a_few_hundred_people_in_six_columns_are_not_sampled():
    points, bounds = cloud(800, 6)
    points *= [1, 1, 1, 1, 1, 0.01]
    assert dpwidth.slab(points, bounds, 0.5, seed=0).contains(points).mean() > 0.75


def clusters(people, columns, count):
    """Their spread is 0.001."""
    rng = np.random.default_rng(0)
    centres = rng.uniform(-5, 5, (count, columns))
    points = centres[rng.integers(count, size=people)] + rng.normal(0, 1e-3, (people, columns))
    return points, [(-10, 10)] * columns


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.width, dpwidth.box])
@pytest.mark.parametrize(
    ("people", "columns", "count", "outliers"),
    [(6000, 2, 3, 4200), (3000, 3, 2, 1500), (3000, 4, 3, 1100)],
)
def test_tight_clusters_that_may_be_left_out_get_a_slab_about_as_wide_as_one(
    call, adjacency, people, columns, count, outliers
):
    points, bounds = clusters(people, columns, count)
    options = {"outliers": outliers, "adjacency": adjacency}
    found = call(points, bounds, 2, seed=0, **options)
    thinnest = found.widths[0] / found.growth if call is dpwidth.box else found.width
    assert 0.002 < thinnest <= found.resolution < 0.03
    assert found.max_outside <= dpwidth.plan(bounds, 2, kind=found.kind, **options).max_outside
    if call is not dpwidth.width:
        assert (~found.contains(points)).sum() <= found.max_outside


def test_a_slab_of_too_few_people_in_six_columns_is_no_thinner_than_they_can_place():
    points, bounds = clusters(140, 6, 3)
    found = dpwidth.slab(points, bounds, 1, seed=0)
    assert found.too_few
    assert 0.1 < found.width <= found.resolution


def test_tight_clusters_get_a_slab_at_a_coverage():
    points, bounds = clusters(8000, 4, 3)
    found = dpwidth.slab(points, bounds, 1, coverage=0.5, seed=0)
    assert found.width < 0.03
    assert found.contains(points).mean() >= found.min_coverage > 0.45


def _with_far_junk(points):
    return np.vstack([points[:1400] / 100, np.full((600, 3), 9.9)])


def _with_a_pile(points):
    return np.vstack([points[:1400], np.zeros((600, 3))])


def _with_a_tight_crowd(points):
    return np.vstack([points[:1400], points[1400:] / 1000])


def _skewed(points):
    return np.expm1(3 * points) / 50


@pytest.mark.parametrize(
    "changed", [np.copy, _skewed, _with_far_junk, _with_a_pile, _with_a_tight_crowd]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_flat_table_with_as_many_outliers_keeps_its_resolution(changed, seed):
    points, bounds = cloud(2000, 3)
    found = dpwidth.width(changed(points * [1, 1, 0]), bounds, 1, outliers=700, seed=seed)
    assert found.width <= found.resolution < 1e-5


def test_a_few_values_of_a_column_in_small_units_are_no_clusters():
    points, _ = cloud(3000, 3)
    points = np.column_stack([np.arange(3000) % 4 * 5000, points[:, 1], points[:, 1]])
    found = dpwidth.width(points, [(0, 2e4), (-5, 5), (-5, 5)], 1, outliers=900, seed=0)
    assert found.width <= found.resolution < 0.01


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.width, dpwidth.box])
def test_groups_stay_within_their_budget_if_only_one_is_searched_for_clusters(call):
    points, bounds = clusters(2300, 3, 2)
    by = (np.arange(2300) < 300).astype(int)
    found = dpwidth.by_group(call, points, bounds, 20, by=by, groups=[0, 1], outliers=130, seed=0)
    assert found[0].resolution < 1e-4 < 1e-3 < found[1].resolution


@pytest.mark.parametrize(("people", "kept"), [(3000, 3000), (40_000, 11_870)])
def test_a_slab_of_six_columns_samples_only_many_people(monkeypatch, people, kept):
    chances, subsample = [1], PrivateTable.subsample
    monkeypatch.setattr(
        PrivateTable, "subsample", lambda self, q: chances.append(q) or subsample(self, q)
    )
    points, bounds = cloud(people, 6)
    found = dpwidth.slab(points * [1, 1, 1, 1, 1, 0.001], bounds, 1, seed=0)
    assert chances[-1] * people == pytest.approx(kept, rel=0.01)
    assert found.width <= 1.05 * 0.001 * np.ptp(points[:, 5]) + found.resolution
    assert found.max_outside <= min(300, dpwidth.plan(bounds, 1).max_outside)


def test_a_box_whose_outliers_are_cut_is_judged_by_the_number_that_it_used():
    points, bounds = cloud(1000, 6)
    found = dpwidth.box(points * [1, 0.1, 0, 0, 0, 0], bounds, 100, outliers=400, seed=0)
    assert found.outliers <= 150
    assert not found.too_few
