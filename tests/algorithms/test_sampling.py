"""Slabs and boxes that are found on a secret sample keep their claims about everyone."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

import dpwidth
from dpwidth.algorithms.sampling import amplified
from dpwidth.algorithms.slab import stages
from dpwidth.algorithms.slab.covering import safe_mean
from dpwidth.algorithms.slab.thinning import Thinning
from dpwidth.core import PrivateTable, account
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of


@pytest.fixture
def samples(monkeypatch):
    """A list that gets the chance of each sample."""
    chances, subsample = [], PrivateTable.subsample
    monkeypatch.setattr(
        PrivateTable, "subsample", lambda t, q: chances.append(q) or subsample(t, q)
    )
    return chances


@pytest.mark.parametrize(("epsilon", "outliers"), [(0.02, 0), (0.1, 6000)])
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_a_slab_on_a_sample_keeps_its_claims(samples, epsilon, outliers, adjacency):
    """Everyone has two rows, and the outliers are far from the sheet that holds the others."""
    rng, person = np.random.default_rng(0), np.arange(200_000) // 2
    points, bounds = rng.uniform(-1, 1, (200_000, 3)), [(-1, 1)] * 3
    points[2 * outliers :, 2] *= 0.001
    terms = {"epsilon": epsilon, "outliers": outliers, "adjacency": adjacency}
    found = dpwidth.slab(points, bounds, person=person, seed=1, **terms)
    assert len(samples) == 1
    assert found.width <= 1.05 * 0.002 + found.resolution
    outside = len(np.unique(person[~found.contains(points)]))
    assert outside <= found.max_outside <= dpwidth.plan(bounds, **terms).max_outside


@pytest.mark.parametrize(("epsilon", "outliers"), [(0.05, 0), (1, 6000)])
def test_a_box_on_samples_keeps_its_claims(samples, epsilon, outliers):
    """The sides in four and three columns each have a sample, and the others see everyone."""
    points, bounds = np.random.default_rng(0).uniform(-0.5, 0.5, (200_000, 4)), [(-1, 1)] * 4
    points[outliers:] *= [1e-3, 1e-2, 0.1, 1]
    found = dpwidth.box(points, bounds, epsilon, outliers=outliers, seed=1)
    assert len(samples) == 2
    best = np.ptp(points[outliers:] @ found.axes.T, axis=0)
    assert (found.widths <= 1.05 * best + found.resolution).all()
    worst = dpwidth.plan(bounds, epsilon, kind="box", outliers=outliers).max_outside
    assert (~found.contains(points)).sum() <= found.max_outside <= min(worst, 50_000)


@pytest.mark.parametrize(("people", "sampled_sides"), [(4800, 0), (5100, 1)])
def test_a_box_keeps_its_claims_on_both_sides_of_the_counts_threshold(
    samples, people, sampled_sides
):
    """A side has an ε of about 0.163, so the threshold is about 800 / 0.163."""
    extents, bounds = np.array([1e-4, 1e-3, 1e-2, 0.1, 1]), [(-1, 1)] * 5
    points = np.random.default_rng(0).choice([-0.5, 0.5], (people, 5)) * extents
    found = dpwidth.box(points, bounds, 1, seed=1)
    assert len(samples) == sampled_sides
    best = np.ptp(points @ found.axes.T, axis=0)
    assert (found.widths <= 1.05 * best + found.resolution).all()
    assert found.widths[0] <= 1.05 * extents[0] + found.resolution
    worst = dpwidth.plan(bounds, 1, kind="box").max_outside
    assert (~found.contains(points)).sum() <= found.max_outside <= min(worst, 2000)


@pytest.mark.parametrize(("outliers", "share"), [(0, Fraction(3, 4)), (1, Fraction(1, 2))])
def test_the_stages_on_a_sample_get_the_beta_that_its_tails_leave(outliers, share):
    parameters = Parameters.checked(0.05, outliers=outliers)
    plan = Thinning.of(Grid(((-1.0, 1.0),) * 5), parameters, math.inf)
    assert plan.sampling.chance < 1
    assert (plan.inner.beta, plan.inner.outliers) == (share * parameters.beta, outliers)


def test_the_tails_of_a_sample_are_within_their_shares_of_beta():
    grid, parameters = Grid(((-1.0, 1.0),) * 4), Parameters.checked(1, outliers=5000)
    plan = Thinning.of(grid, parameters, math.inf)
    chance, limit = float(plan.sampling.chance), plan.inner.outliers
    assert 1e-6 < binom.sf(limit, 5000, chance) <= 0.001 / 4
    sampled = stages.worst_outside(grid, plan.inner)
    each = binom.logcdf(sampled, plan.worst_outside(grid) + 1, chance)
    assert each + log_of(stages.slabs_in_all(grid, parameters.gamma)) <= math.log(0.001 / 4)


@pytest.mark.parametrize("limit", [0, 5, 150, 4000])
def test_a_sample_seldom_exceeds_its_limit_at_the_safe_mean(limit):
    mean = float(safe_mean(limit, Fraction(1, 10_000)))
    assert 1e-6 < binom.sf(limit, 10**7, mean / 10**7) <= 1e-4


@pytest.mark.parametrize("cost", [Fraction(1, 10**6), Fraction(1, 3), Fraction(31), Fraction(32)])
@pytest.mark.parametrize("chance", [Fraction(1), Fraction(1, 2), Fraction(1, 2**32)])
def test_the_account_allows_what_a_sample_is_told_that_it_may_spend(cost, chance):
    whole, inner = account.limited(cost, "replace"), amplified(cost, chance)
    account.of_sample(whole, chance).debit(account.Loss(inner, inner, inner))
    assert whole.spent.leave > cost * Fraction(99, 100) or inner == cost
