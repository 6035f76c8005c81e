"""Where the exact search would not end, a cheaper question is asked, and the release says so."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

import dpwidth
from dpwidth.algorithms import width
from dpwidth.algorithms.slab import position, stages
from dpwidth.algorithms.slab.thinning import Thinning
from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of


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


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_few_people_in_six_columns_give_a_width_on_a_sample_and_a_slab_on_everyone(
    monkeypatch, adjacency
):
    """They are the corners of a box, and too few for a sample to place its thinnest side."""
    asked = []
    for name in ("above_threshold", "sample_slab"):
        query = getattr(PrivateTable, name)
        monkeypatch.setattr(
            PrivateTable, name, lambda t, *given, query=query: asked.append(t) or query(t, *given)
        )
    extents, bounds = np.array([1e-3, 1e-2, 0.03, 0.1, 0.3, 1]), [(-1, 1)] * 6
    points = np.random.default_rng(0).choice([-0.5, 0.5], (5000, 6)) * extents
    found = dpwidth.box(points, bounds, 1, adjacency=adjacency, seed=1)
    assert asked[0] is not asked[1]
    assert asked[4] is asked[5]
    assert found.widths[0] <= found.growth * (1.05 * extents[0] + found.resolution)
    worst = dpwidth.plan(bounds, 1, kind="box", adjacency=adjacency).max_outside
    assert (~found.contains(points)).sum() <= found.max_outside <= min(worst, 1000)


@pytest.mark.parametrize("outliers", [0, 40])
def test_the_cap_on_everyone_is_within_its_share_of_beta(outliers):
    grid, parameters = Grid(((-1.0, 1.0),) * 6), Parameters.checked(0.14, outliers=outliers)
    plan, ladder = Thinning.of(grid, parameters, 4000), stages.slab_ladder(grid, parameters.gamma)
    chance, (first, second) = float(plan.sampling.chance), stages.stages(parameters)
    assert plan.width_only
    assert math.log1p(chance * math.expm1(plan.inner.epsilon)) <= first.epsilon
    too_many = binom.sf(plan.inner.outliers, outliers, chance)
    assert plan.inner.beta + Fraction(too_many) <= parameters.beta * Fraction(3, 4)

    rung, eighth = ladder.widths[0], math.log(0.001 / 8)
    tail = math.ceil(eighth / log_of(position.position_ratio(second)))
    start = position.head_start(grid, rung, rung * ladder.ratio, second)
    best = plan.worst_outside(grid) + 1 - start - tail
    sampled = width.most_outside(len(ladder.widths), plan.inner) + width.handful(6, plan.inner)
    each = binom.logcdf(sampled, best + 1, chance)
    assert each + log_of(stages.slabs_in_all(grid, parameters.gamma)) <= eighth
