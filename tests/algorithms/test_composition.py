"""The steps of a slab or a box spend ε once in all, however the run goes."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

import dpwidth
from dpwidth.algorithms import (
    box,
    covering,
    covering_box,
    covering_slab,
    sides,
    slab,
    stages,
    thinning,
)
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.algorithms.sampling import Sampling
from dpwidth.algorithms.slab.covering import safe_mean
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of, steps_of_sum

from support.spying import by_name

MODULES = (slab, box, covering, covering_slab, covering_box)
STEPS = ("noisy_count", "rough_count", "find_slab", "find_sides", "calibrate", "choose_ample")
CERTIFICATES = ("certify_outside", "certify_share")


@pytest.mark.parametrize("module", MODULES)
def test_shares_sum_to_one(module):
    epsilons, betas = zip(*module.SHARES.values(), strict=True)
    assert sum(epsilons) == 1
    assert sum(betas) in (0, 1)


def watch(monkeypatch, adjacency):
    """The list of each step's ε on everyone, and for each sample its chance and its steps' ε."""
    spent, samples = [], {}

    def note(points, epsilon):
        (samples[id(points)][1] if id(points) in samples else spent).append(epsilon)

    def watched(step):
        def run(parameters, **terms):
            assert parameters.adjacency == adjacency
            note(terms.get("points"), parameters.epsilon)
            return step(parameters=parameters, **terms)

        return by_name(step, run)

    def drawing(original):
        def draw(self, points, randomness):
            sample = original(self, points, randomness)
            samples[id(sample)] = self.chance, [], sample
            return sample

        return draw

    def stops(self, points, *rest, original=Sweeps.stops):
        note(points, -log_of(self.ratio) * (2 if adjacency == "replace" else 1))
        return original(self, points, *rest)

    for module in (*MODULES, thinning):
        for name in {*STEPS, *CERTIFICATES} & {*vars(module)}:
            monkeypatch.setattr(module, name, watched(getattr(module, name)))
    # A plain box's sides are each watched in `thinning`.
    monkeypatch.setattr(box, "find_sides", sides.find_sides)
    for name in ("draw", "draw_whole"):
        monkeypatch.setattr(Sampling, name, drawing(getattr(Sampling, name)))
    monkeypatch.setattr(Sweeps, "stops", stops)
    return spent, samples


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize("coverage", [None, 0.9])
@pytest.mark.parametrize("people", [100, 30_000])
@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
def test_a_release_spends_its_epsilon(monkeypatch, call, people, coverage, adjacency):
    spent, samples = watch(monkeypatch, adjacency)
    points = np.random.default_rng(0).normal(size=(people, 2))
    call(points, [(-9, 9)] * 2, 0.7, coverage=coverage, adjacency=adjacency, seed=1)
    sampled = [math.log1p(chance * math.expm1(sum(each))) for chance, each, _ in samples.values()]
    assert len(sampled) == (coverage is not None)
    assert 0.699 < sum(spent) + sum(sampled) <= 0.7 + 1e-12


@pytest.mark.parametrize(("epsilon", "outliers"), [(0.02, 0), (0.1, 6000)])
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_a_slab_on_a_sample_keeps_its_claims(monkeypatch, epsilon, outliers, adjacency):
    """Everyone has two rows, and the outliers are far from the sheet that holds the others."""
    spent, samples = watch(monkeypatch, adjacency)
    rng, person = np.random.default_rng(0), np.arange(200_000) // 2
    points = rng.uniform(-1, 1, (200_000, 3))
    points[2 * outliers :, 2] *= 0.001
    bounds, terms = (
        [(-1, 1)] * 3,
        {"epsilon": epsilon, "outliers": outliers, "adjacency": adjacency},
    )
    found = dpwidth.slab(points, bounds, person=person, seed=1, **terms)
    [(chance, [inner], _)] = samples.values()
    assert 0.999 < (sum(spent) + math.log1p(chance * math.expm1(inner))) / epsilon <= 1 + 1e-12
    assert found.width <= 1.05 * 0.002 + found.resolution
    outside = len(np.unique(person[~found.contains(points)]))
    assert outside <= found.max_outside <= dpwidth.plan(bounds, **terms).max_outside


@pytest.mark.parametrize(("epsilon", "outliers"), [(0.05, 0), (1, 6000)])
def test_a_box_on_samples_keeps_its_claims(monkeypatch, epsilon, outliers):
    """The sides in four and three columns each have a sample, and the others see everyone."""
    spent, samples = watch(monkeypatch, "replace")
    rng, extents = np.random.default_rng(0), np.array([1e-3, 1e-2, 0.1, 1])
    points = rng.uniform(-0.5, 0.5, (200_000, 4))
    points[outliers:] *= extents
    bounds = [(-1, 1)] * 4
    found = dpwidth.box(points, bounds, epsilon, outliers=outliers, seed=1)
    sampled = [math.log1p(chance * math.expm1(sum(each))) for chance, each, _ in samples.values()]
    assert len(sampled) == 2
    assert 0.999 * epsilon < sum(spent) + sum(sampled) <= epsilon + 1e-12
    best = np.ptp(points[outliers:] @ found.axes.T, axis=0)
    assert (found.widths <= 1.05 * best + found.resolution).all()
    worst = dpwidth.plan(bounds, epsilon, kind="box", outliers=outliers).max_outside
    assert (~found.contains(points)).sum() <= found.max_outside <= min(worst, 50_000)


@pytest.mark.parametrize(("count", "sampled_sides"), [(4705, 0), (4706, 1)])
def test_a_box_keeps_its_claims_on_both_sides_of_the_counts_threshold(
    monkeypatch, count, sampled_sides
):
    """A side has ε = 0.17, so the threshold is 800 / 0.17. The count is drawn and then replaced."""
    spent, samples = watch(monkeypatch, "replace")
    drawn = box.rough_count
    monkeypatch.setattr(box, "rough_count", lambda *terms: (drawn(*terms), count)[1])
    extents, bounds = np.array([1e-4, 1e-3, 1e-2, 0.1, 1]), [(-1, 1)] * 5
    points = np.random.default_rng(0).choice([-0.5, 0.5], (4700, 5)) * extents
    found = dpwidth.box(points, bounds, 1, seed=1)
    sampled = [math.log1p(chance * math.expm1(sum(each))) for chance, each, _ in samples.values()]
    assert len(sampled) == sampled_sides
    assert spent[0] == Fraction(1, 40)
    assert sum(spent) == 1 - sampled_sides * Fraction(17, 100)
    assert all(0.17 - 1e-8 < each <= 0.17 for each in sampled)
    best = np.ptp(points @ found.axes.T, axis=0)
    assert (found.widths <= 1.05 * best + found.resolution).all()
    assert found.widths[0] <= 1.05 * extents[0] + found.resolution
    worst = dpwidth.plan(bounds, 1, kind="box").max_outside
    assert (~found.contains(points)).sum() <= found.max_outside <= min(worst, 2000)


@pytest.mark.parametrize(("outliers", "share"), [(0, Fraction(3, 4)), (1, Fraction(1, 2))])
def test_the_stages_on_a_sample_get_the_beta_that_its_tails_leave(outliers, share):
    parameters = Parameters.checked(0.05, outliers=outliers)
    plan = thinning.Thinning.of(Grid(((-1.0, 1.0),) * 5), parameters)
    assert plan.sampling.chance < 1
    assert (plan.inner.beta, plan.inner.outliers) == (share * parameters.beta, outliers)


def test_the_tails_of_a_sample_are_within_their_shares_of_beta():
    grid, parameters = Grid(((-1.0, 1.0),) * 4), Parameters.checked(1, outliers=5000)
    plan = thinning.Thinning.of(grid, parameters)
    chance, limit = float(plan.sampling.chance), plan.inner.outliers
    assert 1e-6 < binom.sf(limit, 5000, chance) <= 0.001 / 4
    sampled = stages.worst_outside(grid, plan.inner)
    each = binom.logcdf(sampled, plan.worst_outside(grid) + 1, chance)
    assert each + log_of(stages.slabs_in_all(grid, parameters.gamma)) <= math.log(0.001 / 4)


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.5), (0.9, 0.3), (0.85, 0.88)])
def test_the_tail_of_two_stages_is_bounded_and_nearly_met(first, second):
    steps = steps_of_sum(Fraction(first), Fraction(second), Fraction(1, 4000))

    def tail(s):
        return first**s + sum((1 - first) * first**g * second ** (s - g) for g in range(s))

    assert tail(steps) <= 1 / 4000 < tail(steps - 3)


@pytest.mark.parametrize("limit", [0, 5, 150, 4000])
def test_a_sample_seldom_exceeds_its_limit_at_the_safe_mean(limit):
    mean = float(safe_mean(limit, Fraction(1, 10_000)))
    assert 1e-6 < binom.sf(limit, 10**7, mean / 10**7) <= 1e-4
