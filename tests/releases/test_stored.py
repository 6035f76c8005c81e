"""Whatever a released version stored opens whole, and is saved again as what it was."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import dpwidth
from dpwidth.releases import base

FIXTURES = Path(__file__).parents[1] / "fixtures"


def unpickled(name):
    return pickle.loads((FIXTURES / f"format2-{name}.pickle").read_bytes())


def leaves(value, place=()):
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, part in pairs for k, v in leaves(part, (*place, key)).items()}
    return {place: value}


def assert_whole(saved, release):
    again = leaves(release.to_dict())
    for place, value in leaves(saved).items():
        # An area is worked out from the stored shape. Before format 3 it was that on the plane.
        if place[-1] == "area" and saved.get("lonlat") and saved["format_version"] < 3:
            continue
        assert again[place] == (pytest.approx(value, rel=1e-9) if type(value) is float else value)
    if saved["format_version"] < 3:
        assert not {"person", "where", "version"} & {place[-1] for place in again}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.stem)
def test_every_stored_release_opens_whole(path):
    """Between them, these files hold every kind of release, on the plane and on the globe."""
    assert_whole(json.loads(path.read_text()), dpwidth.load(path))


def test_a_pickled_release_of_every_kind_opens_whole(monkeypatch):
    releases = unpickled("releases")
    assert len({release.kind for release in releases.values()}) == 11
    # A pickle names this function, and gives it the saved form.
    with monkeypatch.context() as patch:
        patch.setattr(base, "from_dict", dict)
        stored = unpickled("releases")
    for name, release in releases.items():
        assert_whole(stored[name], release)
    assert (list(releases["groups"]), releases["groups"].by_person) == (["a", "b", None], True)


def test_a_pickled_plan_keeps_its_values():
    plan = unpickled("plan")
    assert (plan.kind, plan.groups, plan.scale, plan.adjacency) == ("box", 2, (1, 1), "add-remove")
    assert (plan.people_needed, plan.min_coverage, plan.enough) == (424, 0.879, True)
    assert json.loads(plan.to_json())["epsilon_needed"] == 0.15


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_pickled_fattener_with_ids_transforms_and_fits_again():
    fattener, row = unpickled("fattener"), pd.DataFrame({"x": [0.5], "id": [1], "y": [0.05]})
    np.testing.assert_allclose(fattener.transform(row), [[0.01725356, -0.00752105]], atol=1e-8)
    assert clone(fattener).set_params(budget=None).fit(row).fattening_.by_person


def test_a_pickled_budget_ledger_and_entries_work(tmp_path):
    budget, ledger, entries = unpickled("budgets")
    assert (budget.epsilon, budget.remaining, budget.adjacency) == (20, 0, "add-remove")
    shutil.copy(FIXTURES / ledger.path, tmp_path)
    # No absolute path is the same on every machine, so the stored one lacks its folder.
    vars(ledger)["_path"] = tmp_path / ledger.path
    assert (ledger.spent, ledger.entries()) == (1.25, entries)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.ledger")), ids=lambda path: path.stem)
def test_every_release_in_a_stored_ledger_opens_whole(path):
    before, ledger = path.read_bytes(), dpwidth.Ledger(path)
    assert sum(entry.epsilon for entry in ledger.entries()) == pytest.approx(ledger.spent)
    for entry in ledger.entries():
        assert not entry.damaged
        if "format" in (saved := json.loads(entry.release or "{}")):
            assert_whole(saved, dpwidth.from_dict(saved))
    assert path.read_bytes() == before
