"""A histogram in the cells of a tree of cuts."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.arguments import QueryError
from dpwidth.terms.ratios import UNITS

from support.losses import StandIn, additive, of_shift, run
from support.worlds import on_line

PEOPLE = on_line([-3], [0], [3], [0, 1], [0, 3], [-3, 0, 4], most=2)
CUTS = np.array([[1.0, -0.5], [1, 1], [-1, 2]])


def ask(table):
    return table.histogram(Fraction(3, 7), menu.Tree(CUTS))


@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["id", "row"])
def test_the_loss_is_what_was_debited(world, check):
    check(world, additive(ask, UNITS if world.by_person else 1), of_shift)


def test_a_tree_that_is_not_complete_is_refused():
    """The kernel would read beyond it."""
    with pytest.raises(QueryError, match="complete"):
        run(
            lambda table: table.histogram(Fraction(1), menu.Tree(CUTS[:2])),
            PEOPLE.points(PEOPLE.persons),
            StandIn(),
        )
