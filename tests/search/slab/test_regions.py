"""Whether or not a cell is marked as straying, each of its directions has one place."""

import numpy as np
import pytest

from dpwidth.search.slab.bases import Bases
from dpwidth.search.slab.problem import whole_faces
from dpwidth.search.slab.regions import Regions

from support import twins


@pytest.mark.parametrize("seed", range(4))
def test_each_direction_of_a_cell_has_one_place(seed):
    grid, bases, rng = twins.small_grid(3, 16, 5), Bases.plain(3), np.random.default_rng(seed)
    for face in range(3):
        basis, inverse = np.array([[2, 1], [3, 2]]), np.array([[2, -1], [-3, 2]])
        assert bases.adopt_basis(face, basis, inverse, grid.reach)
        bases.adopt_shear(face, rng.permutation(2).tolist(), rng.uniform(-1, 1, (2, 2)))
    cells = whole_faces(grid, bases, np.zeros(3)).repeat(12)
    cells["low"][:, :2] = rng.integers(-14, 3, (36, 2))
    cells["high"][:, :2] = cells["low"][:, :2] + rng.integers(0, 24, (36, 2))
    cells["straying"] = rng.random(36) < 0.6
    regions = Regions.of(cells, bases, grid.reach)
    assert 0 < len(regions.cut) < cells["straying"].sum()
    boxes = [list(np.ndindex(*sides)) for sides in regions.sizes.tolist()]
    chosen = np.repeat(np.arange(len(boxes)), list(map(len, boxes)))
    x, valid = regions.directions(cells, chosen, np.concatenate(boxes), bases, grid.reach)
    faces = np.reshape(twins.lattice(grid), (3, -1, 3))
    for place, cell in enumerate(cells):
        t = faces[cell.face] @ bases.inverses[cell.face, :3]
        held = faces[cell.face][((cell.low <= t) & (t <= cell.high)).all(axis=1)]
        assert sorted(x[valid & (chosen == place), :3].tolist()) == held.tolist()
