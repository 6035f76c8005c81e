"""Two things without which stage 1 can run for ever."""

from itertools import product

import numpy as np

from dpwidth.search.slab import hunt
from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.cells import frame_of
from dpwidth.search.slab.scene import Scene, whole_faces
from dpwidth.search.slab.scratch import Scratch
from dpwidth.search.slab.working import WorkingSet

from support import twins

GRID = twins.small_grid(3, 64, 24)
ROWS = np.rint(np.random.default_rng(0).normal(size=(60, 3)) * [8, 8, 1]).astype(int)


def scene_in(bases):
    return Scene.of(WorkingSet(twins.on_grid(GRID, ROWS), len(ROWS)), bases)


def test_a_box_is_dropped_as_soon_as_all_of_it_is_past_an_edge_of_the_face():
    bases, basis = Bases.plain(3), np.array([[1, 1], [0, 1]])
    assert bases.adopt_basis(0, basis, np.array([[1, -1], [0, 1]]), GRID.reach)
    scene, [cell, *_] = scene_in(bases), whole_faces(GRID, bases, np.zeros(3))
    [frame], dropped = Scratch.of(scene).frames, []
    for start, side, sign in product(range(8, 16), range(4), (1, -1)):
        low, high = np.sort([sign * start, sign * (start + side)])
        cell["low"][:2], cell["high"][:2] = low, high
        dropped.append(frame_of(scene, frame, cell, 1.0, 1.0)[0] == 0)
        assert dropped[-1] == (2 * start > GRID.reach)
    assert 0 < sum(dropped) < len(dropped)


def test_after_a_hope_the_largest_open_cell_comes_next(monkeypatch):
    monkeypatch.setattr(hunt, "THREADS", 1)
    bases = Bases.plain(3)
    scene, cells = scene_in(bases), whole_faces(GRID, bases, np.zeros(3))
    for _ in range(4):
        cells, hopes = hunt.hunt(scene, cells, np.array([12.0]), np.array([3]))
        assert hopes
        volumes = (cells["high"] - cells["low"] + 1).prod(axis=1)
        assert volumes[-1] == volumes.max() > volumes.min()
