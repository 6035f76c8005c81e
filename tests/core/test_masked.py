"""`select_within`: a private quantile among shapes that are cut to a mask."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu

from support.losses import StandIn, run
from support.worlds import on_line

MARKS = menu.HalfSpaces((1,), np.array([-2, 0, 2]))
MASK = menu.Slabs([((1,), -3, 3)])
# The mask leaves out -4, which every shape holds, and 4, which none does.
PEOPLE = on_line([-4], [-3], [1], [3], [4], [-3, 4, 1], most=2, crowds=[[1] * 40, [-4, -3, 1] * 14])


def weighed(*shares):
    def measure(points):
        source = StandIn()
        arguments = Fraction(2, 3), MARKS, MASK, shares, np.zeros(4)
        _, spent = run(lambda table: table.select_within(*arguments), points, source)
        return source.log_weights, spent

    return measure


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_the_loss_is_what_was_debited(world, check):
    measure = weighed(Fraction(19, 20), Fraction(39, 40))
    check(world, measure, lambda before, after: np.ptp(before - after))


@pytest.mark.parametrize(
    ("off", "penalties"), [(0, [2, 1, 0, 0]), (1, [2.5, 1.5, 0.5, 0]), (30, [3, 2, 1, 0])]
)
def test_people_off_the_mask_count_as_outside_until_the_second_share_decides(off, penalties):
    """Of six on the mask, the shapes hold one, two, three and all."""
    table = [((x,),) for x in (-3, -1, 1, 3, 3, 3, *[-4] * off)]
    found, _ = weighed(Fraction(1, 2), Fraction(2, 3))(PEOPLE.points(table))
    assert -found == pytest.approx(np.array(penalties) / 3)
