"""What a release costs under each definition of neighbours, and the stored forms of a budget."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import dpwidth
from dpwidth import Budget, BudgetError, Ledger

FIXTURES = Path(__file__).parents[1] / "fixtures"
POINTS = np.linspace(0.4, 0.5, 500)
BOUNDS = [(0, 1)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.ledger"


@pytest.fixture(params=["memory", "file"])
def make(request, path):
    if request.param == "memory":
        return Budget
    return lambda epsilon, **keywords: Ledger.create(path, epsilon, **keywords)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize(
    ("protected", "released", "cost"),
    [
        ("replace", "replace", 0.1),
        ("replace", "add-remove", 0.2),
        ("add-remove", "replace", 0.1),
        ("add-remove", "add-remove", 0.1),
    ],
)
def test_the_cost_of_a_release(make, protected, released, cost):
    budget = make(cost, adjacency=protected)
    budget.check(0.1, adjacency=released)
    with pytest.raises(BudgetError):
        budget.check(0.1001, adjacency=released)
    with pytest.raises(BudgetError):
        budget.charge(0.1001, "count", adjacency=released)
    found = dpwidth.width(POINTS, BOUNDS, 0.1, adjacency=released, budget=budget)
    assert (found.epsilon, budget.spent, budget.adjacency) == (0.1, cost, protected)


def test_a_refusal_gives_the_cost_and_an_epsilon_that_fits(make):
    budget = make(0.3015)
    with pytest.raises(BudgetError, match=r"add-remove costs 0\.4 .*: ask for at most 0\.15075$"):
        dpwidth.width("unread", BOUNDS, 0.2, adjacency="add-remove", budget=budget)
    budget.charge(0.15, "count", adjacency="add-remove")
    with pytest.raises(BudgetError, match="no further add-remove release fits"):
        budget.check(0.001, adjacency="add-remove")
    budget.check(0.001)


@pytest.mark.parametrize("adjacency", ["add_remove", None, 2])
def test_a_bad_adjacency_makes_and_spends_nothing(make, path, adjacency):
    with pytest.raises(ValueError, match="adjacency"):
        make(1, adjacency=adjacency)
    assert not path.exists()
    budget = make(1)
    with pytest.raises(ValueError, match="adjacency"):
        budget.check(0.1, adjacency=adjacency)
    with pytest.raises(ValueError, match="adjacency"):
        budget.charge(0.1, "count", adjacency=adjacency)
    assert budget.spent == 0


def test_the_adjacency_is_read_only_and_survives_pickling(make):
    budget = make(1, adjacency="add-remove")
    with pytest.raises(AttributeError):
        budget.adjacency = "replace"
    assert pickle.loads(pickle.dumps(budget)).adjacency == "add-remove"


def test_a_budget_shows_an_adjacency_that_is_not_the_default():
    assert repr(Budget(1, "add-remove")).endswith("remaining=1.0, adjacency='add-remove')")


def test_a_format_1_ledger_protects_replacing_and_gets_the_layout_of_a_new_one(path, tmp_path):
    shutil.copy(FIXTURES / "format1.ledger", path)
    ledger, layout = Ledger(path), "SELECT sql FROM sqlite_master"
    found = dpwidth.width(POINTS, BOUNDS, 0.85, adjacency="add-remove", budget=ledger)
    entry = ledger.entries()[-1]
    assert (ledger.adjacency, ledger.remaining) == ("replace", 0)
    assert (entry.epsilon, entry.doubled, entry.release) == (1.7, True, found.to_json())
    for file in (path, Ledger.create(tmp_path / "new.ledger", 1).path):
        assert execute(file, "PRAGMA user_version") == [(3,)]
        assert execute(file, layout) == execute(path, layout)


@pytest.mark.parametrize("edit", ["UPDATE budget SET adjacency = 'x'", "PRAGMA user_version = 4"])
def test_an_unknown_definition_is_refused(path, edit):
    Ledger.create(path, 1, adjacency="add-remove")
    execute(path, edit)
    with pytest.raises(ValueError, match="upgrade dpwidth"):
        Ledger(path)


def test_a_format_2_ledger_opens_and_can_be_charged(path):
    shutil.copy(FIXTURES / "format2.ledger", path)
    ledger = Ledger(path)
    assert (ledger.adjacency, ledger.epsilon, ledger.spent) == ("add-remove", 3, 1.75)
    *kept, stopped = ledger.entries()
    releases = [dpwidth.from_dict(json.loads(entry.release)) for entry in kept]
    assert [(r.adjacency, r.epsilon) for r in releases] == [("add-remove", 1), ("replace", 0.5)]
    assert (stopped.release, any(entry.doubled for entry in kept)) == (None, False)
    ledger.charge(1.25, "count", adjacency="add-remove")
    assert ledger.remaining == 0


def test_stored_pickles_of_a_budget_a_ledger_and_an_entry_work(path):
    budget, ledger, entry = pickle.loads((FIXTURES / "format1-budgets.pickle").read_bytes())
    assert (budget.epsilon, budget.remaining, budget.adjacency) == (2, 0, "replace")
    shutil.copy(FIXTURES / "format1.ledger", path)
    # No absolute path is the same on every machine, so the stored one lacks its folder.
    vars(ledger)["_path"] = path.parent / ledger.path
    assert ledger.entries()[0] == entry
    ledger.charge(0.5, "count", adjacency="add-remove")
    assert (ledger.adjacency, Ledger(path).spent) == ("replace", 2.3)
