"""The samplers' laws, listed exactly by replaying every sequence of underlying draws."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core.randomness import Randomness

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


@pytest.mark.parametrize("ratio", [Fraction(1, 3), Fraction(3, 4), Fraction(15, 16)])
def test_reaching_a_value_has_exactly_the_geometric_tail(ratio):
    for least in range(-1, 36):
        law = enumerate_law(lambda source, k=least: source.reaches(ratio, k), "coin", depth=40)
        assert law.total() == 1
        assert law[True] == ratio ** max(least, 0)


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


def test_a_short_decay_sums_the_series_of_the_exponential():
    """Every run of up to 7 draws is replayed. Those that end give the first terms of exp(-2/3)."""

    def coin(source):
        source.below_each = lambda bounds: np.array([_uniform(source, b) for b in bounds], int)
        return bool(source.decays(np.array([2]), 3)[0])

    def _uniform(source, bound):
        return source._next(dict.fromkeys(range(bound), Fraction(1, int(bound))))

    law, x = enumerate_law(coin, "bits", depth=7), Fraction(2, 3)
    assert law[True] == 1 - x + x**2 / 2 - x**3 / 6
    assert law[False] == x - x**2 / 2 + x**3 / 6 - x**4 / 24


def test_decays_of_any_size():
    """False-alarm rate 1e-6."""
    tops = np.tile([0, 5, 7, 17, 2**62], 8000)
    chances = {top: math.exp(-top / 7) for top in tops[:5].tolist()}
    law = {(top, True): p / 5 for top, p in chances.items() if p}
    law |= {(top, False): (1 - p) / 5 for top, p in chances.items() if p < 1}
    assert_follows(zip(tops.tolist(), Randomness(3).decays(tops, 7).tolist(), strict=True), law)


@pytest.mark.parametrize("scale", [1, 6])
def test_bulk_noise_frequencies(scale):
    """False-alarm rate 2e-6."""
    source, ratio = Randomness(scale), math.exp(-1 / scale)
    law = {g: (1 - ratio) * ratio**g for g in range(200)}
    assert_follows(source.geometrics(40_000, scale).tolist(), law)
    law = {z: (1 - ratio) / (1 + ratio) * ratio ** abs(z) for z in range(-200, 200)}
    assert_follows(source.laplaces(40_000, scale).tolist(), law)


def test_choose_follows_its_weights():
    """False-alarm rate 1e-6."""
    source, penalties = Randomness(5), np.array([9, -3, 0, 2**61, 0, 4])
    weights = np.exp(-penalties / 5)
    law = {i: weight / weights.sum() for i, weight in enumerate(weights) if weight}
    assert_follows([source.choose(penalties, 5) for _ in range(2000)], law)


@pytest.mark.parametrize("chance", [Fraction(0), Fraction(2, 256), Fraction(1, 5000)])
def test_heads_have_exactly_their_chance(chance):
    """The first two bytes are replayed, which leaves at most 2^-16 undecided."""
    decided = 0
    for first in (0, 1, 2, 255):
        for second in range(256):
            source, script = Randomness(0), iter([first, second])
            source.bits = lambda count, script=script: next(script, 255)
            decided += len(source.heads(1, chance))
    assert decided == int(chance * 2**16)


def test_heads_are_independent_across_batches(monkeypatch):
    """False-alarm rate 1e-6."""
    monkeypatch.setattr("dpwidth.core.randomness._MOST_COINS", 2)
    source, chance = Randomness(6), Fraction(1, 3)
    sets = [tuple(np.flatnonzero(coins).tolist()) for coins in np.ndindex(2, 2, 2)]
    law = {heads: chance ** len(heads) * (1 - chance) ** (3 - len(heads)) for heads in sets}
    assert_follows([tuple(source.heads(3, chance).tolist()) for _ in range(3000)], law)


def test_a_sure_coin_always_comes_up_heads():
    assert Randomness(0).heads(5000, Fraction(1)).tolist() == list(range(5000))
