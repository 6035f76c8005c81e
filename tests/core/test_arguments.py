"""Arguments on which a query's proof would fail are refused, whatever the rows are."""

import numbers
from fractions import Fraction as F

import numpy as np
import pytest

from dpwidth.core import menu
from dpwidth.core.arguments import QueryError, plain

from support.losses import StandIn, run
from support.queries import FRAME, GROUPED, MARKS, QUERIES, SQUARES, TILT, WIDTHS

ONE, HALF, TWO = F(1), F(1, 2), np.zeros(2)
BAND, THINNEST, LINES = ((1, 0), -1, 1), menu.Thinnest(), np.array([4, 0, -4])
BOX, RISING = np.array([[-1.0, 1]] * 2), np.array([0.0, 1])


class OwnFraction(F):
    """A subclass could run an algorithm's code beside the rows."""


class OwnInteger(int):
    pass


@numbers.Rational.register
class Smuggler:
    """A plain fraction that is made from this keeps its parts as they are."""

    numerator, denominator = OwnInteger(1), 2


class OwnMarks(menu.HalfSpaces):
    pass


def assert_refused(ask, world=GROUPED):
    for table in ((), world.persons):
        source = StandIn()
        with pytest.raises(QueryError, match="nothing was released"):
            run(ask, world.points(table), source)
        assert source.draws == source.choices == []


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: query.name)
def test_epsilon_must_be_a_positive_fraction(query):
    for epsilon in (F(0), F(-1), F(1, 2**40), 0.5, 1):
        assert_refused(lambda table, epsilon=epsilon: query.ask(table, epsilon), GROUPED.by_row())


@pytest.mark.parametrize("query", [q for q in QUERIES if q.needs_one_row], ids=lambda q: q.name)
def test_a_query_of_rows_refuses_people(query):
    assert_refused(lambda table: query.ask(table, ONE))


FAMILIES = {
    "a function": lambda block: block,
    "a subclass": OwnMarks(*MARKS),
    "a score": menu.Quantile(MARKS, HALF),
    "a long direction": MARKS._replace(direction=(2, 0)),
    "a direction of one column": MARKS._replace(direction=(1,)),
    "falling offsets": MARKS._replace(offsets=LINES),
    "no offsets": MARKS._replace(offsets=LINES[:0]),
    "offsets in floats": MARKS._replace(offsets=RISING),
    "offsets that overflow": MARKS._replace(offsets=np.array([0, 2**62])),
    "objects": MARKS._replace(offsets=np.array([0, 1], object)),
    "a masked array": MARKS._replace(offsets=np.ma.array([0, 1])),
    "a far band": menu.Slabs([((1, 0), -1, 2**63)]),
    "falling margins": menu.Slabs([BAND], LINES[None]),
    "too few margins": menu.Slabs([BAND, BAND], LINES[None, ::-1]),
    "falling factors": menu.Polygons(FRAME, np.eye(2), RISING[::-1]),
    "no number": menu.Polygons(FRAME * np.nan, np.eye(2), RISING),
    "a small frame": menu.Rectangles(FRAME[:2], 2, 2),
    "no cells": menu.Rectangles(FRAME, 0, 2),
    "too many cells": menu.Rectangles(FRAME, 2**20, 2**20),
    "too few heights": menu.LevelSets([(FRAME, RISING, RISING, np.ones((2, 1)))], RISING),
    "one line": menu.LevelSets([(FRAME, RISING[:1], RISING, np.ones((1, 2)))], RISING),
    "no areas": menu.Areas([]),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_wrong_family_is_refused_by_every_query_that_takes_one(name):
    family = FAMILIES[name]
    assert_refused(lambda table: table.count(ONE, family))
    assert_refused(lambda table: table.surplus(ONE, family, HALF))
    assert_refused(lambda table: table.histogram(ONE, family))
    assert_refused(lambda table: table.select(ONE, menu.Quantile(family, HALF), TWO[:1]))


def look(levels, parts):
    return lambda t: t.partition_cells(ONE, [FRAME]).histogram(np.array(levels), np.array(parts))


def select(score, prior=TWO):
    return lambda table: table.select(ONE, score, prior)


CALLS = {
    "a subclass of fractions": lambda t: t.count(OwnFraction(1)),
    "a subclass inside a fraction": lambda t: t.surplus(ONE, MARKS, F(Smuggler())),
    "a fraction that would wrap around": lambda t: t.histogram(F(np.int64(2**62 + 2**61)), MARKS),
    "too little for the search": lambda t: t.sample_slab(F(1, 2**22 + 1), ONE, 3),
    "a surplus over more than all": lambda t: t.surplus(ONE, MARKS, F(2)),
    "a negative share": select(menu.Quantile(MARKS, F(-1))),
    "more than all": select(menu.Quantile(MARKS, F(2))),
    "a spare that overflows": select(menu.Quantile(MARKS, HALF, F(2**60))),
    "a family for a score": select(MARKS),
    "a long prior": select(menu.Place(MARKS, 2), np.zeros(3)),
    "an infinite prior": select(menu.Place(MARKS, 2), np.array([0, np.inf])),
    "a negative length": select(menu.Place(MARKS, -1)),
    "falling lengths": select(menu.Length(MARKS, np.array([4, 2]), HALF)),
    "intervals of cells": select(menu.Place(menu.Rectangles(FRAME, 2, 2), 1)),
    "faces without a centre": select(SQUARES._replace(faces=np.ones((2, 4, 2)))),
    "too many factors": select(SQUARES._replace(factors=np.arange(2.0**15))),
    "no norm": lambda t: t.sum(ONE, np.ones((1, 2, 3)), F(0)),
    "short forms": lambda t: t.sum(ONE, np.ones((1, 2, 2)), ONE),
    "no noise on the queries": lambda t: t.above_threshold(ONE, -HALF, THINNEST, WIDTHS, 1),
    "falling widths": lambda t: t.above_threshold(ONE, ONE, THINNEST, WIDTHS[::-1], 1),
    "a level that overflows": lambda t: t.above_threshold(ONE, ONE, THINNEST, WIDTHS, 2**63),
    "no directions": lambda t: t.above_threshold(ONE, ONE, menu.Longest(0), WIDTHS, 1),
    "a tilt for a width": lambda t: t.above_threshold(ONE, ONE, TILT, WIDTHS, 1),
    "a slab of no width": lambda t: t.sample_slab(ONE, F(0), 3),
    "a slab too wide": lambda t: t.sample_slab(ONE, F(2**70), 3),
    "no cap": lambda t: t.sample_slab(ONE, ONE, 0),
    "negative copies": lambda t: t.sample_slab(ONE, ONE, 3, -1),
    "rising lines": lambda t: t.peel(ONE, [((1, 0), LINES[::-1])], 1, 1),
    "a path of one line": lambda t: t.peel(ONE, [((1, 0), LINES[:1])], 1, 1),
    "no margin": lambda t: t.peel(ONE, [((1, 0), LINES)], 0, 1),
    "too many halvings": lambda t: t.peel(ONE, [((1, 0), LINES)], 1, 64),
    "a descent for a few": lambda t: t.descend(ONE, menu.Thinnest(1), WIDTHS, 1),
    "a cover's falling widths": lambda t: t.descend(
        ONE, menu.Cover(HALF, [TILT.a]), [ONE, HALF], 1
    ),
    "no unit vector": lambda t: t.first_to_pass(ONE, [TILT._replace(a=(ONE, ONE))], 1),
    "an empty cell": lambda t: t.at_most(ONE, TILT._replace(cell=[(ONE, HALF)]), 1),
    "no step": lambda t: t.at_most(ONE, TILT._replace(tau=F(0)), 1),
    "no squares": lambda t: t.partition_cells(ONE, []),
    "parts given back": look([0], [-1]),
    "parts that overflow": look([0], [2**62]),
    "a cut too deep": look([40], [1]),
    "too many pieces": look([12], [1]),
    "cells that are not there": look([0, 0], [1, 1]),
    "a chance over 1": lambda t: t.subsample(F(2)),
    "a chance in floats": lambda t: t.subsample(0.5),
    "no groups": lambda t: t.partition(),
    "an empty box": lambda t: t.mapped(np.eye(2), BOX[:, ::-1]),
    "more columns": lambda t: t.mapped(np.ones((3, 2)), BOX[[0, 0, 1]]),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_call_is_refused(name):
    assert_refused(CALLS[name], GROUPED.by_row())


def test_an_algorithm_cannot_change_an_argument_after_its_check():
    margins, bands = np.array([[0, 1]]), [BAND]
    copied = plain(menu.Slabs(bands, margins))
    margins[0, 0] = 9
    bands.clear()
    assert (copied.bands, copied.margins.tolist()) == ((BAND,), [[0, 1]])
