"""The samplers' laws, listed exactly by replaying every sequence of underlying draws."""

import random
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.privacy.randomness import Randomness

from support.laws import Scripted, assert_follows, enumerate_law


@pytest.mark.parametrize("bound", [1, 2, 3, 5, 8, 11])
def test_below_is_exactly_uniform(bound):
    law = enumerate_law(lambda source: source.below(bound), "bits", depth=3)
    assert set(law) == set(range(bound))
    assert len(set(law.values())) == 1
    assert sum(law.values()) >= Fraction(7, 8)


@pytest.mark.parametrize(("top", "bottom"), [(0, 3), (1, 3), (5, 7), (4, 4)])
def test_coin_has_exactly_its_odds(top, bottom):
    law = enumerate_law(lambda source: source.coin(top, bottom), "bits", depth=3)
    assert law[True] / sum(law.values()) == Fraction(top, bottom)


@pytest.mark.parametrize("ratio", [Fraction(1, 3), Fraction(3, 4), Fraction(15, 16)])
def test_geometric_has_exactly_its_law(ratio):
    law = enumerate_law(lambda source: source.geometric(ratio), "coin", depth=40)
    assert len(law) >= 40
    assert law == {g: (1 - ratio) * ratio**g for g in range(len(law))}


def test_geometric_has_no_upper_limit():
    source, heads = Randomness(0), iter([True] * 100_000)
    source.coin = lambda top, bottom: next(heads, False)
    assert source.geometric(Fraction(1, 2)) == 100_000


def test_laplace_is_a_difference_of_untruncated_geometrics():
    source = Scripted(3, 10**30)
    assert source.laplace(Fraction(2, 3)) == 3 - 10**30
    assert source.ratios == [Fraction(2, 3)] * 2


def test_laplace_frequencies():
    """False-alarm rate 1e-6."""
    source, ratio = Randomness(1), Fraction(4, 5)
    law = {z: (1 - ratio) / (1 + ratio) * ratio ** abs(z) for z in range(-150, 151)}
    assert_follows([source.laplace(ratio) for _ in range(20_000)], law)


def test_below_each_is_uniform_and_independent_for_small_and_huge_bounds():
    """False-alarm rate 1e-6. Reducing 63 bits modulo the huge bound would favour its low third."""
    bounds = np.tile([1, 5, 3 * 2**61], (20_000, 1))
    draws = Randomness(2).below_each(bounds)
    outcomes = [(a, b, c >> 61, c & 1) for a, b, c in draws.tolist()]
    assert_follows(outcomes, dict.fromkeys(np.ndindex(1, 5, 3, 2), Fraction(1, 30)))
    assert (bounds == [1, 5, 3 * 2**61]).all()


def test_only_a_seed_repeats_draws():
    assert Randomness(0).seeded
    assert Randomness(0).bits(128) == Randomness(0).bits(128) != Randomness(1).bits(128)
    assert not Randomness().seeded
    assert isinstance(Randomness()._source, random.SystemRandom)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda source: source.below(0), "empty range"),
        (lambda source: source.below_each(np.array([3, 0])), "empty range"),
        (lambda source: source.coin(3, 2), "between 0 and 1"),
        (lambda source: source.geometric(Fraction(1)), "ratio"),
    ],
)
def test_impossible_draws_are_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw(Randomness(0))


def test_a_truncated_geometric_draw_is_caught(monkeypatch):
    draw = Randomness.geometric
    monkeypatch.setattr(Randomness, "geometric", lambda self, ratio: min(draw(self, ratio), 10_000))
    with pytest.raises(AssertionError):
        test_geometric_has_no_upper_limit()
