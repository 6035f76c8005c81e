"""The exact laws of the sweeps and the count, listed by running the production code on every
outcome of its draws, and compared in fractions between all neighbours."""

import itertools
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.algorithms.count import noisy_count
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.geometry.grid import Grid
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.terms.parameters import Parameters

EPSILON = Fraction(1)
# Just under e, so that passing here proves the claim.
LIMIT = sum(EPSILON**k / math.factorial(k) for k in range(20))

HALF = 8
GRID = Grid(((-1.0, 1.0),) * 2, steps=2 * HALF, reach=1)
EAST, NORTH, CORNER, NEAR = (HALF, 0), (0, HALF), (HALF, HALF), (HALF // 4, HALF // 4)
# A person is their rows. The last two are beyond both lines, with one row and with several.
PEOPLE = [(EAST,), (NORTH,), (NEAR,), (CORNER,), (EAST, EAST, NORTH, (0, 0))]


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setattr("dpwidth.native.THREADS", 1)


class Path:
    """Stands in for Randomness: it follows one list of choices, and notes the forks it passes."""

    def __init__(self, choices, forks, most):
        self.choices, self.forks, self.most = list(choices), forks, most
        self.at, self.chance = 0, Fraction(1)

    def choose(self, chances):
        if self.at == len(self.choices):
            self.forks += [[*self.choices, other] for other in range(1, len(chances))]
            self.choices.append(0)
        choice = self.choices[self.at]
        self.at, self.chance = self.at + 1, self.chance * chances[choice]
        return choice

    def below_each(self, bounds):
        return np.array([self.choose([Fraction(1, b)] * b) for b in bounds.tolist()], np.int64)

    def geometric(self, ratio):
        return Geometric(self, ratio)

    def laplace(self, ratio):
        self.ratio = ratio
        return 0


class Geometric:
    """A draw that forks in two when compared, and into its values up to `most` when added to."""

    def __init__(self, path, ratio):
        self.path, self.ratio = path, ratio

    def __ge__(self, gap):
        return gap <= 0 or bool(self.path.choose([1 - self.ratio**gap, self.ratio**gap]))

    def __radd__(self, other):
        values = range(self.path.most + 1)
        return other + self.path.choose([(1 - self.ratio) * self.ratio**g for g in values])


def law(run, most=0):
    chances, forks = Counter(), [[]]
    while forks:
        path = Path(forks.pop(), forks, most)
        outcome = run(path)
        chances[outcome] += path.chance
    return chances


def points_of(people, by_person=True):
    """The rows in two blocks, so that a person with several rows is in both."""
    rows = np.array([(*row, n) for n, rows in enumerate(people) for row in rows], np.int64)
    parts = rows.reshape(-1, 3)[::2], rows.reshape(-1, 3)[1::2]
    blocks = [Block(p[:, :2].T.astype(np.int32), p[:, 2] if by_person else None) for p in parts]
    return MemoryPoints.of(GRID, blocks)


def neighbours(people, size, changes=2):
    """Every ordered pair of data sets of up to `size` people that differ in one person."""
    for rest in range(size):
        for shared in itertools.combinations_with_replacement(people, rest):
            options = [shared, *(tuple(sorted([*shared, person])) for person in people)]
            pairs = itertools.permutations(options, 2)
            yield from (pair for pair in pairs if changes == 2 or shared in pair)


def sweeps_loss(sweeps, directions, people, size, by_person=True, changes=2):
    """The largest Pr[offsets, all threshold noises <= 1] over Pr'[offsets, all of them <= 2].

    The proof raises one threshold's noise by at most 1, so it bounds this ratio for every cut-off.
    """
    paths = [(x, HALF * sum(x) * np.array([2, 1, 0]) // 2) for x in directions]

    @cache
    def offsets(data, most):
        points = points_of(data, by_person)
        return law(lambda path: tuple(sweeps.stops(points, paths, path)), most)

    return max(
        chance / offsets(other, 2)[outcome]
        for one, other in neighbours(sorted(people), size, changes)
        for outcome, chance in offsets(one, 1).items()
    )


def small(epsilon, halvings=0, changes=2):
    return replace(Sweeps.of(epsilon, 1, changes), margin=2, halvings=halvings)


def test_two_sweeps_cost_one_epsilon():
    assert 1 < sweeps_loss(small(EPSILON), [(1, 0), (0, 1)], PEOPLE, 2) <= LIMIT


def test_adding_or_removing_needs_half_the_noise_and_no_less():
    """So it costs ε/2 where the noise is for replacing, which is what makes the count free."""
    terms = [(1, 0), (0, 1)], PEOPLE, 2
    assert 1 < sweeps_loss(small(EPSILON, changes=1), *terms, changes=1) <= LIMIT
    assert small(2 * EPSILON).ratio == small(EPSILON, changes=1).ratio
    assert sweeps_loss(small(2 * EPSILON, changes=1), [(1, 0)], PEOPLE[:2], 1, changes=1) > LIMIT


def test_sub_steps_cost_nothing_more():
    assert sweeps_loss(small(EPSILON, halvings=1), [(1, 0)], PEOPLE, 2) <= LIMIT


def test_rows_without_ids_are_people():
    assert sweeps_loss(small(EPSILON), [(1, 0), (0, 1)], PEOPLE[:2], 2, by_person=False) <= LIMIT


def test_a_person_beyond_every_line_is_paid_for_once():
    assert sweeps_loss(small(EPSILON), [(1, 0), (0, 1), (1, 1)], [(CORNER,)], 1) <= LIMIT


def test_halved_sweep_noise_is_caught():
    assert sweeps_loss(small(2 * EPSILON), [(1, 0), (0, 1)], PEOPLE[:2], 1) > LIMIT


def test_keeping_the_people_counted_is_caught(monkeypatch):
    stop = Sweeps._stop
    monkeypatch.setattr(Sweeps, "_stop", lambda *given: (stop(*given)[0], np.empty(0, np.int64)))
    assert sweeps_loss(small(EPSILON), [(1, 0), (0, 1), (1, 1)], [(CORNER,)], 1) > LIMIT


def laplace_loss(release, people):
    """The largest ratio of the chances of one outcome, for `release` of a tuple of noisy counts.

    Beyond the range of the true counts every chance falls alike, so that range holds the largest.
    """

    @cache
    def chances(data):
        points = points_of(data)
        truths = law(lambda path: (release(points, path), path.ratio))
        assert sum(truths.values()) == 1
        size = len(next(iter(truths))[0])
        return [
            sum(
                chance * ratio ** sum(abs(a - b) for a, b in zip(truth, outcome, strict=True))
                for (truth, ratio), chance in truths.items()
            )
            for outcome in itertools.product(range(3), repeat=size)
        ]

    return max(
        a / b
        for one, other in neighbours(sorted(people), 2)
        for a, b in zip(chances(one), chances(other), strict=True)
    )


@pytest.mark.parametrize(("spent", "private"), [(EPSILON, True), (2 * EPSILON, False)])
def test_the_count_is_private_unless_its_noise_is_halved(spent, private):
    def release(points, path):
        return (noisy_count(points, Parameters.checked(spent), path).people,)

    assert (laplace_loss(release, PEOPLE) <= LIMIT) == private
