"""Sorting pairs by their leading digits, against Python's own sort."""

from collections import Counter

import numpy as np
import pytest

from dpwidth.points.passes.sorting import summed_by_pair

RNG = np.random.default_rng(0)
WIDE = RNG.integers(-(2**63), 2**63, 3000)
FIRSTS = {
    "none": WIDE[:0],
    "scattered": WIDE.repeat(3),
    "small": RNG.integers(-5, 900, 9000),
    "one": np.zeros(100, np.int64),
    "busy and rare": np.concatenate([WIDE, WIDE[:20].repeat(np.arange(20, 40))]),
    "crowded": np.concatenate([[-(2**63), 2**63 - 1], WIDE >> 40, WIDE >> 14]),
}


@pytest.mark.parametrize("name", FIRSTS)
def test_each_pair_comes_once_and_in_order_with_its_sum(name):
    rng = np.random.default_rng(1)
    first = rng.permutation(FIRSTS[name])
    second = rng.integers(0, 4, len(first)) << rng.integers(0, 45, len(first))
    amounts, expected = rng.integers(1, 9, len(first)), Counter()
    for a, b, amount in np.column_stack([first, second, amounts]).tolist():
        expected[a, b] += amount
    found = np.column_stack(summed_by_pair(first, second, amounts)).tolist()
    assert found == [[*pair, total] for pair, total in sorted(expected.items())]
