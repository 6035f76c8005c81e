"""A description whose box is its outline's says what it can see, and no more."""

import numpy as np
import pytest

import dpwidth


@pytest.mark.parametrize(("spread", "allowed"), [(1, ["not thin"]), (0, ["thin", None])])
def test_thinness_with_few_people(spread, allowed):
    rows = np.random.default_rng(0).normal(size=(1500, 2)) * [1, spread]
    found = dpwidth.describe(rows, [(-8, 8)] * 2, 1, seed=0)
    assert not found.too_few
    assert found.thinness in allowed
