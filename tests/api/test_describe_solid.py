"""A description of three columns or more."""

import numpy as np
import pytest

import dpwidth
from dpwidth.core import PrivateTable

NORMAL = np.random.default_rng(0).normal(size=(6000, 6))
A, B, C = NORMAL[:, :3].T
TABLES = {
    "sheet": np.column_stack([A, B, A + B + C / 100]),
    "needle": np.column_stack([A, A + B / 50, C / 50 - A]),
    "cloud": NORMAL[:, :3],
    "clusters": NORMAL[:, :3] + np.where(NORMAL[:, 3:4] > 0, 6, -6),
}


@pytest.fixture(autouse=True)
def no_slab(monkeypatch):
    monkeypatch.delattr(PrivateTable, "sample_slab")


@pytest.mark.parametrize("name", TABLES)
def test_it_says_what_it_sees_and_keeps_its_promises(name):
    found = dpwidth.describe(rows := TABLES[name], [(-20, 20)] * 3, 2, seed=0)
    assert (found.looks_like, found.too_few) == (name, False)
    assert name in found.in_brief()
    assert (~found.box.contains(rows)).sum() <= found.box.max_outside < 200
    assert found.ellipsoid.contains(rows).mean() == pytest.approx(0.95, abs=0.02)
    assert dpwidth.from_dict(found.to_dict()) == found
    if name == "sheet":
        assert 0.02 < found.box.widths[0] < 0.06


@pytest.mark.parametrize("people", [2000, 6000])
def test_a_constant_column_is_thin(people):
    found = dpwidth.describe(NORMAL[:people, :3] * [1, 0, 1] + 0.3, [(-9, 9)] * 3, 1, seed=0)
    assert "The shape is thin: it is all but constant in column_2." in found.in_brief()


@pytest.mark.parametrize(("epsilon", "outliers"), [(0.001, 0), (1, 10**9), (1e300, 5)])
def test_extreme_parameters_give_a_release(epsilon, outliers):
    found = dpwidth.describe(NORMAL[:60, :3], [(-9, 9)] * 3, epsilon, outliers=outliers, seed=0)
    assert dpwidth.from_dict(found.to_dict()).summary() == found.summary()


@pytest.mark.parametrize(("people", "coverage"), [(0, None), (600, 0.9), (4000, 0.9), (4000, None)])
def test_too_few_for_a_distribution_need_no_search_either(people, coverage):
    rows = NORMAL[:people]
    found = dpwidth.describe(rows, [(-9, 9)] * 6, 1, gamma=1, coverage=coverage, seed=0)
    assert (found.distribution, found.too_few) == (None, not people)
    assert (~found.box.contains(rows)).sum() <= found.box.max_outside
    assert "Spent" in found.summary()


def test_a_column_within_one_step_of_the_grid_keeps_its_centre_in_its_bounds():
    """On a log scale, a step of another column's grid would be past the largest float."""
    rows, bounds = NORMAL[:40, :3] * [1e15, 1, 1] + 20, [(-1e16, 1e16), (1, 99), (1, 99)]
    found = dpwidth.describe(rows, bounds, 1, log=[1, 2], seed=0)
    assert found.ellipsoid.center[1:] == pytest.approx([50, 50], abs=49.001)
    assert '"center"' in found.to_json()


@pytest.mark.parametrize("unit", [1e6, 1e9])
def test_a_column_that_the_grid_blurs_is_not_called_constant(unit):
    rows, bounds = NORMAL[:3000, :3] * [unit, 1, 1], np.outer([unit, 1, 1], [-20, 20])
    found = dpwidth.describe(rows, bounds, 2, seed=0)
    assert "units are too far apart to show any spread" in found.in_brief()
    if unit == 1e6:
        assert "constant" not in found.distribution.summary()
        assert found.distribution.quantile(1, 0.84) == pytest.approx(1, abs=0.25)
    else:
        assert found.distribution is None
        assert "too far apart for a distribution" in found.summary()
