"""The chances that a release's promises fail add up to β, and each bound on noise holds."""

import math
from fractions import Fraction

import numpy as np
import pytest

import dpwidth
from dpwidth.algorithms import (
    base,
    box,
    certificate,
    diameter,
    ellipsoid,
    heatmap,
    outline,
    region,
    slab,
    width,
)
from dpwidth.algorithms.box import covering as covering_box
from dpwidth.algorithms.box import fattening
from dpwidth.algorithms.count import Count, noisy_count, too_few
from dpwidth.algorithms.slab import covering as covering_slab
from dpwidth.algorithms.slab.thinning import Thinning
from dpwidth.core import menu
from dpwidth.geometry import candidates
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for, steps_of_sum

from support.losses import Draw, StandIn, run, rung_law
from support.worlds import on_line

TWO = on_line([0], [3], [0, 3], most=2)
MIDDLE = menu.Slabs([((1,), -1, 1)])


@pytest.fixture
def betas(monkeypatch):
    """A list that gets the β of each step on which a promise rests."""
    noted = []

    def watch(owner, name, beta_of):
        step = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given: noted.append(beta_of(*given)) or step(*given)
        )

    for module in (slab, box, outline, region, covering_slab, covering_box, fattening, ellipsoid):
        watch(module, "certified", lambda *given: given[-1].beta)
    for module in (width, diameter):
        watch(module, "choose_rung", lambda *given: given[-1].beta)
    watch(base, "noisy_count", lambda table, parameters: parameters.beta)
    watch(Thinning, "find_slab", lambda self, *_: self.outer.beta)
    watch(covering_slab, "_on_a_sample", lambda table, count, stages, beta: stages.beta + beta)
    watch(heatmap, "reach", lambda noise, beta: Fraction(beta))
    monkeypatch.setattr(candidates, "_SEARCHED", 300)
    monkeypatch.setattr(candidates, "_REFINED", 100)
    return noted


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(
    ("name", "columns", "coverage"),
    [
        *((name, 2, None) for name in ("width", "diameter", "heatmap")),
        *((name, 2, share) for name in ("slab", "box", "outline") for share in (None, 0.9)),
        *(("describe", columns, share) for columns in (1, 2, 3) for share in (None, 0.9)),
        ("region", 2, 0.9),
    ],
)
def test_the_steps_of_a_release_share_its_beta(betas, name, columns, coverage, grouped):
    rows, call = np.random.default_rng(0).normal(size=(900, columns)), getattr(dpwidth, name)
    given, keywords = (rows, [(-5, 5)] * columns, 2), {"coverage": coverage} if coverage else {}
    if grouped:
        dpwidth.by_group(call, *given, by=[0] * 900, groups=[0], seed=1, **keywords)
    else:
        call(*given, seed=1, **keywords)
    # Alone and with no coverage, these use their count only to choose, and for `too_few`.
    if name in ("width", "diameter", "slab", "box") and not (coverage or grouped):
        del betas[0]
    assert 0.5 < sum(betas) * 1000 <= 1 + 1e-12


@pytest.mark.parametrize(("epsilon", "beta"), [(0.1, 0.9), (1, 0.3), (4, 0.001)])
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_a_width_is_too_wide_or_leaves_out_too_many_within_beta(epsilon, beta, adjacency):
    parameters, rungs = Parameters.checked(epsilon, beta=beta, outliers=2, adjacency=adjacency), 50
    noise, most = width.Noise.of(parameters), width.most_outside(rungs, parameters)
    draws = [Draw(False, -math.log(ratio)) for ratio in (noise.threshold, noise.query)]
    passed_over = rung_law([2], 2 + noise.margin, *draws)[-1]
    too_thin = rung_law([most + 1] * rungs, 2 + noise.margin, *draws)[:-1].sum()
    assert 0.05 * beta < passed_over + too_thin <= beta


def test_the_count_error_is_the_least_that_holds():
    parameters, ratio = Parameters.checked(0.05), ratio_for(Fraction(1, 20))
    count, _ = run(lambda table: noisy_count(table, parameters), TWO.points(()), StandIn([-5]))
    tail = 2 * ratio ** (count.error + 1) / (1 + ratio)
    assert count.people == 0
    assert tail <= parameters.beta < tail / ratio


def test_too_few_is_when_half_of_those_who_are_no_outliers_may_be_out():
    assert [too_few(people, 3, 0) for people in (6, 7)] == [True, False]
    assert [too_few(people, 13, 10) for people in (16, 17)] == [True, False]


@pytest.mark.parametrize(("epsilon", "beta"), [(0.1, 0.0005), (0.15, 0.0005), (2, 0.2)])
def test_a_certificate_adds_the_least_margin_that_holds(epsilon, beta):
    parameters = Parameters.checked(epsilon, beta=beta)
    ratio, margin = ratio_for(parameters.epsilon), certificate.margin(parameters)
    tail = ratio ** (margin + 1) / (1 + ratio)
    assert tail <= parameters.beta < tail / ratio
    assert certified(TWO, parameters, -1)[0] == {"max_outside": 2 - 1 + margin}


def certified(world, parameters, *noise):
    """Of all the world's persons, whose count is exact."""
    count, source = Count(len(world.persons), 0, Fraction(1), Fraction(0)), StandIn(noise)
    points = world.points(world.persons)
    promise, _ = run(lambda t: certificate.certified(t, MIDDLE, count, parameters), points, source)
    return promise, source.draws


def test_a_share_is_overstated_only_by_noise_beyond_beta():
    """Half of the people are inside, and each of two certificates has half of β."""
    parameters = Parameters.checked(40, beta=0.02, coverage=0.9)
    _, [_, surplus] = certified(TWO, parameters)
    rare = math.ceil(math.log(1 / (2 * 0.01)) / surplus.rate)
    assert 0.49 < certified(TWO, parameters, 0, rare)[0]["min_coverage"] <= 0.5 + 1e-5


def test_by_row_the_share_follows_from_the_people_outside():
    promise, draws = certified(TWO.by_row(), Parameters.checked(40, coverage=0.9))
    assert (promise["max_outside"], promise["min_coverage"], len(draws)) == (1, 0.5, 1)


@pytest.mark.parametrize(("first", "second"), [(0.5, 0.5), (0.9, 0.3), (0.85, 0.88)])
def test_the_tail_of_two_stages_is_bounded_and_nearly_met(first, second):
    steps = steps_of_sum(Fraction(first), Fraction(second), Fraction(1, 4000))

    def tail(s):
        return first**s + sum((1 - first) * first**g * second ** (s - g) for g in range(s))

    assert tail(steps) <= 1 / 4000 < tail(steps - 3)
