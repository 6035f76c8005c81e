"""Where the exact search would not end, a cheaper question is asked, and the release says so."""

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import width
from dpwidth.algorithms.slab import stages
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
        assert found.width <= 1.05 * dpwidth.nonprivate.width(points, outliers=24).width + 1e-5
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
        (5, 0, 1000, 10**9, 0),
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


def test_other_tables_keep_their_resolution():
    grid = Grid(((-1.0, 1.0),) * 6)
    assert stages.tiny_floor(grid, 17, Parameters.checked(100)) > 0
    assert stages.tiny_floor(grid, 18, Parameters.checked(100)) == 0
    assert stages.tiny_floor(grid, 0, Parameters.checked(4)) == 0
