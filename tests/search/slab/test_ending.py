"""Two things without which stage 1 can run for ever."""

from fractions import Fraction
from itertools import product

import numpy as np

from dpwidth.search.slab import oracle
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.cells import frame_of
from dpwidth.search.slab.problem import Problem, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins

GRID = twins.small_grid(3, 64, 24)
ROWS = np.rint(np.random.default_rng(0).normal(size=(60, 3)) * [8, 8, 1]).astype(int)


def problem_in(bases):
    return Problem.of(WorkingSet(twins.on_grid(GRID, ROWS), len(ROWS)), bases)


def test_a_box_is_dropped_as_soon_as_all_of_it_is_past_an_edge_of_the_face():
    bases, basis = Bases.plain(3), np.array([[1, 1], [0, 1]])
    assert bases.adopt_basis(0, basis, np.array([[1, -1], [0, 1]]), GRID.reach)
    problem, [cell, *_] = problem_in(bases), whole_faces(GRID, bases, np.zeros(3))
    [frame], dropped = Scratch.of(problem).frames, []
    for start, side, sign in product(range(8, 16), range(4), (1, -1)):
        low, high = np.sort([sign * start, sign * (start + side)])
        cell["low"][:2], cell["high"][:2] = low, high
        dropped.append(frame_of(problem, frame, cell, 1.0, 1.0)[0] == 0)
        assert dropped[-1] == (2 * start > GRID.reach)
    assert 0 < sum(dropped) < len(dropped)


def test_the_largest_open_cell_gets_its_turn_among_false_hopes(monkeypatch):
    """Every round ends in a hope that fails, and leaves the largest cell in the middle."""
    tops = []

    def hoping(problem, cells, widths, allowed):
        tops.append(int(cells["high"][-1, 0] - cells["low"][-1, 0]))
        cells = whole_faces(GRID, Bases.plain(3), np.zeros(3))
        cells["high"][::2] = cells["low"][::2]
        return cells[: 3 * (len(tops) < 40)], [(GRID.reach, 0, 0)]

    monkeypatch.setattr(oracle, "branch_and_bound", hoping)
    assert not oracle.Search(twins.on_grid(GRID, ROWS)).fits(Fraction(1), 0)
    assert set(tops[1:]) == {0, 2 * GRID.reach}
