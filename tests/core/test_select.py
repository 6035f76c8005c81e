"""`select`: the exponential mechanism, with each of its scores."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.queries import select
from dpwidth.geometry.convex import fan

from support.losses import LeakError, StandIn, assert_as_debited, run
from support.worlds import PLANE, World, on_line

PEOPLE = on_line(
    [-3], [-1], [1], [4], [-3, 1], [-1, 4, 4], most=3, crowds=[[1] * 40, [-3, -1, 1] * 14]
)
ROWS = World(PLANE, [((x, y),) for x, y in [(-2, 0), (2, 0), (0, 0), (4, 4)]], 3, by_person=False)
MARKS = menu.HalfSpaces((1,), np.array([-4, -2, 0, 2]))
# A small and a large square around each of two places.
SQUARES = np.eye(3, 2), np.array([[2.0, 0], [-2, 0]]), np.array([fan(4)] * 2), np.array([1.0, 3])
MOST, HALF = Fraction(19, 20), Fraction(1, 2)

#: A world, a score, and its number of candidates.
SCORES = {
    "quantile": (PEOPLE, menu.Quantile(MARKS, MOST, Fraction(1)), 5),
    "quantile by row": (PEOPLE.by_row(), menu.Quantile(MARKS, 1 - MOST), 5),
    "whole people": (PEOPLE, menu.Quantile(MARKS, Fraction(1), Fraction(1), whole=True), 5),
    "length": (PEOPLE, menu.Length(MARKS, np.array([0, 2, 4, 6, 9]), MOST), 5),
    "place": (PEOPLE, menu.Place(MARKS, 2), 3),
    "shortfall": (ROWS, menu.Shortfall(*SQUARES, HALF), 4),
    "shortfall of all": (ROWS, menu.Shortfall(*SQUARES, Fraction(1)), 4),
}


def weighed(score, prior):
    def measure(points):
        source = StandIn()
        chosen, spent = run(
            lambda table: table.select(Fraction(2, 3), score, prior), points, source
        )
        assert chosen == source.log_weights.argmax()
        return source.log_weights, spent

    return measure


def under_any_prior(before, after):
    """A prior that all but fixes the answer lets any other candidate lose the whole range."""
    return np.ptp(before - after)


@pytest.mark.parametrize("name", SCORES)
def test_the_loss_is_what_was_debited(name, check):
    world, score, candidates = SCORES[name]
    check(world, weighed(score, np.zeros(candidates)), under_any_prior)


@pytest.mark.parametrize("name", SCORES)
def test_the_prior_weighs_alike_on_every_table(name):
    world, score, candidates = SCORES[name]
    prior = np.array([3.0, -2, 1e300, 0, 0.5][:candidates])
    for table in ((), world.persons):
        points = world.points(table)
        flat, own = (weighed(score, each)(points)[0] for each in (0 * prior, prior))
        assert np.delete(flat - own, 2) == pytest.approx(np.delete(prior + 2, 2), abs=1e-4)
        assert own[2] < -1e12


@pytest.mark.parametrize(
    ("score", "penalties"),
    [
        (menu.Quantile(MARKS, HALF), [1, 0.5, 0, 0, 0.5]),
        (menu.Quantile(MARKS, HALF, Fraction(1)), [0.5, 0, 0, 0.5, 1]),
        (menu.Length(MARKS, np.array([1, 2, 4, 6, 9]), HALF), [1, 0.5, 0, 0, 0.5]),
        (menu.Place(MARKS, 5), [2, 2, 3]),
    ],
    ids=lambda each: type(each).__name__,
)
def test_each_person_of_penalty_costs_what_is_documented(score, penalties):
    """There is one person between each two marks, and one above them all."""
    found, _ = weighed(score, np.zeros(len(penalties)))(PEOPLE.points(PEOPLE.persons[:4]))
    assert -found == pytest.approx(np.array(penalties) * 2 / 3)


def test_every_far_row_of_a_person_counted_is_caught(monkeypatch):
    monkeypatch.setattr("dpwidth.points.passes.shares.run_starts", lambda ids: ids == ids)
    world, score, candidates = SCORES["whole people"]
    with pytest.raises(LeakError):
        assert_as_debited(world, weighed(score, np.zeros(candidates)), under_any_prior)


@pytest.mark.parametrize("name", ["place", "shortfall"])
def test_shapes_that_are_not_nested_but_priced_so_are_caught(name, monkeypatch):
    world, score, candidates = SCORES[name]
    monkeypatch.setitem(select._PENALTIES, type(score), (*select._PENALTIES[type(score)][:2], 1))
    with pytest.raises(LeakError, match="replace"):
        assert_as_debited(world, weighed(score, np.zeros(candidates)), under_any_prior)
