"""`at_most`: one of the paper's scores against a level."""

from fractions import Fraction as F

import numpy as np
import pytest

from dpwidth.core import menu

from support.losses import StandIn, at_least, least_level, of_chances, run
from support.worlds import PLANE, World

ROWS = World(PLANE, [((0, 0),), ((4, 0),), ((0, 4),), ((-4, 1),)], most=3, by_person=False)
TAU, LEVEL, ACROSS = F(1, 8), 1, (F(1), F(0))
SCORES = [
    menu.Tilt(TAU, F(1, 8), ACROSS, [(F(-1), F(1))]),
    menu.Offset(TAU, ACROSS, F(1, 4), [(F(0), F(1, 2))]),
]


def ask(score, level):
    return lambda table: table.at_most(F(1, 3), score, level)


@pytest.mark.parametrize("score", SCORES, ids=["tilt", "offset"])
def test_the_loss_is_what_was_debited(score, check):
    def measure(points):
        room = LEVEL - least_level(lambda k: run(ask(score, k), points, StandIn())[0])
        assert run(ask(score, LEVEL), points, StandIn([room]))[0]
        passed, spent = run(ask(score, LEVEL), points, source := StandIn([room + 1]))
        assert not passed
        [draw] = source.draws
        return at_least(draw, np.array([-room, room + 1])), spent

    check(ROWS, measure, of_chances)


def test_a_table_that_is_kept_for_one_score_never_answers_another():
    scores = [
        *SCORES,
        *(score._replace(cell=[(F(7), F(8))]) for score in SCORES),
        *(score._replace(tau=F(1)) for score in SCORES),
        SCORES[0]._replace(w=F(2)),
        SCORES[0]._replace(a=ACROSS[::-1]),
        SCORES[1]._replace(length=F(1)),
        SCORES[1]._replace(x=ACROSS[::-1]),
    ]

    def found(*scores):
        def each(table):
            return [least_level(lambda k, s=s: ask(s, k)(table)) for s in scores]

        return run(each, ROWS.points(ROWS.persons), StandIn())[0]

    together = found(*scores)
    assert together == [found(score)[0] for score in scores]
    assert len(set(together)) > 3
