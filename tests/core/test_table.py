"""What holds for every query: it debits before it draws, and after a failure nothing gets out."""

import copy
import pickle
import warnings
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import PrivateTable, menu
from dpwidth.core.account import OverdraftError
from dpwidth.core.arguments import QueryError
from dpwidth.core.randomness import Randomness
from dpwidth.core.table import run_privately
from dpwidth.points.store import MemoryPoints
from dpwidth.terms.ratios import ratio_for

from support import twins
from support.losses import StandIn, run
from support.queries import FRAME, GROUPED, MARKS, QUERIES

POINTS, EPSILON = GROUPED.by_row().points(GROUPED.persons), Fraction(3, 10)
each_query = pytest.mark.parametrize("query", QUERIES, ids=lambda query: query.name)
VIEWS = {
    "table": lambda table: table,
    "subsample": lambda table: table.subsample(Fraction(1, 2)),
    "mapped": lambda table: table.mapped(np.eye(2), np.array([[-1.0, 1]] * 2)),
    "jittered": lambda table: table.jittered(np.ones(2)),
    "partition": lambda table: next(table.partition()),
}


class Watched(Randomness):
    """Notes at each draw what its `table`, once it has one, has spent."""

    def __init__(self):
        super().__init__(0)
        self.table, self.seen = None, []

    def bits(self, count):
        if self.table:
            self.seen.append(self.table.spent)
        return super().bits(count)


def test_the_tests_know_every_method():
    methods = {name for name in vars(PrivateTable) if not name.startswith("_")}
    known = {query.name.split()[0] for query in QUERIES} | VIEWS.keys()
    assert methods - known == {"public", "spent", "sizes", "weighted"}  # See test_weights.py.


@each_query
def test_the_whole_debit_comes_before_the_first_draw(query):
    def algorithm(table):
        source.table = table
        query.ask(table, EPSILON)

    _, spent = run(algorithm, POINTS, source := Watched())
    assert set(source.seen) == {spent} == {tuple(EPSILON * each for each in query.cost)}


@each_query
@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
def test_a_query_may_spend_all_that_is_left_and_an_overdraft_draws_nothing(query, adjacency):
    def algorithm(table):
        source.table = table
        query.ask(table, EPSILON)

    limit = EPSILON * max(query.cost if adjacency == "replace" else query.cost[:2])
    run(algorithm, POINTS, source := Watched(), None, limit, adjacency)
    with pytest.raises(OverdraftError):
        run(algorithm, POINTS, source := Watched(), None, limit - Fraction(1, 10**30), adjacency)
    assert source.seen == []
    assert source.table.spent == (0, 0, 0)


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_free_and_an_overdraft_through_it_draws_nothing(view):
    def algorithm(table):
        made, source.table = VIEWS[view](table), table
        made.count(Fraction(5))

    with pytest.raises(OverdraftError):
        run(algorithm, POINTS, source := Watched(), GROUPED.groups, Fraction(1))
    assert source.seen == []
    assert source.table.spent == (0, 0, 0)


def overdraft(table, monkeypatch):
    table.count(Fraction(5))


def bad_argument(table, monkeypatch):
    table.count(0.1)


def bad_cells(table, monkeypatch):
    table.partition_cells(EPSILON, [FRAME]).histogram(np.array([-1]), np.array([1]))


def interrupted_pass(table, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(MemoryPoints, "map", interrupt)
        table.count(EPSILON, MARKS)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("fail", [overdraft, bad_argument, bad_cells, interrupted_pass])
def test_an_algorithm_that_swallows_an_error_gets_and_releases_nothing(fail, view, monkeypatch):
    def algorithm(table):
        cells, parts = table.partition_cells(EPSILON, [FRAME]), table.partition()
        with suppress(BaseException):
            fail(VIEWS[view](table), monkeypatch)
        source.table = table
        for ask in (
            lambda: table.count(EPSILON),
            lambda: cells.histogram(np.array([0]), np.array([1])),
            lambda: next(parts),
        ):
            with pytest.raises(QueryError, match="an earlier query has failed"):
                ask()
        return "a release"

    with pytest.raises(QueryError, match="went on after"):
        run(algorithm, POINTS, source := Watched(), GROUPED.groups, Fraction(1))
    assert source.seen == []


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_nothing_that_holds_rows_can_be_copied(duplicate):
    def holders(table):
        return table, table.partition(), table.partition_cells(EPSILON, [FRAME])

    for holder in run(holders, POINTS, Watched(), GROUPED.groups)[0]:
        with pytest.raises(TypeError, match="cannot be copied"):
            duplicate(holder)


def test_an_algorithm_cannot_plant_a_ratio_in_the_cache_that_it_shares_with_the_core():
    epsilon = Fraction(1, 997)

    class Twin(Fraction):
        def __hash__(self):
            return hash(epsilon)

        def __eq__(self, other):
            return True

    def algorithm(table):
        ratio_for(Twin(200))
        table.count(epsilon)

    run(algorithm, POINTS, source := StandIn())
    assert source.draws[0].rate <= epsilon


@pytest.mark.parametrize("size", [1e-200, 1e308], ids=["underflow", "overflow"])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("heard_by", ["warn", "call"])
def test_no_floating_point_error_is_heard_outside_a_query(size, threads, heard_by, monkeypatch):
    """Whether there is one, and how often, would tell of the rows."""
    frame, faces, factors = FRAME * size, np.full((1, 2), size), np.ones(1)
    sheet = frame, np.array([0, size]), np.array([0, size]), np.full((2, 2), size)

    def algorithm(table):
        np.seterr(all=heard_by)
        table.sum(EPSILON, np.array([[[size, size, 0]] * 2]), Fraction(1))
        for own in (frame, FRAME):
            score = menu.Shortfall(own, faces, faces[None], factors, Fraction(1))
            table.select(EPSILON, score, np.zeros(1))
            table.histogram(EPSILON, menu.Polygons(own, faces, factors))
        table.histogram(EPSILON, menu.Rectangles(frame, 99, 99))
        table.histogram(EPSILON, menu.LevelSets([sheet], factors))
        table.mapped(faces, np.array([[-1.0, 1]])).count(EPSILON)

    monkeypatch.setattr("dpwidth.native.THREADS", threads)
    points, called = twins.on_grid(GROUPED.grid, [(4, 3), (-4, 1)] * 4, blocks=4), []
    with (
        np.errstate(all=heard_by, call=lambda *error: called.append(error)),
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("always")
        run(algorithm, points, StandIn())
    assert warned == called == []


def test_the_public_stream_neither_follows_nor_moves_the_secret_one():
    def both(queries, draws, seed=1):
        def algorithm(table):
            table.public.random(draws)
            noise = [table.histogram(EPSILON, MARKS).tolist() for _ in range(queries)]
            return noise[0], table.public.random()

        return run_privately(algorithm, POINTS, Fraction(9), "replace", seed)

    assert both(1, 0) == both(3, 0)
    assert both(1, 0)[0] == both(1, 5)[0]
    assert both(1, 0, None)[0] != both(1, 0, None)[0]


def test_a_table_answers_nothing_once_its_algorithm_has_returned():
    points = twins.on_grid(twins.small_grid(1, 4, 1), [0, 1])
    kept = run_privately(lambda table: table, points, Fraction(1), "replace")
    with pytest.raises(QueryError, match="the release is over"):
        kept.count(Fraction(1, 2))
