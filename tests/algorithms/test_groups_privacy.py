"""The exact privacy loss of groups, on every small table.

The mechanism under the groups is a noisy count, of people or of those with two rows or more. The
assignment's law, each group's table and each noise's ratio are taken from the production code.
"""

import itertools
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import prod

import numpy as np
import pytest

from dpwidth.algorithms import groups
from dpwidth.algorithms.base import Forecast, Mechanism
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Grid
from dpwidth.points.passes import homes
from dpwidth.points.store import Block, MemoryPoints
from dpwidth.releases import Width
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for

from support.laws import exp_below

DOMAIN = Domain.checked([(0, 1)], False, None, None)
GRID = Grid(DOMAIN.box)
EPSILON = 1
TERMS = {"domain": DOMAIN, "epsilon": 1.0, "gamma": 0.05, "beta": 0.001, "outliers": 0}
TERMS |= {"by_person": True, "seeded": False, "adjacency": "replace"}
#: A person is the groups of their rows.
PERSONS = [(0,), (1,), (0, 0), (1, 1), (0, 1), (1, 0, 0), (0, 1, 1, 1)]


class Recording(Randomness):
    """Makes the given picks. Each noise is 0, and is noted."""

    def __init__(self, picks):
        self.picks, self.sizes, self.ratios = picks, None, []

    def below_each(self, bounds):
        self.sizes = bounds.tolist()
        return np.array(self.picks or [0] * len(bounds), np.int64)

    def laplace(self, ratio):
        self.ratios.append(ratio)
        return 0


def regulars(points, parameters, randomness, terms):
    """The people with two rows or more, with all the noise that its ε allows and no more."""
    rows = Counter(np.concatenate([block.person for block in points.blocks]).tolist())
    noise = randomness.laplace(ratio_for(parameters.epsilon))
    found = sum(count > 1 for count in rows.values()) + noise
    return Width(width=found, max_outside=0, resolution=0.0, method="default", **terms)


def points_of(table):
    """Each row is a block, so that people span blocks."""
    rows = [(who, group) for who, person in enumerate(table) for group in person]
    person, group = np.array(rows, np.int64).reshape(-1, 2).T
    whole = Block(np.zeros((1, len(rows)), np.int32), person, group=group.astype(np.int32))
    cuts = [slice(row, row + 1) for row in range(max(1, len(rows)))]
    blocks = [Block(whole.axes[:, c], whole.person[c], group=whole.group[c]) for c in cuts]
    return MemoryPoints.of(GRID, blocks)


def law(table, names, parameters):
    """The chance of each list of true values, and the ratio of the noise that is added to each."""
    terms = TERMS | {"adjacency": parameters.adjacency}
    run = groups.for_each_group(Mechanism("width", regulars), Grouping("g", names)).run
    points, centres = points_of(table), Counter()
    run(points, parameters, first := Recording(None), terms)
    for picks in itertools.product(*map(range, first.sizes)):
        made = run(points, parameters, source := Recording(list(picks)), terms)
        assert source.ratios == first.ratios
        values = tuple(v for each in made.members for v in (each.count, each.release.width))
        centres[values] += Fraction(1, prod(first.sizes))
    return centres, first.ratios


def worst_ratios(adjacency, names=("a", "b")):
    """For all neighbours of up to two people, the largest factor between an outcome's chances."""
    parameters = Parameters.checked(EPSILON, adjacency=adjacency)
    persons = [person for person in PERSONS if max(person) < len(names)]
    # Beyond the true values, which are 0 to 2, a step changes all chances by one factor.
    outcomes = list(itertools.product(range(3), repeat=2 * len(names)))
    ratios = law((), names, parameters)[1]

    @cache
    def weights(centre):
        return [
            prod(r ** abs(seen - true) for r, seen, true in zip(ratios, each, centre, strict=True))
            for each in outcomes
        ]

    @cache
    def chances(table):
        centres, own = law(table, names, parameters)
        assert own == ratios
        return sum(share * np.array(weights(centre)) for centre, share in centres.items())

    for rest in [(), *((person,) for person in persons)]:
        larger = [tuple(sorted((*rest, person))) for person in persons]
        pairs = [(rest, table) for table in larger]
        if adjacency == "replace":
            pairs += itertools.combinations(larger, 2)
        for one, other in pairs:
            factors = chances(one) / chances(other)
            yield max(factors.max(), 1 / factors.min())


@pytest.mark.parametrize("names", [("a", "b"), ("a",)])
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_the_loss_is_at_most_epsilon_and_all_of_it_is_used(adjacency, names):
    nearly = exp_below(Fraction(99, 100) * EPSILON)
    assert nearly < max(worst_ratios(adjacency, names)) <= exp_below(EPSILON)


def test_each_group_of_a_person_is_as_likely():
    centres, _ = law([(0, 1, 1, 1), (0,)], ("a", "b"), Parameters.checked(EPSILON))
    assert centres == {(2, 0, 0, 0): Fraction(1, 2), (1, 0, 1, 1): Fraction(1, 2)}


@pytest.mark.parametrize(("noisy", "too_few"), [(0, True), (499, True), (500, False)])
def test_the_rows_reach_a_release_through_its_private_steps_alone(monkeypatch, noisy, too_few):
    """With those steps' outcomes fixed, unlike tables give the same requests and release."""
    asked = []

    def count(points, parameters, randomness):
        asked.append(parameters)
        return noisy, 100

    def run(points, parameters, randomness, terms):
        asked.append(parameters)
        return Width(width=1.0, max_outside=0, resolution=0.0, method="default", **terms)

    def forecast(*public):
        asked.append(public)
        return Forecast(people_needed=1000)

    monkeypatch.setattr(groups, "noisy_count", count)
    whole = groups.for_each_group(Mechanism("width", run, forecast), Grouping("g", ("a", "b")))
    seen = set()
    for table in ([], [(0, 1)], [(0,)] * 600):
        made = whole.run(points_of(table), Parameters.checked(EPSILON), Recording(None), TERMS)
        seen.add((made, *asked))
        asked.clear()
    assert len(seen) == 1
    assert [each.too_few for each in made.values()] == [too_few] * 2


def whole_epsilon_for_each_group(patch):
    patch.setattr(
        groups, "group_parameters", lambda whole, _: replace(whole, adjacency="add-remove")
    )


def halved_noise(patch):
    right = groups.group_parameters
    patch.setattr(groups, "group_parameters", lambda *a: right(*a).share(Fraction(2), Fraction(1)))


def people_in_all_their_groups(patch):
    patch.setattr(homes, "_group_if_home", lambda picks, rovers, block: block.group)


def a_count_that_is_not_paid_for(patch):
    right = groups.noisy_count
    patch.setattr(groups, "noisy_count", lambda p, own, r: right(p, own.share(2, 1), r))


@pytest.mark.parametrize(
    ("fault", "adjacency"),
    [
        (whole_epsilon_for_each_group, "replace"),
        (halved_noise, "add-remove"),
        (people_in_all_their_groups, "add-remove"),
        (a_count_that_is_not_paid_for, "add-remove"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, fault, adjacency):
    fault(monkeypatch)
    assert any(ratio > exp_below(EPSILON) for ratio in worst_ratios(adjacency))
