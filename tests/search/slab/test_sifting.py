"""Sifting against brute force: it keeps every direction that fits a query, with that query open."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.search.slab import Search, advice, hunt, sifting
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.cells import examine, narrow
from dpwidth.search.slab.scene import BUCKETS, Scene, Scratch, stacked, whole_faces
from dpwidth.search.slab.steering import pacing
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.interpreting import interpret


@cache
def world(dimension):
    """Rows with ties, a box of directions, and the least score of each at two falling widths."""
    grid, rng = twins.small_grid(dimension, 64, 24), np.random.default_rng(dimension)
    rows = np.rint(rng.normal(3, 6, (40, dimension))).astype(int)[rng.integers(0, 40, 60)]
    sides = np.array([1] * (dimension - 3) + [4, 4])
    low = rng.integers(-20, 16, dimension - 1)
    box = [(24, *(low + t).tolist()) for t in np.ndindex(*sides + 1)]
    widths = [Fraction(14), Fraction(25, 2)]
    least = [[twins.outs(grid, rows, None, x, w)[1].min() for w in widths] for x in box]
    return (
        twins.on_grid(grid, rows),
        low,
        low + sides,
        box,
        np.array(widths, float),
        np.array(least),
    )


def sifted(dimension, allowed, levels):
    """Which directions of the box are still open for each query."""
    points, low, high, box, widths, _ = world(dimension)
    bases, free = Bases.plain(dimension), dimension - 1
    scene = Scene.of(WorkingSet(points, 60), bases)
    work = Scratch.of(scene)
    stack = stacked(whole_faces(points.grid, bases, np.ones(dimension))[:1], scene, 999)
    cell, depth = stack[0], allowed[-1] + 1
    cell["low"][:free], cell["high"][:free] = low, high
    cell["deepest"] = allowed[-1]
    examine(scene, work, cell, widths[0], depth, 1.0)
    work.sure[:] = 0
    narrow(scene, work, cell, depth)
    assert advice.split(scene, work, stack, 0, widths[0])
    parts = stack[: sifting.sift(scene, work, stack, 0, widths, allowed, levels)[0]]
    t = np.array(box)[:, None, 1:]
    inside = ((parts["low"][:, :free] <= t) & (t <= parts["high"][:, :free])).all(axis=2)
    assert inside.sum(axis=1).max(initial=0) <= 1
    return inside @ ((widths <= parts["widest"][:, None]) & (allowed <= parts["deepest"][:, None]))


@pytest.mark.parametrize("dimension", [3, 5, 6])
def test_no_fitting_direction_is_sifted_out(dimension):
    least, dropped = world(dimension)[-1], 0
    for spare in (0, 2):
        allowed = least.min(axis=0) + spare + [0, 1]
        for levels in (3, 16):
            open_ = sifted(dimension, allowed, levels)
            assert open_[least <= allowed].all()
            dropped += (~open_).sum()
    assert dropped


@pytest.mark.parametrize("dimension", [3, 5, 6])
def test_a_tally_counts_the_bounds_that_a_ranking_lists(dimension):
    points, low, high, *_ = world(dimension)
    bases, free = Bases.plain(dimension), dimension - 1
    scene = Scene.of(WorkingSet(points, 60), bases)
    cell = stacked(whole_faces(points.grid, bases, np.ones(dimension)), scene)[0]
    cell["low"][:free], cell["high"][:free], work = low, high, Scratch.of(scene)
    examine(scene, work, cell, 14.0, 60, 1.0)
    columns = np.c_[scene.points, scene.slopes[0], scene.counts].T
    work.packed[:, :, : len(scene.counts)] = columns
    for side, found in enumerate(work.found):
        keys, counts = work.best[side, :found], scene.counts[work.who[side, :found]]
        base, unit = np.median(keys) - 100.001, 2.1
        sifting._tally(work, side, found, base, unit)
        expected = (keys >= base + unit * np.arange(BUCKETS + 1)[:, None]) @ counts
        assert np.array_equal(work.tallies[side, : BUCKETS + 1], expected)


@pytest.mark.parametrize(
    "fault",
    [
        (5, "_tally", "x4 * p[4, i]", "0"),
        (6, "_tally", "x5 * p[5, i]", "0"),
        (5, "_tally", "h3 * abs(p[9, i] - a3)", "0"),
        (6, "_tally", "h4 * abs(p[10, i] - a4)", "0"),
        (3, "_tally", "np.int64(p[11, i])", "2"),
    ],
    ids=str,
)
def test_a_fault_in_the_tally_is_caught(fault, monkeypatch):
    interpret(monkeypatch, fault[1:])
    with pytest.raises(AssertionError):
        test_a_tally_counts_the_bounds_that_a_ranking_lists(fault[0])


@pytest.mark.parametrize("room", [0, 4096])
@pytest.mark.parametrize("kind", twins.KINDS)
def test_a_search_that_sifts_equals_brute_force(kind, room, monkeypatch):
    monkeypatch.setattr(pacing, "levels", lambda _: 6)
    monkeypatch.setattr(advice, "SIFTED_FROM", 2)
    monkeypatch.setattr(hunt, "_ROOM", room)
    grid, rng = twins.small_grid(2, 32, 40), np.random.default_rng(len(kind))
    rows, widths = twins.awkward_rows(kind, grid, 40, rng), [Fraction(k, 3) for k in (2, 20, 23)]
    least = [twins.least_out(grid, rows, None, width) for width in widths]
    for first in range(4):
        allowed = [out - (rung != first) for rung, out in enumerate(least)]
        assert Search(twins.on_grid(grid, rows)).first_fit(widths, allowed) == first
