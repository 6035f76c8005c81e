"""The exact privacy loss of heat maps and regions, along whole runs.

A run is recorded on one table: every noisy count, and the law of its noise. Those outputs are then
forced on a neighbouring table, which must ask the same questions. The log of the ratio of the two
probabilities is at most the sum of |shift|/scale, and equals it for outputs beyond both truths.
"""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

from dpwidth.algorithms import calibration, certificate, heatmap, narrowing, region, survey
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.window import Window
from dpwidth.points.passes.shares import UNITS
from dpwidth.readers.containers import take_in
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

from support.laws import assert_follows, exp_below

DOMAIN = Domain.checked([(-1, 1), (-1, 1)], False, None, None)
TERMS = {"domain": DOMAIN, "epsilon": 1.0, "gamma": 0.05, "beta": 0.001, "outliers": 0}
TERMS |= {"by_person": True, "seeded": True, "adjacency": "replace"}
adjacencies = pytest.mark.parametrize("adjacency", ["replace", "add-remove"])

_rng = np.random.default_rng(0)
CROWDS = {
    "nobody": np.empty((0, 2)),
    "a town": _rng.normal(0.3, 0.01, (1500, 2)),
    "a strip": _rng.uniform(-0.5, 0.5, (4000, 2)) @ [[0.8, 0.6], [-0.0006, 0.0008]],
}
# In the town, on the strip, far from both, at a corner, and spread unevenly over all of them.
SPOTS = [[0.3, 0.3], [0.08, 0.06], [-0.7, 0.6], [1, 1]]
PERSONS = [*([spot] for spot in SPOTS), [*SPOTS, *SPOTS[:3]]]
WINDOW = Window(np.array([0.2, 0.3]), np.array([[0.6, 0.4], [-0.1, 0.15]]))


class Draw(NamedTuple):
    """True values, and the loss for each unit by which each of them moves."""

    truth: np.ndarray
    rates: list


class Probe(Randomness):
    """Gives one huge geometric draw for each count, so that its fate shows the count's scale."""

    HUGE = 2**36

    def geometrics(self, count, scale):
        self.scale = scale
        return np.repeat([self.HUGE, 0], count // 2)

    def laplaces(self, count, scale):
        self.scale = scale
        return np.zeros(count, int)


class Run:
    """One run's draws of the map. With `like`, each output is the one which that run got."""

    def __init__(self, make, crowd, person, like=None, by_person=True):
        self.draws, self.outputs = [], []
        self._forced = like and iter(like.outputs)
        rows = np.concatenate([crowd, np.reshape(person, (-1, 2))])
        ids = np.minimum(np.arange(len(rows)), len(crowd))
        self.points = take_in(rows, DOMAIN, ids if by_person else None).points
        noised, count = survey.noised, heatmap.count_everyone

        def histogram(units, parts, parameters, randomness):
            probed = noised(units, parts, parameters, probe := Probe())[0] * UNITS - units
            divisors = np.rint(Probe.HUGE / probed).astype(int).tolist()
            self.draws.append(Draw(units, [Fraction(k, probe.scale) for k in divisors]))
            return tuple(map(np.copy, self._output(noised(units, parts, parameters, randomness))))

        def total(points, parameters, randomness):
            truth = count(points, parameters, probe := Probe())
            self.draws.append(Draw((truth.people * UNITS).astype(int), [Fraction(1, probe.scale)]))
            return self._output(count(points, parameters, randomness))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(survey, "noised", histogram)
            patch.setattr(narrowing, "noised", histogram)
            patch.setattr(heatmap, "count_everyone", total)
            self.release = make(self.points, Randomness(1))

    def _output(self, own):
        self.outputs.append(next(self._forced) if self._forced else own)
        return self.outputs[-1]

    def loss_from(self, other):
        total = Fraction(0)
        for mine, theirs in zip(self.draws, other.draws, strict=True):
            assert mine.rates == theirs.rates
            shifts = abs(mine.truth - theirs.truth)
            total += sum(int(shifts[i]) * mine.rates[i] for i in np.flatnonzero(shifts))
        return total


def neighbours(runs, adjacency):
    """`runs[0]` has the crowd alone, and each other run one person more."""
    pairs = itertools.combinations(runs, 2)
    return [(a, b) for a, b in pairs if a is runs[0] or adjacency == "replace"]


def runs_of(make, crowd, by_person):
    """On the crowd alone, and with each of the persons. Without ids a person has one row."""
    first = Run(make, CROWDS[crowd], [], None, by_person)
    persons = [person for person in PERSONS if by_person or len(person) == 1]
    return [first, *(Run(make, CROWDS[crowd], person, first, by_person) for person in persons)]


def map_losses(crowd, adjacency, window=None, by_person=True):
    parameters = Parameters.checked(1, adjacency=adjacency)

    def make(points, randomness):
        return heatmap.private_heatmap(points, parameters, randomness, TERMS, window)

    first, *_ = runs = runs_of(make, crowd, by_person)
    # Nothing but the noisy counts reaches the release.
    assert all(run.release == first.release for run in runs)
    return [a.loss_from(b) for a, b in neighbours(runs, adjacency)], first.release


@adjacencies
@pytest.mark.parametrize(
    ("crowd", "window"), [*((crowd, None) for crowd in CROWDS), ("a town", WINDOW)]
)
@pytest.mark.parametrize("by_person", [False, True])
def test_a_heat_map_loses_epsilon_and_no_more(crowd, window, adjacency, by_person):
    losses, release = map_losses(crowd, adjacency, window, by_person)
    assert 0.95 < max(losses) <= 1
    assert (release.window is not None) == (crowd == "a strip" or window is not None)


@adjacencies
@pytest.mark.parametrize("module", [survey, heatmap], ids=["cells", "count"])
def test_halved_noise_in_a_heat_map_is_caught(monkeypatch, module, adjacency):
    halve(monkeypatch, module)
    assert max(map_losses("a town", adjacency)[0]) > 1


def halve(monkeypatch, module):
    scale_for = module.scale_for
    monkeypatch.setattr(module, "scale_for", lambda loss, shift: scale_for(2 * loss, shift))


def test_a_place_cannot_spend_more_than_it_has():
    points = take_in(CROWDS["a town"], DOMAIN, None).points
    census = heatmap.cells.Census(points, [heatmap.WHOLE])
    looking = survey.Survey(census, 1, 10, Parameters.checked(1), Randomness(1))
    looking.look(np.array([1]), np.array([6]))
    with pytest.raises(AssertionError, match="more of epsilon"):
        looking.look(np.zeros(4, int), np.array([0, 0, 5, 0]))


@pytest.mark.parametrize("parts", [1, 3])
def test_a_count_of_several_parts_has_discrete_laplace_noise(parts):
    """Each case raises a false alarm for one seed in a million."""
    parameters = Parameters.checked(10 * UNITS, adjacency="add-remove")
    assert survey.noise_scale(parameters) == 10
    zeros = np.zeros(20_000, int)
    noisy, _ = survey.noised(zeros, zeros + parts, parameters, Randomness(1))
    ratio = np.exp(-parts / 10)
    law = {z: ratio ** abs(z) * (1 - ratio) / (1 + ratio) for z in range(-300, 301)}
    assert_follows((noisy * UNITS).astype(int).tolist(), law)


class Spy(Randomness):
    """Notes the laws of a region's last steps. It picks one level, and adds no noise."""

    def __init__(self):
        super().__init__(1)
        self.scales = []

    def choose(self, penalties, scale):
        self.penalties, self.scale = penalties, scale
        return 400

    def laplace(self, ratio):
        self.ratio = ratio
        return 0

    def laplaces(self, count, scale):
        self.scales.append(scale)
        return super().laplaces(count, scale)


def region_loss(adjacency, by_person=True):
    """The most that a region can lose: its map's exact loss, and then each later step's most."""
    parameters = Parameters.checked(1, coverage=0.95, adjacency=adjacency)
    spies = []

    def make(points, _):
        spies.append(Spy())
        return region.private_region(points, parameters, spies[-1], TERMS)

    first, *_ = runs = runs_of(make, "a town", by_person)
    assert all(run.release.geometry == first.release.geometry for run in runs)
    spy, pairs = spies[0], neighbours(runs, adjacency)
    level = {run: each.penalties for run, each in zip(runs, spies, strict=True)}
    assert 0.9 * UNITS < max(abs(level[a] - level[b]).max() for a, b in pairs) <= UNITS
    assert max(abs(a.release.max_outside - b.release.max_outside) for a, b in pairs) == 1
    spent = max(a.loss_from(b) for a, b in pairs)
    spent += Fraction(2 * UNITS, spy.scale) + (Fraction(UNITS, spy.scales[-1]) if by_person else 0)
    return spent, 1 / spy.ratio


def within_epsilon(spent, odds):
    return spent <= 1 and odds <= exp_below(1 - spent)


@adjacencies
@pytest.mark.parametrize("by_person", [False, True])
def test_a_region_loses_epsilon_and_no_more(adjacency, by_person):
    spent, odds = region_loss(adjacency, by_person)
    assert within_epsilon(spent, odds)
    assert not within_epsilon(spent + Fraction(1, 50), odds)


@adjacencies
@pytest.mark.parametrize("module", [survey, calibration, certificate], ids=lambda m: m.__name__)
def test_halved_noise_in_a_region_is_caught(monkeypatch, module, adjacency):
    halve(monkeypatch, module)
    assert not within_epsilon(*region_loss(adjacency))
