"""The exact privacy loss of an outline's rounds and sizing, and what all its steps spend together.

Each step is run on every small data set with a source that notes the law it is asked for. Laws are
summed, not sampled, so there is no false alarm.
"""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import log_softmax

import dpwidth
from dpwidth.algorithms import calibration, describe, outline, reshaping, rounds
from dpwidth.algorithms.peeling import Sweeps
from dpwidth.algorithms.sampling import Sampling
from dpwidth.geometry import candidates
from dpwidth.geometry.candidates import Candidates
from dpwidth.geometry.convex import Convex, fan
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.window import Window
from dpwidth.points.passes import polygons
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of, scale_for

from support.spying import patch_by_name

GRID, RADIUS = Grid(((-1.0, 1.0),) * 2), 2**24
FRAME = Window(np.zeros(2), RADIUS * np.eye(2))
EAST, WEST, MIDDLE, FAR = (RADIUS, 0), (-RADIUS, 0), (0, 0), (5 * RADIUS, 5 * RADIUS)
ROWS = [(EAST,), (WEST,), (MIDDLE,), (FAR,)]
PEOPLE = [*ROWS, (FAR, FAR, FAR, MIDDLE), (EAST, MIDDLE, MIDDLE)]
# A small and a large square around each of two places.
LISTED = Candidates(
    FRAME,
    np.array([[1.0, 0], [-1, 0]]),
    np.array([fan(4)] * 2),
    np.array([0.5, 1.5]),
    np.array([[0.0, 6], [12, 9]]),
)
BOTH = pytest.mark.parametrize("adjacency", ["replace", "add-remove"])


class Noting:
    """Stands in for Randomness, and notes the law of the choice that it is asked for."""

    def choose(self, penalties, scale):
        self.law = log_softmax(-penalties / scale)
        return 0


def stored(people, by_person):
    """The rows in two blocks, so that a person with several rows is in both."""
    rows = np.array([(*row, n) for n, own in enumerate(people) for row in own]).reshape(-1, 3)
    blocks = [
        Block(np.ascontiguousarray(part[:, :2].T, np.int32), part[:, 2] if by_person else None)
        for part in (rows[::2].astype(np.int64), rows[1::2].astype(np.int64))
    ]
    return MemoryPoints.of(GRID, blocks)


def worst_loss(step, kinds, neighbours):
    """The largest change in a log-probability, over crowds of two kinds of people."""

    def law(people):
        source = Noting()
        step(stored(people, kinds is PEOPLE), source)
        return source.law

    worst = 0
    for pair, sizes in itertools.product(
        itertools.combinations(kinds, 2), [(0, 0), (1, 1), (9, 2)]
    ):
        crowd = [pair[0]] * sizes[0] + [pair[1]] * sizes[1]
        joined = [law([*crowd, person]) for person in kinds]
        others = [law(crowd), *(joined if neighbours == "replace" else [])]
        worst = max(worst, *(abs(a - b).max() for a in joined for b in others))
    return worst


def halve_noise(monkeypatch):
    monkeypatch.setattr(calibration, "scale_for", lambda loss, shift: scale_for(2 * loss, shift))


def round_loss(aim, adjacency, neighbours=None):
    parameters = Parameters.checked(1, adjacency=adjacency)

    def step(points, source):
        rounds.choose_polygon(points, LISTED, aim, parameters, source)

    return worst_loss(step, ROWS, neighbours or adjacency)


@BOTH
@pytest.mark.parametrize("aim", [Fraction(1, 2), Fraction(19, 20), Fraction(1)])
def test_a_round_spends_at_most_epsilon_and_more_with_half_the_noise(aim, adjacency, monkeypatch):
    assert 0.5 < round_loss(aim, adjacency) <= 1 + 1e-12
    halve_noise(monkeypatch)
    assert round_loss(aim, adjacency) > 1.01


def test_a_round_that_protects_replacing_spends_half_on_adding_or_removing():
    assert 0.49 < round_loss(Fraction(19, 20), "replace", "add-remove") <= 0.5 + 1e-12


def sizing_loss(coverage, adjacency, spare=3):
    parameters = Parameters.checked(1, coverage=coverage, adjacency=adjacency)

    def step(points, source):
        reshaping.sized(points, Convex(FRAME, fan(4)), spare, parameters, source)

    return worst_loss(step, PEOPLE, adjacency)


@BOTH
@pytest.mark.parametrize("coverage", [None, 0.9])
def test_sizing_spends_at_most_epsilon(coverage, adjacency):
    assert 0.3 < sizing_loss(coverage, adjacency) <= 1 + 1e-12


def test_halved_noise_in_sizing_is_caught(monkeypatch):
    halve_noise(monkeypatch)
    assert sizing_loss(None, "replace", spare=5) > 1.01


@BOTH
def test_counting_every_far_row_of_a_person_is_caught(adjacency, monkeypatch):
    monkeypatch.setattr(polygons, "_farthest", lambda person, rungs: (person, rungs))
    assert sizing_loss(None, adjacency) > 1.01


def watch(monkeypatch):
    """A list that gets each step's name and ε, and for a sample its chance."""
    spent = []

    def watched(module, name):
        step = getattr(module, name)

        def run(**terms):
            spent.append((name, terms["parameters"].epsilon))
            return step(**terms)

        patch_by_name(monkeypatch, module, name, run)

    def draw(self, points, randomness, original=Sampling.draw):
        spent.append(("chance", self.chance))
        return original(self, points, randomness)

    def stops(self, *terms, original=Sweeps.stops):
        spent.append(("sweeps", -log_of(self.ratio)))
        return original(self, *terms)

    for name in ("noisy_count", "certify_outside", "certify_share"):
        watched(outline, name)
    watched(rounds, "choose_ample")
    watched(reshaping, "calibrate")
    monkeypatch.setattr(Sampling, "draw", draw)
    monkeypatch.setattr(Sweeps, "stops", stops)
    monkeypatch.setattr(outline, "SAMPLE", 600)
    monkeypatch.setattr(outline, "_SWEPT", 100)
    monkeypatch.setattr(candidates, "_REFINED", 300)
    return spent


@BOTH
@pytest.mark.parametrize(
    ("people", "visits", "coverage", "steps"),
    [
        (400, 1, 0.9, set()),
        (400, 2, 0.9, {"certify_share"}),
        (400, 2, None, {"calibrate"}),
        (30_000, 2, 0.997, {"sweeps", "calibrate", "certify_share"}),
    ],
)
def test_an_outline_spends_its_epsilon(people, visits, coverage, steps, adjacency, monkeypatch):
    spent, epsilon = watch(monkeypatch), 0.9
    points = np.random.default_rng(0).normal(size=(people * visits, 2))
    person = np.arange(len(points)) // visits if visits > 1 else None
    keywords = {"coverage": coverage, "adjacency": adjacency, "person": person, "seed": 1}
    dpwidth.outline(points, [(-90, 90)] * 2, epsilon, **keywords)
    always = {"noisy_count", "chance", "choose_ample", "certify_outside"}
    assert {name for name, _ in spent} == always | steps

    def total(*names):
        return sum(amount for name, amount in spent if name in names)

    def cost(changes):
        """Of a neighbour in which so many people leave or join. If two do, the count stays."""
        sampled = total("choose_ample") * changes / (2 if adjacency == "replace" else 1)
        return (
            math.log1p(total("chance") * math.expm1(sampled))
            + changes * total("sweeps")
            + total("calibrate", "certify_outside", "certify_share")
            + total("noisy_count") * (changes == 1)
        )

    assert cost(1) <= epsilon + 1e-12
    assert epsilon - 0.001 < cost(2 if adjacency == "replace" else 1) <= epsilon + 1e-12


@pytest.mark.parametrize("by_person", [False, True])
@pytest.mark.parametrize("coverage", [None, 0.5, 0.999])
@pytest.mark.parametrize("epsilon", [0.001, 1, 1e300])
def test_the_rounds_and_sweeps_always_leave_room_for_the_free_count(epsilon, coverage, by_person):
    parameters = Parameters.checked(epsilon, coverage=coverage)
    for people in np.geomspace(3, 10**12, 60).astype(int).tolist():
        shares = outline.Steps.of(people, by_person, parameters).shares
        assert sum(shares.values()) == 1
        assert min(shares.values()) > 0
        assert (shares["rounds"] + shares.get("sweeps", 0)) / 2 >= outline.COUNT_SHARES["replace"][
            0
        ]


@pytest.mark.parametrize("size", [1, 2])
def test_the_parts_of_a_description_spend_epsilon_and_beta_once(size, monkeypatch):
    spent = []

    def watched(owner, name):
        step = getattr(owner, name)

        def run(**terms):
            spent.append(terms["parameters"])
            return step(**terms)

        patch_by_name(monkeypatch, owner, name, run)

    for name in ("private_box", "private_diameter", "noisy_count", "outline_of", "region_of"):
        watched(describe, name)
    watched(describe.mapping, "private_heatmap")
    dpwidth.describe(np.zeros((9, size)), [(-1, 1)] * size, 7.3, gamma=1, seed=0)
    assert sum(each.epsilon for each in spent) == Fraction(73, 10)
    assert sum(each.beta for each in spent) == Fraction(1, 1000)
