"""The floats that prune rows for many sides, against integers."""

import numpy as np
import pytest

from dpwidth.points.passes.faces import gauges
from dpwidth.points.passes.slabs import outside_any
from dpwidth.points.store import Block


@pytest.mark.parametrize("faces", [0, 1, 4, 7])
def test_gauges_equal_their_slow_twin(faces):
    rng = np.random.default_rng(faces)
    axes, lines = rng.integers(-99, 99, (2, 2500), np.int32), rng.normal(size=(faces, 3))
    heights = [a * axes[0] + b * axes[1] + c for a, b, c in lines]
    assert (gauges(lines, Block(axes, None)) == np.max([np.zeros(2500), *heights], axis=0)).all()


@pytest.mark.parametrize("beyond", [0, 1])
def test_a_row_that_is_outside_by_less_than_floats_can_tell_is_found(beyond):
    rng = np.random.default_rng(0)
    block = Block(rng.integers(-(2**27), 2**27, (2, 300), np.int32), None)
    bands, expected = [], np.zeros(len(block), bool)
    for slope in rng.integers(-(2**32), 2**32, 12).tolist():
        heights = block.heights((2**32, slope))
        low, high = int(heights.min()) + beyond, int(heights.max()) - beyond
        bands.append(((2**32, slope), low, high))
        expected |= (heights < low) | (heights > high)
    assert expected.any() == beyond
    assert (outside_any(bands, block) == expected).all()
