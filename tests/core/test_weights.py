"""The views `sizes` and `weighted`: people who count in each group, or for each row."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import account, menu
from dpwidth.core.arguments import QueryError
from dpwidth.core.randomness import Randomness
from dpwidth.points.passes.weights import Sizes
from dpwidth.terms.ratios import UNITS

from support.losses import LeakError, StandIn, additive, assert_as_debited, of_shift, run
from support.queries import FRAME, QUERIES
from support.worlds import PLANE, World

EPSILON = Fraction(1, 7)
SIDES = menu.HalfSpaces((1, 0), np.array([0]))
LEFT, RIGHT = (-3, 0), (3, 0)


def person(*rows):
    return tuple((*place, group) for place, group in rows)


# One row; a row in two groups, on either side; and five rows in three groups.
WORLD = World(
    PLANE,
    [
        person((LEFT, 0)),
        person((LEFT, 0), (LEFT, 1)),
        person((RIGHT, 1), (RIGHT, 2)),
        person((LEFT, 0), (RIGHT, 0), (RIGHT, 0), (LEFT, 1), (RIGHT, 2)),
    ],
    most=2,
    groups=3,
)
ASKS = {
    "histogram": lambda table: table.histogram(EPSILON, SIDES),
    "cells": lambda table: table.partition_cells(EPSILON, [FRAME]).histogram(*np.ones((2, 1), int)),
}
either = pytest.mark.parametrize("counting", ["people", "rows"])


def by_group(ask, counting, cap=2):
    return lambda table: np.array([ask(part) for part in table.weighted(counting, cap).partition()])


@either
@pytest.mark.parametrize("ask", ASKS.values(), ids=ASKS)
def test_a_person_in_all_their_groups_loses_what_was_debited(ask, counting, check):
    check(WORLD, additive(by_group(ask, counting), UNITS, WORLD.groups), of_shift)


@pytest.mark.parametrize(
    ("target", "name", "fault"),
    [
        (account, "of_weights", lambda parent, cap: parent),
        (Sizes, "of", lambda self, person: np.ones(len(person), int)),
    ],
    ids=["the cap is not charged", "nobody is scaled down"],
)
def test_planted_faults_are_caught(target, name, fault, monkeypatch):
    monkeypatch.setattr(target, name, fault)
    measure = additive(by_group(ASKS["histogram"], "rows"), UNITS, WORLD.groups)
    with pytest.raises(LeakError):
        assert_as_debited(WORLD, measure, of_shift)


@pytest.mark.parametrize(
    ("counting", "cap", "expected"),
    [
        ("people", 3, [[2 + 1 / 3, 2 / 3], [2, 1], [0, 2]]),
        ("people", 2, [[2 + 2 / 9, 4 / 9], [1 + 2 / 3, 1], [0, 1 + 2 / 3]]),
        ("rows", 5, [[3, 2], [2, 1], [0, 2]]),
        ("rows", 2, [[2.4, 0.8], [1.4, 1], [0, 1.4]]),
    ],
)
def test_weights_are_scaled_down_over_all_groups_together(counting, cap, expected):
    ask = by_group(ASKS["histogram"], counting, cap)
    found, spent = run(ask, WORLD.points(WORLD.persons), StandIn(), WORLD.groups)
    assert found == pytest.approx(np.array(expected), abs=2 / UNITS)
    assert spent == (cap * EPSILON, cap * EPSILON, 2 * cap * EPSILON)


def test_a_weighted_count_has_the_noise_of_its_epsilon_and_replacing_is_not_free():
    def count(table):
        return table.weighted("rows", 2).count(EPSILON)

    found, spent = run(count, WORLD.points(WORLD.persons), source := StandIn([3 * UNITS]))
    assert (found, spent) == (7 + 3, (2 * EPSILON,) * 3)
    assert source.draws == [(True, pytest.approx(float(EPSILON) / UNITS))]


@pytest.mark.parametrize(("counting", "sizes"), [("people", [1, 2, 1, 0]), ("rows", [1, 2, 0, 1])])
def test_sizes_has_a_row_for_each_person(counting, sizes):
    def ask(table):
        return table.sizes(counting).histogram(EPSILON, menu.HalfSpaces((1,), np.array([1, 2, 3])))

    assert run(ask, WORLD.points(WORLD.persons), StandIn())[0].tolist() == sizes
    assert_as_debited(WORLD, additive(ask), of_shift)


OTHERS = {
    query.name: lambda table, query=query: query.ask(table, EPSILON)
    for query in QUERIES
    if query.name not in ("count", "histogram", "partition_cells")
} | {
    "subsample": lambda table: table.subsample(Fraction(1, 2)),
    "mapped": lambda table: table.mapped(np.eye(2), np.array([[-1.0, 1]] * 2)),
    "sizes": lambda table: table.sizes("rows"),
    "weighted": lambda table: table.weighted("rows", 1),
}


@pytest.mark.parametrize("ask", OTHERS.values(), ids=OTHERS)
def test_parts_that_share_people_answer_nothing_else(ask):
    with pytest.raises(QueryError, match="weighted view"):
        run(by_group(ask, "rows"), WORLD.points(WORLD.persons), Randomness(0), WORLD.groups)
