"""Which slabs favour plain directions, and what their copies cost in accuracy."""

import math
from fractions import Fraction
from types import SimpleNamespace

import pytest

from dpwidth.algorithms.slab import position, stages
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters

from support import twins


@pytest.mark.parametrize("copies", [0, 1, 10**6])
@pytest.mark.parametrize("size", [(2, 8, 16), (3, 4, 4), (4, 4, 2)], ids=str)
def test_the_head_start_allows_for_every_slab_and_copy(size, copies, monkeypatch):
    """It counts on at least as many slabs as there are, and under four times that."""
    monkeypatch.setattr(position, "plain_copies", lambda *_: copies)
    monkeypatch.setattr(position, "steps_until", lambda _, good_over_all: good_over_all)
    grid, width = twins.small_grid(*size), Fraction(3, 2)
    # With no room to spare, g is 1.
    bound = 1 / position.head_start(grid, width, width, Parameters.checked(1))

    def slabs(directions):
        return sum(len(twins.outs(grid, [], None, x, width)[0]) for x in directions)

    count = slabs(twins.lattice(grid)) + copies * slabs(twins.plain(grid))
    assert count <= bound < 4 * count


@pytest.mark.parametrize("dimension", [3, 4, 6])
def test_only_thin_slabs_in_many_columns_have_copies(dimension):
    grid, parameters = Grid(((0.0, 1.0),) * dimension), Parameters.checked(1, gamma=1)
    asked = []
    for rung in range(4):
        table = SimpleNamespace(
            grid=grid,
            above_threshold=lambda *_, rung=rung: rung,
            sample_slab=lambda _, *terms: asked.append(terms) or ((), 0),
        )
        stages.find_slab(table, parameters)
    widths, caps, copies = zip(*asked, strict=True)
    assert [math.ceil(width) for width in widths] == [12, 16, 23, 32]
    assert [count > 0 for count in copies] == [dimension > 3] * 4
    assert copies[0] == copies[1] >= 2**30 * copies[3]
    assert position.plain_copies(grid, grid.diagonal / 1000) == 0
    assert max(caps) - 1 == stages.worst_outside(grid, parameters)
