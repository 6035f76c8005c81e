"""A new kind of release must not add to what an auditor of another one reads."""

import pytest

from benchmarks.trusted import CALLS, trusted_lines


@pytest.mark.parametrize(
    ("call", "most"), [("`heatmap` of an array", 6000), ("`slab` of an array", 9000)]
)
def test_the_trusted_base_is_small(call, most):
    lines = trusted_lines(CALLS[call])
    assert lines["core"] > 1000
    assert lines.total() <= most
