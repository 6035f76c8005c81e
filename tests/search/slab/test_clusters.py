"""Tight clusters take few rows and few cells, and their answers stay exact."""

from fractions import Fraction

import numpy as np
import pytest

from dpwidth.geometry.grid import Grid
from dpwidth.search.slab import Search, branching
from dpwidth.search.slab.working import WorkingSet
from dpwidth.search.steering import clumps

from support import twins


def clusters(columns, count, people, spread):
    """Points, their rows, and each row's cluster."""
    rng = np.random.default_rng(0)
    kind, centres = np.arange(people) % count, rng.uniform(-(2**26), 2**26, (count, columns))
    rows = np.rint(centres[kind] + spread * rng.normal(size=(people, columns))).astype(np.int64)
    return twins.on_grid(Grid(((-1.0, 1.0),) * columns), rows), rows, kind


def test_each_tight_cluster_gives_the_working_set_as_many_rows_as_a_question_needs():
    points, _, kind = clusters(6, 7, 50_000, 10_000)
    working = WorkingSet(points, 50)
    assert np.bincount(kind[working.rows.number]).tolist() == [101] * 7
    working.deepen(600)
    assert np.bincount(kind[working.rows.number]).tolist() == [301] * 7


@pytest.mark.parametrize(("count", "spread"), [(1, 2**22), (3, 10_000)])
def test_no_row_is_held_back_where_the_slab_is_no_wider_than_a_cluster(count, spread):
    working = WorkingSet(clusters(6, count, 3000, spread)[0], 50)
    assert len(working) == 3000


@pytest.mark.parametrize("turn", [np.eye(5), np.eye(5) - 0.4])
def test_a_needle_is_not_taken_for_clusters(turn):
    rows = np.random.default_rng(0).normal(size=(3000, 5)) * [2**24, 99, 99, 99, 99] @ turn
    points = twins.on_grid(Grid(((-1.0, 1.0),) * 5), rows.astype(np.int64))
    assert clumps.stride(WorkingSet(points, 50).rows, points.rows) == 0


def test_rows_that_are_held_back_change_no_answer(monkeypatch):
    points, *_ = clusters(5, 6, 1200, 10_000)
    widths = [Fraction(round(2**17 * 1.002**rung)) for rung in range(3500)]
    found = Search(points).first_fit(widths, [5] * len(widths))
    monkeypatch.setattr(clumps, "stride", lambda *_: 0)
    assert 0 < found == Search(points).first_fit(widths, [5] * len(widths)) < len(widths)


def test_two_clusters_of_which_either_may_be_left_out_take_few_cells(monkeypatch):
    """A slab must hold as many as one cluster has. They are a million times their size apart."""
    points, _, _ = clusters(2, 2, 2000, 100)
    moments = []

    def checkpoint():
        moments.append(1)
        assert len(moments) < 100

    monkeypatch.setattr(branching, "checkpoint", checkpoint)
    search = Search(points)
    assert not search.fits(Fraction(110), 1010)
    assert search.fits(Fraction(160), 1010)
