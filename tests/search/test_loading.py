"""No kernel or module is loaded after the charge, so no cache or file can waste a budget."""

import os
import subprocess
import sys

import pytest

# Each call is made in a fork of a process that has loaded no kernel.
SCRIPT = """
import os, sys
import numpy as np
from numba.core.registry import cpu_target
import dpwidth, dpwidth.api
from dpwidth.native.cache import KernelCache

def watched(name, columns, keywords):
    budget, load, spent = dpwidth.Budget(10), KernelCache.load_overload, {}
    def noted(self, *given):
        spent[self._kernel.__name__] = budget.spent
        return load(self, *given)
    KernelCache.load_overload, late = noted, []
    def imported(event, given):
        if event == "import" and budget.spent:
            late.append(given[0])
    sys.addaudithook(imported)
    rows = np.random.default_rng(0).normal(size=(4000, columns))
    if name == "ellipsoid":
        rows[:, -1] = rows[:, 0]
    call = getattr(dpwidth, name)
    call(rows, [(-9, 9)] * columns, 5, budget=budget, seed=0, **keywords).to_json()
    print(name, len(spent) > 1, late + [kernel for kernel in spent if spent[kernel]], flush=True)

cpu_target.target_context.refresh()
people = {"person": np.arange(4000) // 2}
for call in [("width", 4, {}), ("slab", 1, people), ("slab", 4, {}),
             ("box", 3, people), ("diameter", 3, people), ("outline", 2, {}),
             ("describe", 2, people), ("describe", 3, {}), ("distribution", 3, {"whole": 0}),
             ("ellipsoid", 4, people)]:
    if not os.fork():
        watched(*call)
        os._exit(0)
    os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_every_kernel_and_module_is_loaded_before_the_charge():
    ran = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    calls = (
        "width",
        "slab",
        "slab",
        "box",
        "diameter",
        "outline",
        *["describe"] * 2,
        "distribution",
        "ellipsoid",
    )
    assert ran.stdout.splitlines() == [f"{name} True []" for name in calls], ran.stderr
