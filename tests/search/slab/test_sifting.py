"""Sifting against brute force: it keeps every direction that fits a query, with that query open."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from dpwidth.search.slab import Search, advice, sifting
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.problem import Problem, stacked, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins
from support.interpreting import interpret
from support.packed import pack, pack_eagerly, tally_always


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
    problem = Problem.of(WorkingSet(points, 60), bases)
    work = Scratch.of(problem)
    stack = stacked(whole_faces(points.grid, bases, np.ones(dimension))[:1], problem)
    cell, depth = stack[0], allowed[-1] + 1
    cell["low"][:free], cell["high"][:free] = low, high
    cell["deepest"] = allowed[-1]
    packs, size, left = pack(problem, work, cell, widths[0], depth), 2, []
    cell["credit"] = levels
    assert advice.halve(work, stack, 0)
    while size:
        size -= 1
        part = stack[size]
        if sifting.sift(problem, work, packs, part, widths, allowed)[0]:
            part["credit"] -= 1
            if part["tallied"] and part["credit"] and advice.halve(work, stack, size):
                size += 2
            else:
                left.append(part.copy())
    parts = np.array(left, stack.dtype)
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


@pytest.mark.parametrize("blocks", [6, None])
@pytest.mark.parametrize("kind", twins.KINDS)
def test_a_search_that_sifts_equals_brute_force(kind, blocks, monkeypatch):
    interpret(monkeypatch)
    tally_always(monkeypatch, blocks)
    pack_eagerly(monkeypatch, 3)
    grid, rng = twins.small_grid(2, 32, 40), np.random.default_rng(len(kind))
    rows, widths = twins.awkward_rows(kind, grid, 40, rng), [Fraction(k, 3) for k in (2, 20, 23)]
    least = [twins.least_out(grid, rows, None, width) for width in widths]
    for first in range(4):
        allowed = [out - (rung != first) for rung, out in enumerate(least)]
        assert Search(twins.on_grid(grid, rows)).first_fit(widths, allowed) == first
