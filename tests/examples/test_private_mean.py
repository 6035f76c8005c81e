"""The example of a private mean runs, and its main finding holds."""

import runpy
from pathlib import Path

import pytest

dp = pytest.importorskip("opendp.prelude")


def test_fattening_beats_loose_bounds_on_italy():
    """OpenDP's noise cannot be seeded. The limit is 100 times the usual error of one side and a
    hundredth of the other's, and 2 of 3 runs must cross it: a false-alarm rate under 1e-4."""
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "private_mean.py"))
    rows = example["read"]("italy_places.csv", ["longitude", "latitude"])
    dp.enable_features("contrib")
    errors = {
        name: example["median_errors"](rows, [(-2e5, 2e5)] * 2, method, 1.0, 3)[0]
        for name, method in example["METHODS"].items()
    }
    assert max(errors["fatten"], errors["axes"]) < 0.5 < errors["public"]
