"""The flag --log, from a file to a report."""

from pathlib import Path

import numpy as np
import pytest

import dpwidth

FLAGS = "--bound age=0:120 --bound crp=0.05:300 --log crp --scale bounds --epsilon 2"


@pytest.fixture
def labs(run):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 3000)
    rows = np.column_stack([age, np.exp(0.04 * age + rng.normal(-1.5, 0.3, 3000)), age % 2 < 1])
    np.savetxt("labs.csv", rows, "%.6g", ",", header="age,crp,arm", comments="")


@pytest.mark.usefixtures("labs")
def test_groups_are_released_and_reported_on_a_log_scale(run):
    by = "--by arm --group 0 --group 1 --person row --coverage 0.9 --seed 1"
    assert run(f"slab labs.csv {FLAGS} {by} --out a.json --out a.html").status == 0
    found = dpwidth.load("a.json")
    for slab in found.values():
        assert slab.log == ("crp",)
        assert slab.contains([[50, 1.65], [50, 8], [75, 4.5]]).tolist() == [True, False, True]
    report = Path("a.html").read_text()
    assert "Columns taken as natural logarithms" in report
    assert "crp * exp(-0.0" in report


@pytest.mark.usefixtures("labs")
def test_a_geotiff_is_refused_before_the_charge(run):
    assert run("budget init ledger.db --epsilon 2").status == 0
    done = run(f"heatmap labs.csv {FLAGS} --person row --ledger ledger.db --out a.tif")
    assert "cannot hold a map on a log scale" in done.err
    assert dpwidth.Ledger("ledger.db").spent == 0
