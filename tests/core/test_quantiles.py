"""`quantiles`: one quantile, or both tails, by the exponential mechanism."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.arguments import QueryError

from support.losses import StandIn, run
from support.worlds import on_line

# The last person is on both sides of the split.
PEOPLE = on_line(
    [-4], [-3], [-1], [1], [4], [-4, 3, 4], most=2, crowds=[[-3, -2, -1, 0, 1, 2, 3] * 5, [-3] * 30]
)
MARKS, SPLIT = menu.HalfSpaces((1,), np.arange(-4, 4)), 4


class Noting(StandIn):
    """It notes the weights of every choice."""

    def __init__(self):
        super().__init__()
        self.sides = []

    def choose(self, penalties, scale):
        self.sides.append(-penalties / scale)
        return super().choose(penalties, scale)


def asked(points, share, split=None, prior=(0.0,) * 9):
    def ask(table):
        return table.quantiles(Fraction(2, 3), MARKS, share, np.array(prior), split)

    return *run(ask, points, source := Noting()), source.sides


def under_any_prior(before, after):
    """A prior that all but fixes an answer lets any other lose the whole range, on each side."""
    return sum(np.ptp(one - other) for one, other in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("share", "split", "met"),
    [
        (Fraction(1, 2), None, ("join", "leave", "replace")),
        (Fraction(1, 5), None, ("join", "leave")),
        (Fraction(7, 10), None, ("join", "leave")),
        (Fraction(1, 5), SPLIT, ("join", "leave", "replace")),
    ],
)
@pytest.mark.parametrize("world", [PEOPLE, PEOPLE.by_row()], ids=["by person", "by row"])
def test_the_loss_is_what_was_debited(world, share, split, met, check):
    check(world, lambda points: asked(points, share, split)[:0:-1], under_any_prior, met)


def test_tails_that_overlap_cost_no_more_either(check):
    world = PEOPLE._replace(crowds=([((x,),) for x in [-4] * 9 + [4] * 9 + [-3, 3]],))

    def measure(points):
        return asked(points, Fraction(3, 5), SPLIT)[:0:-1]

    check(world._replace(crowds=world.crowds + PEOPLE.crowds), measure, under_any_prior, ())


@pytest.mark.parametrize(
    ("places", "split", "bins"),
    [
        ([-4, -3, -2, -1, 0, 1, 2, 3, 3, 4], None, [2]),
        ([-4, -3, -2, -1, 0, 1, 2, 3, 3, 4], SPLIT, [2, 7]),
        ([-3] * 9 + [4], SPLIT, [1, SPLIT]),
        ([0] * 10, SPLIT, [SPLIT, SPLIT]),
    ],
    ids=["one", "tails", "a tail past the split", "all tied"],
)
def test_the_likeliest_bin_is_where_the_share_is_reached(places, split, bins):
    points = PEOPLE.points([((x,),) for x in places])
    assert asked(points, Fraction(1, 4), split)[0] == bins


def test_each_bin_has_its_own_prior_on_both_sides():
    *_, sides = asked(PEOPLE.points([]), Fraction(1, 4), SPLIT, np.arange(9.0))
    assert np.concatenate(sides).tolist() == [0, -1, -2, -3, -4, -4, -3, -2, -1, 0]


@pytest.mark.parametrize("keywords", [{"split": -1}, {"split": 9}, {"prior": [0.0] * 8}])
def test_a_split_or_a_prior_that_does_not_fit_is_refused(keywords):
    with pytest.raises(QueryError):
        asked(PEOPLE.points([]), Fraction(1, 4), **keywords)
