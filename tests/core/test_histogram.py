"""`histogram`: the people in each bin of a family."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.queries import histogram
from dpwidth.terms.ratios import UNITS

from support.losses import LeakError, StandIn, additive, assert_as_debited, of_shift, run
from support.worlds import on_line

PEOPLE = on_line([-3], [0], [3], [0, 1], [0, 3], [-3, 0, 4], most=2)


def ask(table):
    return table.histogram(Fraction(3, 7), menu.HalfSpaces((1,), np.array([-1, 1])))


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_the_loss_is_what_was_debited(world, check):
    check(world, additive(ask, UNITS if world.by_person else 1), of_shift)


def test_each_person_is_spread_over_their_rows():
    found, _ = run(ask, PEOPLE.points(PEOPLE.persons), StandIn())
    assert found == pytest.approx([1 + 1 / 3, 2.5 + 1 / 3, 1.5 + 1 / 3], abs=1 / UNITS)
    assert found.sum() == 6


def test_rows_counted_as_people_are_caught(monkeypatch):
    def by_row(points, bin_of, bins, weights):
        return UNITS * sum(np.bincount(bin_of(block), minlength=bins) for block in points.blocks)

    monkeypatch.setattr(histogram, "units_by_bin", by_row)
    with pytest.raises(LeakError):
        assert_as_debited(PEOPLE, additive(ask, UNITS), of_shift)
