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


@pytest.mark.parametrize("seed", range(3))
def test_few_people_with_a_constant_column_are_never_called_not_thin(seed):
    rows = np.random.default_rng(seed).normal(size=(700, 2)) * [1, 0]
    found = dpwidth.describe(rows, [(-8, 8)] * 2, 1, seed=seed)
    assert (found.thinness, found.correlation) == (None, None)
    assert "too few, at this ε and in these units" in found.in_brief()


def test_few_people_along_a_diagonal_are_thin():
    along, across = np.random.default_rng(0).normal(size=(2, 850))
    rows = np.column_stack([along, along + across / 100])
    assert dpwidth.describe(rows, [(-8, 8)] * 2, 1, seed=0).thinness == "thin"
