"""The passes in the frame against slow twins, and the bounds and shares that the claims rest on."""

import math
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.mechanisms import describe, outline
from dpwidth.mechanisms.count import noisy_count
from dpwidth.mechanisms.density import noisy_histogram
from dpwidth.mechanisms.sweeps import Sweeps
from dpwidth.points.frame import FRAME_GRID, HALF, OUTSIDE
from dpwidth.points.passes.front import Front
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for
from dpwidth.terms.parameters import Parameters


def framed(rows, person=None, blocks=1):
    cuts = np.array_split(np.arange(len(rows)), blocks)
    parts = [Block(rows[c].T.astype(np.int32), None if person is None else person[c]) for c in cuts]
    return MemoryPoints.of(FRAME_GRID, parts)


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_front_equals_its_slow_twin(seed, by_person):
    random = np.random.default_rng(seed)
    size, depth = int(random.choice([0, 5, 600])), int(random.integers(1, 40))
    rows = random.integers(-8, 9, (size, 2)) * (HALF // 8)
    rows[::7] = OUTSIDE
    person = random.integers(0, 150, size) if by_person else np.arange(size)
    removed, lines = random.choice(150, 10, replace=False), 4 * HALF * np.arange(8, -1, -1) // 8

    expected, seen = [], set(removed)
    for line in lines[1:]:
        expected.append(set(person[(rows @ [3, -1] > line) & (rows[:, 0] != OUTSIDE)]) - seen)
        seen |= expected[-1]
        if len(seen) - len(removed) >= depth:
            break
    points = framed(rows, person if by_person else None, blocks=1 + seed % 3)
    front = Front(points, (3, -1), lines, removed, depth, OUTSIDE)
    assert front.counts == [len(step) for step in expected]
    for step, count in enumerate(front.counts):
        assert sorted(front.people(step, np.arange(count))) == sorted(
            set().union(*expected[: step + 1])
        )
        assert (
            len(front.people(step, np.arange(count // 2))) == sum(front.counts[:step]) + count // 2
        )


def test_a_town_loses_no_more_people_than_the_bound():
    """False alarms: the bound fails at most once in 1,000 runs, so under 1 in 100 seeds."""
    sweeps, town = Sweeps.of(Fraction(1, 2), 20_000), 20_000
    randomness = Randomness(0)

    def removed():
        threshold = sweeps.margin + randomness.geometric(sweeps.ratio)
        return len(sweeps._stop([town], threshold, randomness)[1])

    most = sweeps.most_removed(16, Fraction(1, 1000))
    totals = [sum(removed() for _ in range(16)) for _ in range(8)]
    assert most / 4 < max(totals) <= most


def test_the_chernoff_bound_is_above_the_exact_quantile():
    from scipy.stats import nbinom

    sweeps = Sweeps.of(Fraction(1, 2), 10**5)
    noise = np.arange(3000)
    chances, thresholds = nbinom.pmf(noise, 32, 1 - float(sweeps.ratio)), 32 * sweeps.margin + noise
    most = sweeps.most_removed(32, Fraction(1, 1000))

    def beyond(limit):
        return chances @ nbinom.sf(limit - thresholds, thresholds, 0.5)

    assert beyond(most - 32) < 0.0005 < beyond(int(0.9 * most))


@pytest.mark.parametrize("epsilon", [Fraction(1, 10**4), Fraction(1), Fraction(10**300)])
def test_the_bound_is_finite_at_any_epsilon(epsilon):
    sweeps = Sweeps.of(epsilon, 10**9)
    assert sweeps.margin >= 1
    assert 16 * sweeps.margin < sweeps.most_removed(8, Fraction(1, 10**300)) < 10**9


def test_the_count_error_is_the_least_that_holds():
    parameters, ratio = Parameters.checked(0.05), ratio_for(Fraction(1, 20))
    error = noisy_count(framed(np.zeros((9, 2))), parameters, Randomness(0)).error
    tail = 2 * ratio ** (error + 1) / (1 + ratio)
    assert tail <= parameters.beta < tail / ratio


def test_the_density_has_the_noise_that_it_states():
    """Both limits are over 5 standard errors wide: false alarms are under 1 in 10^5."""
    counts, noise = noisy_histogram(framed(np.zeros((0, 2))), 64, Fraction(1, 5), Randomness(0))
    assert noise == pytest.approx(math.sqrt(2) * 10, rel=0.01)
    assert counts.std() == pytest.approx(noise, rel=0.1)
    assert abs(counts.mean()) < 5 * noise / 64


@pytest.mark.parametrize("shares", [outline.SHARES, describe.PLANAR_SHARES, describe.OTHER_SHARES])
def test_shares_sum_to_one(shares):
    assert [sum(column) for column in zip(*shares.values(), strict=True)] == [1, 1]
