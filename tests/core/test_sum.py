"""`sum`: of a clipped vector for each row."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.terms.ratios import UNITS

from support.losses import StandIn, additive, of_shift, run
from support.worlds import PLANE, World

SPOTS = [(0, 0), (1, -1), (3, 0), (-3, 0), (3, 1), (4, 4), (-4, -4), (4, -4)]
ROWS = World(PLANE, [(spot,) for spot in SPOTS], most=2, by_person=False)
X, Y, ONE = np.array([1 / 3, 0, 0]), np.array([0, 1 / 3, 0]), np.array([0, 0, 1.0])
MOMENTS = np.array([[X, ONE], [Y, ONE], [X, Y]])
# These overflow, to infinity or to no number.
HUGE = np.array([[[1e308, 1e308, 0], ONE], [[1e308, -1e308, 0], ONE]])


@pytest.mark.parametrize(
    ("forms", "norm"),
    [(MOMENTS, Fraction(1, 3)), (MOMENTS[:2], Fraction(2)), (HUGE, Fraction(1))],
    ids=["shrunk", "clipped", "overflowing"],
)
def test_the_loss_is_what_was_debited(forms, norm, check):
    check(ROWS, additive(lambda table: table.sum(Fraction(1, 3), forms, norm), UNITS), of_shift)


@pytest.mark.parametrize(("norm", "expected"), [(3, [4 / 3, 2 / 3, 8 / 9]), (1, [2 / 3, 0, 2 / 9])])
def test_forms_are_clipped_and_long_vectors_shrunk(norm, expected):
    points = ROWS.points([((1, -1),), ((4, 4),)])
    found, _ = run(lambda table: table.sum(Fraction(1), MOMENTS, Fraction(norm)), points, StandIn())
    assert found == pytest.approx(expected, abs=2 / UNITS)


def test_rows_that_are_not_within_add_nothing_and_cost_no_more(check):
    def ask(table):
        return table.sum(Fraction(1, 3), MOMENTS, Fraction(1, 3), menu.Slabs([((0, 1), 0, 1)]))

    check(ROWS, additive(ask, UNITS), of_shift)
    inside, outside = [((3, 1),), ((3, 0),)], [((4, 4),), ((1, -1),)]
    sums = [run(ask, ROWS.points(rows), StandIn())[0] for rows in (inside, inside + outside)]
    assert sums[0].all()
    assert sums[0].tolist() == sums[1].tolist()


def test_a_sum_is_the_same_in_pieces(monkeypatch):
    points = ROWS.points([(spot,) for spot in SPOTS])

    def total():
        return run(lambda table: table.sum(Fraction(1), MOMENTS, Fraction(1)), points, StandIn())[0]

    whole = total()
    monkeypatch.setattr("dpwidth.core.queries.sum._PIECE_ENTRIES", 9)
    assert total().tolist() == whole.tolist()
