"""The paper's searches keep their promises under all the noise that they allow for."""

import math
import random
from fractions import Fraction as F
from itertools import groupby, product

import pytest

from dpwidth.algorithms.paper.pipeline import find_slab
from dpwidth.algorithms.paper.searches import find_direction, halve, halving_bound
from dpwidth.algorithms.svt import estimate_width
from dpwidth.core import menu
from dpwidth.geometry.cover import coordinate_bound, cover, guesses
from dpwidth.search.paper.questions import offset_fits
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import laplace_bound

from support import twins
from support.losses import StandIn, run
from support.worlds import PLANE

ONE_ROW = twins.on_grid(PLANE, [(0, 0)])


def test_the_four_searches_promise_the_papers_delta():
    tau, source = F(1, 2**16), StandIn()
    parameters = Parameters.checked(1, 0.25, 0.05, tau=tau)
    found, _ = run(lambda table: find_slab(table, parameters), ONE_ROW, source)
    rungs, directions = len(guesses(2, tau, F(1, 12))), len(cover(2, F(1, 12)))

    epsilon, beta = 1 / 4, 0.05 / 4
    sparse, *lengths = (len(list(alike)) for _, alike in groupby(source.draws))
    assert sparse == rungs + directions + 2
    assert min(lengths) >= 2 * math.log2(coordinate_bound(2, tau))
    delta = sum(12 / epsilon * math.log((k + 1) / beta) for k in (rungs, directions))
    delta += sum(2 * t * t / epsilon * math.log(t / beta) for t in lengths)
    assert found.max_outside == pytest.approx(delta, rel=0.002)


@pytest.mark.parametrize("ratio", [F(1, 1000), F(1, 2), F(9, 10)])
@pytest.mark.parametrize("chance", [F(1, 7), F(1, 10**6)])
def test_laplace_bound_is_the_least(ratio, chance):
    bound = laplace_bound(ratio, chance)
    masses = [(1 - ratio) / (1 + ratio) * ratio ** abs(z) for z in range(-bound, bound + 1)]
    assert sum(masses) >= 1 - chance
    assert bound == 0 or sum(masses[1:-1]) < 1 - chance


@pytest.mark.parametrize(("threshold", "width", "tilt"), [(10**6, 1, 0), (-(10**6), 3, -1)])
def test_searches_that_always_or_never_pass_give_an_end_of_their_list(threshold, width, tilt):
    def answer(search, *given):
        return run(
            lambda t: search(t, *given, Parameters.checked(1)), ONE_ROW, StandIn([threshold])
        )

    (found, _), _ = answer(estimate_width, menu.Thinnest(), [F(1), F(2), F(3)])
    assert found == width
    tilts = [menu.Tilt(F(1, 8), F(1), a, [(F(0), F(1))]) for a in cover(2, F(1, 3))]
    (found, _), _ = answer(find_direction, tilts, 0)
    assert found == tilts[tilt]


def test_binary_search_keeps_its_promise_under_the_worst_noise_that_it_allows():
    rng, parameters = random.Random(0), Parameters.checked(8, beta=0.5)
    bound, grid = halving_bound(4, parameters), twins.small_grid(1, 1600, 1)
    score = menu.Offset(F(1, 1600), (F(16),), F(8), [(F(0), F(16))])
    assert bound > 0
    for _ in range(10):
        start = rng.randint(0, 8)
        places = [100 * start + rng.randint(0, 800) for _ in range(40)]
        points = twins.on_grid(grid, [place - 800 for place in places])
        fits = offset_fits([F(place, 100) for place in places], F(8))
        for noise in product((-bound, bound), repeat=4):
            (cell, most), _ = run(
                lambda t: halve(t, score, 4, 0, parameters), points, StandIn(noise)
            )
            assert most == 8 * bound
            assert fits(cell, most)
