"""Tables that are exactly flat, as a user meets them.

Every release is seeded. A check of the guarantee would fail for at most β = 0.001 of seeds. A
category of 80 is left out with a chance of about e^-13 for each plain direction that escapes it.
"""

import numpy as np
import pytest

import dpwidth


def assert_normal(found, normal):
    unit = np.array(normal) / np.linalg.norm(normal)
    assert found.direction * np.sign(found.direction @ unit) == pytest.approx(unit, abs=1e-6)
    assert found.width <= found.resolution


@pytest.mark.parametrize("measured", [0, 1])
@pytest.mark.parametrize("counts", [(3000, 1500, 80, 80), (3000, 80, 1500, 80, 600)], ids=str)
def test_one_hot_columns_keep_their_rare_categories(counts, measured):
    ages = np.random.default_rng(0).uniform(18, 90, (sum(counts), measured))
    table = np.c_[ages, np.eye(len(counts)).repeat(counts, axis=0)]
    bounds = [(0, 100)] * measured + [(0, 1)] * len(counts)
    for seed in range(2):
        found = dpwidth.slab(table, bounds, 1, seed=seed)
        assert found.contains(table).all()
        assert_normal(found, [0] * measured + [1] * len(counts))
        assert np.ptp(found.direction[measured:]) == 0
        assert not found.direction[:measured].any()


@pytest.mark.parametrize("weights", [(0.5, 0.3, 0.2), (1, 1, 0.999), (2, -1, 0, 1)], ids=str)
def test_a_flat_table_whose_normal_is_not_plain_is_found(weights):
    parts = np.random.default_rng(0).uniform(-1, 1, (3000, len(weights)))
    table = np.c_[parts, parts @ weights]
    found = dpwidth.slab(table, [(-4, 4)] * table.shape[1], 1, seed=0)
    assert_normal(found, [*weights, -1])
    assert (~found.contains(table)).sum() <= found.max_outside < 300
