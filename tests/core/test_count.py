"""`count`: of everyone, and of those outside a shape."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu

from support.losses import LeakError, StandIn, additive, assert_as_debited, of_shift, run
from support.worlds import on_line

PEOPLE = on_line([0], [3], [-3], [0, 1], [0, 3], [-3, 3, 4], most=2)
MIDDLE = menu.Slabs([((1,), -1, 1)])
OUTSIDE = {"everyone": None, "band": MIDDLE, "bins": menu.HalfSpaces((1,), np.array([-1, 1]))}


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
@pytest.mark.parametrize("outside", OUTSIDE)
def test_the_loss_is_what_was_debited(world, outside, check):
    check(world, additive(lambda table: table.count(Fraction(1, 3), OUTSIDE[outside])), of_shift)


@pytest.mark.parametrize(("outside", "people"), [("everyone", 6), ("band", 4), ("bins", 3)])
def test_a_person_is_outside_if_any_of_their_rows_is(outside, people):
    points = PEOPLE.points(PEOPLE.persons)
    found, _ = run(lambda table: table.count(Fraction(1), OUTSIDE[outside]), points, StandIn())
    assert found == people


def test_a_person_counted_in_each_block_is_caught(monkeypatch):
    monkeypatch.setattr("dpwidth.points.passes.shares._distinct", lambda ids: sum(map(len, ids)))
    with pytest.raises(LeakError):
        assert_as_debited(PEOPLE, additive(lambda table: table.count(Fraction(1))), of_shift)
