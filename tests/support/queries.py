"""One call of each query, with what `PrivateTable` says that it costs."""

from collections.abc import Callable
from fractions import Fraction as F
from typing import NamedTuple

import numpy as np

from dpwidth.core import menu
from dpwidth.geometry.convex import fan

from support.worlds import PLANE, World

#: A row is a place and a group.
GROUPED = World(PLANE, [((x, y, (x + y) % 3),) for x in (-3, 0, 1) for y in (0, 2)], 6, groups=3)

FRAME = np.array([[1 / 8, 0], [0, 1 / 8], [0.5, 0.5]])
MARKS = menu.HalfSpaces((1, 0), np.array([-2, 0, 2]))
SQUARES = menu.Shortfall(FRAME, np.zeros((1, 2)), fan(4)[None], np.array([0.5, 1]), F(1, 2))
TILT = menu.Tilt(F(1, 8), F(1, 4), (F(1), F(0)), [(F(0), F(1))])
WIDTHS = [F(1), F(3)]


class Query(NamedTuple):
    #: The name of the table's method, and then any words.
    name: str
    ask: Callable
    #: The losses of joining, leaving and replacing, in multiples of the ε that `ask` is given.
    cost: tuple
    needs_one_row: bool = False


def _select(score):
    return lambda table, epsilon: table.select(epsilon, score, np.zeros(2))


def _climb(score):
    return lambda table, epsilon: table.above_threshold(epsilon, epsilon / 2, score, WIDTHS, 1)


def _cells(table, epsilon):
    return table.partition_cells(epsilon / 3, [FRAME]).histogram(np.array([1]), np.array([3]))


QUERIES = [
    Query("count", lambda t, e: t.count(e), (1, 1, 0)),
    Query("count outside", lambda t, e: t.count(e, MARKS), (1, 1, 1)),
    Query("surplus", lambda t, e: t.surplus(e, MARKS, F(1, 2)), (1, 1, 1)),
    Query("occupied", lambda t, e: t.occupied(e, 8), (1, 1, 1)),
    Query("histogram", lambda t, e: t.histogram(e, MARKS), (1, 1, 2)),
    Query("partition_cells", _cells, (1, 1, 2)),
    Query("sum", lambda t, e: t.sum(e, np.ones((2, 2, 3)), F(1)), (1, 1, 2), True),
    Query("quantiles", lambda t, e: t.quantiles(e, MARKS, F(1, 4), np.zeros(4), 1), (1, 1, 2)),
    Query("select quantile", _select(menu.Quantile(MARKS, F(1, 2))), (1, 1, 1)),
    Query("select length", _select(menu.Length(MARKS, np.array([2, 4]), F(1, 2))), (1, 1, 1)),
    Query("select place", _select(menu.Place(MARKS, 2)), (1, 1, 2)),
    Query("select shortfall", _select(SQUARES), (1, 1, 2), True),
    Query(
        "select_within",
        lambda t, e: t.select_within(e, MARKS, MARKS, (F(1, 2), F(1)), np.zeros(4)),
        (1, 1, 1),
    ),
    Query("above_threshold thinnest", _climb(menu.Thinnest()), (F(1, 2), F(3, 2), 2)),
    Query("above_threshold longest", _climb(menu.Longest(1)), (F(1, 2), F(3, 2), 2)),
    Query("sample_slab", lambda t, e: t.sample_slab(e, F(2), 3), (1, 1, 2)),
    Query("peel", lambda t, e: t.peel(e, [((1, 0), np.array([4, 0, -4]))], 1, 1), (1, 1, 2)),
    Query("descend", lambda t, e: t.descend(e, menu.Thinnest(), WIDTHS, 1), (1, 1, F(3, 2))),
    Query("first_to_pass", lambda t, e: t.first_to_pass(e, [TILT], 1), (1, 1, F(3, 2)), True),
    Query("at_most", lambda t, e: t.at_most(e, TILT, 1), (1, 1, 1), True),
]
