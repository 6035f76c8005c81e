"""The radix sort, against NumPy's stable sort."""

import numpy as np
import pytest

from dpwidth.points.passes.sorting import in_order


@pytest.mark.parametrize("size", [0, 1, 3000])
@pytest.mark.parametrize(
    ("low", "high"), [(5, 6), (-3, 4), (2**40, 2**40 + 2**12), (0, 2**45), (-(2**63), 2**63)]
)
def test_keys_rise_and_equal_ones_keep_their_order(low, high, size):
    keys = np.random.default_rng(size).integers(low, high, size)
    keys[:2] = [high - 1, low][:size]
    found, order = in_order(keys, np.arange(size))
    assert np.array_equal(order, np.argsort(keys, kind="stable"))
    assert np.array_equal(found, np.sort(keys))
    assert np.array_equal(in_order(keys)[0], found)
