"""The privacy of the paper's searches. Laws are summed, not sampled, so there is no false alarm."""

import math
import random
from collections import Counter
from fractions import Fraction as F
from functools import partial
from itertools import groupby, product

import numpy as np
import pytest

from dpwidth.algorithms.paper.pipeline import find_slab
from dpwidth.algorithms.paper.searches import find_direction, halve, offset_fits
from dpwidth.algorithms.svt import SparseVector, estimate_width, laplace_bound, last_to_pass
from dpwidth.geometry.cover import coordinate_bound, cover, guesses
from dpwidth.terms.parameters import Parameters


class Script:
    """Stands in for `Randomness`: gives these noises, then zeros, and notes each law asked for."""

    def __init__(self, noises=()):
        self.noises, self.ratios = iter(noises), []

    def laplace(self, ratio):
        self.ratios.append(ratio)
        return next(self.noises, 0)


def mass(ratio, z):
    return (1 - ratio) / (1 + ratio) * ratio ** abs(z)


def fits_table(outs, width, allowed):
    return outs[width] <= allowed


def test_skipping_rungs_gives_the_answer_of_a_plain_scan():
    rng = random.Random(0)
    for _ in range(1000):
        rungs = range(rng.randint(1, 60))
        tables = [
            sorted((rng.randint(0, 14) for _ in rungs), reverse=True)
            for _ in range(rng.randint(1, 3))
        ]
        floor = rng.randint(-1, 14)
        allowed = [floor + rng.randint(0, 8) for _ in rungs]
        failing = [i for i in rungs if min(table[i] for table in tables) > allowed[i]]
        oracles = [partial(fits_table, table) for table in tables]
        assert last_to_pass(oracles, rungs, allowed) == max(failing, default=-1) + 1


def test_threshold_noise_is_shared_and_query_noise_is_fresh():
    noise, script = SparseVector.of(3, Parameters.checked(1)), Script([100, 1, 2, 3])
    margin = 7 + 2 * noise.bound
    assert noise.allowances(7, script) == [margin + 99, margin + 98, margin + 97]
    assert script.ratios == [noise.ratio] * 4


@pytest.mark.parametrize(("power", "private"), [(1, True), (2, False)], ids=["noise", "halved"])
@pytest.mark.parametrize(("adjacency", "last_move"), [("replace", 1), ("add-remove", 0)])
def test_sparse_vector_spends_epsilon(power, private, adjacency, last_move):
    """Every query but the last moves one way, and the last as far the other way as it can."""
    ratio = float(SparseVector.of(400, Parameters.checked(1, adjacency=adjacency)).ratio) ** power
    noises = np.arange(-200, 201)
    masses = mass(ratio, noises)

    def halts_last(early, last):
        passes = np.array([masses[noises <= threshold - early].sum() for threshold in noises])
        fails = np.array([masses[noises > threshold - last].sum() for threshold in noises])
        return (masses * passes**399 * fails).sum()

    loss = math.log(halts_last(-1, last_move) / halts_last(0, 0))
    assert loss > 0.95
    assert (loss <= 1) == private


@pytest.mark.parametrize(("power", "private"), [(1, True), (2, False)], ids=["noise", "halved"])
def test_binary_search_spends_epsilon(power, private):
    parameters = Parameters.checked(2, beta=0.9)

    def law(outside):
        found = Counter()
        for noises in product(range(-30, 31), repeat=2):
            script = Script(noises)
            cell, _ = halve(lambda _, k: outside <= k, [(F(0), F(4))], 2, 0, parameters, script)
            ratios = [float(ratio) ** power for ratio in script.ratios]
            found[cell[0]] += math.prod(map(mass, ratios, noises))
        return found

    first, second = law(5), law(6)
    loss = max(abs(math.log(first[cell] / second[cell])) for cell in first)
    assert loss > 1.9
    assert (loss <= 2) == private


def test_the_four_searches_spend_epsilon_and_promise_the_papers_delta():
    parameters, tau, script = Parameters.checked(1, 0.25, 0.05), F(1, 2**16), Script()
    found = find_slab([(F(0), F(0))], 2, tau, parameters, script)
    rungs, directions = len(guesses(2, tau, F(1, 12))), len(cover(2, F(1, 12)))
    sparse, rest = script.ratios[: rungs + directions + 2], script.ratios[rungs + directions + 2 :]
    (ratio,) = set(sparse)
    assert 0.99 < -2 * 3 * math.log(ratio) - sum(map(math.log, rest)) <= 1

    epsilon, beta = 1 / 4, 0.05 / 4
    lengths = [len(list(run)) for _, run in groupby(rest)]
    assert min(lengths) >= 2 * math.log2(coordinate_bound(2, tau))
    delta = sum(12 / epsilon * math.log((k + 1) / beta) for k in (rungs, directions))
    delta += sum(2 * t * t / epsilon * math.log(t / beta) for t in lengths)
    assert found.max_outside == pytest.approx(delta, rel=0.002)


@pytest.mark.parametrize("ratio", [F(1, 1000), F(1, 2), F(9, 10)])
@pytest.mark.parametrize("chance", [F(1, 7), F(1, 10**6)])
def test_laplace_bound_is_the_least(ratio, chance):
    bound = laplace_bound(ratio, chance)
    inside = sum(mass(ratio, z) for z in range(-bound, bound + 1))
    assert inside >= 1 - chance
    assert bound == 0 or inside - 2 * mass(ratio, bound) < 1 - chance


def test_searches_that_never_halt_have_public_answers():
    parameters, widths = Parameters.checked(1), [F(1), F(2), F(3)]
    assert estimate_width([lambda w, k: True], widths, parameters, Script())[0] == 1
    assert estimate_width([lambda w, k: False], widths, parameters, Script())[0] == 3
    directions = cover(2, F(1, 3))
    found = find_direction([], F(1), directions, [(F(0), F(1))], 0, parameters, Script([-(10**6)]))
    assert found[0] == directions[-1]


def test_binary_search_keeps_its_promise_under_the_worst_noise_that_it_allows():
    rng, parameters = random.Random(0), Parameters.checked(8, beta=0.5)
    probe = Script()
    halve(lambda cell, k: True, [(F(0), F(16))], 4, 0, parameters, probe)
    bound = laplace_bound(probe.ratios[0], parameters.beta / 4)
    assert bound > 0
    for _ in range(30):
        start = rng.randint(0, 8)
        fits = offset_fits([start + F(rng.randint(0, 800), 100) for _ in range(40)], F(8))
        for noises in product((-bound, bound), repeat=4):
            cell, outside = halve(fits, [(F(0), F(16))], 4, 0, parameters, Script(noises))
            assert outside == 8 * bound
            assert fits(cell, outside)
