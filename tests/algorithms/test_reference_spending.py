"""The interval, the band and the ellipsoid spend all of ε, whichever way their rounds go."""

import numpy as np
import pytest

import dpwidth
from dpwidth import run
from dpwidth.algorithms import reference

NORMAL = np.random.default_rng(0).normal(size=(3000, 3))
TABLES = {
    "ordinary": NORMAL,
    "none": NORMAL[:0],
    "tied": np.where(NORMAL > 1, NORMAL, 0.3),
    "flat": NORMAL[:, :1] + NORMAL / 10**5,
}


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize("way", [*TABLES, "sampled ids", "groups"])
@pytest.mark.parametrize(("name", "size"), [("interval", 1), ("band", 2), ("ellipsoid", 3)])
def test_all_of_epsilon_is_spent(name, size, way, adjacency, monkeypatch):
    run_privately, tables = run.run_privately, []

    def watched(algorithm, *rest):
        return run_privately(lambda table: tables.append(table) or algorithm(table), *rest)

    monkeypatch.setattr(run, "run_privately", watched)
    call, rows = getattr(dpwidth, name), TABLES.get(way, NORMAL)[:, :size]
    given, keywords = (rows, [(-5, 5)] * size, 1), {"adjacency": adjacency, "seed": 0}
    if way == "sampled ids":
        monkeypatch.setattr(reference, "_SAMPLE_WORK", 2000)
        keywords["person"] = np.arange(len(rows)) // 2
    if way == "groups":
        dpwidth.by_group(call, *given, by=np.arange(len(rows)) // 2900, groups=[0, 1], **keywords)
    else:
        call(*given, **keywords)
    # To replace someone costs a test for flatness less than the twice that is set aside for it.
    least = 0.97 if (name, adjacency) == ("ellipsoid", "replace") else 0.9999
    assert least < tables[0].spent.under(adjacency) <= 1
