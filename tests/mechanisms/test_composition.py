"""The steps of a slab or a box spend ε and β once in all, however the run goes."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

import dpwidth
from dpwidth.mechanisms import box, covering, covering_box, covering_slab, slab
from dpwidth.mechanisms.covering_slab import safe_mean
from dpwidth.mechanisms.sampling import Sampling
from dpwidth.mechanisms.sweeps import Sweeps
from dpwidth.points.store import Points
from dpwidth.privacy.ratios import log_of, steps_of_sum
from dpwidth.terms.parameters import Parameters

MODULES = (slab, box, covering, covering_slab, covering_box)
STEPS = ("noisy_count", "find_slab", "find_sides", "calibrate", "choose_ample")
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
        def run(*terms):
            [parameters] = [term for term in terms if isinstance(term, Parameters)]
            assert parameters.adjacency == adjacency
            note(terms[0] if isinstance(terms[0], Points) else None, parameters.epsilon)
            return step(*terms)

        return run

    def draw(self, points, randomness, original=Sampling.draw):
        sample = original(self, points, randomness)
        samples[id(sample)] = self.chance, [], sample
        return sample

    def stops(self, points, *rest, original=Sweeps.stops):
        note(points, -log_of(self.ratio) * (2 if adjacency == "replace" else 1))
        return original(self, points, *rest)

    for module in MODULES:
        for name in {*STEPS, *CERTIFICATES} & {*vars(module)}:
            monkeypatch.setattr(module, name, watched(getattr(module, name)))
    monkeypatch.setattr(Sampling, "draw", draw)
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
