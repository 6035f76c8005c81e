"""Bands on the grid hold no more, and their real counterparts no less, than they say."""

import numpy as np
import pytest

from dpwidth.geometry.bands import Band
from dpwidth.points.passes.slabs import outside_any
from dpwidth.readers.containers import take_in
from dpwidth.releases.slab import project
from dpwidth.terms.bounds import Domain


@pytest.mark.parametrize("offset", [0, 1e5])
@pytest.mark.parametrize("size", [1, 2, 6])
def test_rows_on_an_edge_are_never_counted_on_the_wrong_side(size, offset):
    rng = np.random.default_rng(size)
    axis = rng.normal(size=size)
    axis /= np.linalg.norm(axis)
    rows = rng.uniform(-0.3, 0.3, (4000, size))
    # Within a few steps of the grid from the two edges.
    heights = rng.choice([-0.1, 0.1], 4000) + rng.uniform(-4e-8, 4e-8, 4000)
    rows += np.outer(heights - rows @ axis, axis) + offset
    points = take_in(rows, Domain.checked([(offset - 1, offset + 1)] * size)).points
    low, high = offset * axis.sum() - 0.1, offset * axis.sum() + 0.1
    band = Band.within(points.grid, axis, low, high)
    held = ~outside_any([band], points.blocks[0])
    heights = project(list(rows.T), axis)
    assert 0.2 < held.mean() <= ((low <= heights) & (heights <= high)).mean()
    for bottom, top in ((low, high), band.around(points.grid, axis)):
        assert ((bottom <= heights[held]) & (heights[held] <= top)).all()
