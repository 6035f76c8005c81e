"""The guided search, against NumPy's own."""

import numpy as np
import pytest

from dpwidth.points.passes.lookup import ranks

RNG = np.random.default_rng(0)
LISTS = {
    "none": [],
    "one": [2.0],
    "zero": [-0.0, 0.0],
    "negative": [-3.0, -1.0],
    "ties": [-1, 0, 1, 1, 1, 1, 1, 2],
    "crowded": np.sort([1e-300, *(1 + RNG.uniform(size=500) * 1e-9), 1e300]),
    "spread": np.geomspace(1e-3, 1e4, 20_000),
}


@pytest.mark.parametrize("name", LISTS)
def test_ranks_are_those_of_a_plain_search(name):
    values = np.array(LISTS[name], float)
    near = [values, np.nextafter(values, np.inf), np.nextafter(values, -np.inf)]
    places = abs(np.concatenate([*near, [0, 5e-324, np.inf], RNG.lognormal(0, 5, 1000)]))
    assert ranks(values, places.copy()).tolist() == values.searchsorted(places).tolist()
