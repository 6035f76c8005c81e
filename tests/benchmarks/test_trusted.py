"""A new kind of release must not add to what an auditor of another one reads."""

import grimp
import pytest

from benchmarks.trusted import CALLS, UNTRUSTED, trusted_lines


@pytest.mark.parametrize(
    ("call", "most"), [("`heatmap` of an array", 6000), ("`slab` of an array", 9000)]
)
def test_the_trusted_base_is_small(call, most):
    lines = trusted_lines(CALLS[call])
    assert lines["core"] > 1000
    assert lines.total() <= most


def test_code_that_sees_rows_imports_nothing_untrusted_but_steering():
    graph = grimp.build_graph("dpwidth", exclude_type_checking_imports=True, cache_dir=None)
    used = set()
    for folder in ("core", "points", "search"):
        used |= graph.find_upstream_modules(f"dpwidth.{folder}", as_package=True)
    files = {"/".join(module.split(".")[1:]) + ".py" for module in used}
    assert "geometry/cuts.py" in files
    assert not {file for file in files if UNTRUSTED.match(file) and "steering" not in file}
