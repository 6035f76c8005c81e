"""`surplus`: the people in a shape, less a share of everyone."""

from fractions import Fraction

import pytest

from dpwidth.core import menu
from dpwidth.terms.ratios import UNITS

from support.losses import StandIn, additive, of_shift, run
from support.worlds import on_line

PEOPLE = on_line([0], [3], [0, 1], [0, 3], [-3, 0, 4], [3, 3], most=2)
MIDDLE = menu.Slabs([((1,), -1, 1)])


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
@pytest.mark.parametrize("share", [Fraction(0), Fraction(19, 20), Fraction(1)], ids=str)
def test_the_loss_is_what_was_debited(world, share, check):
    measure = additive(lambda table: table.surplus(Fraction(1, 3), MIDDLE, share), UNITS)
    check(world, measure, of_shift)


def test_each_person_is_spread_over_their_rows():
    points, share = PEOPLE.points(PEOPLE.persons), Fraction(1, 3)
    found, _ = run(lambda table: table.surplus(Fraction(1), MIDDLE, share), points, StandIn())
    exact = 2 + Fraction(1, 2) + Fraction(1, 3) - 6 * share
    assert exact - Fraction(7, UNITS) < found <= exact
