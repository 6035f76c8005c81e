"""A budget has one unit, rows or ids, which its first charge fixes."""

import multiprocessing
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import dpwidth
from dpwidth import Budget, BudgetError, Ledger
from dpwidth.budgets import ledger_file
from dpwidth.run import once_made

FIXTURES = Path(__file__).parents[1] / "fixtures"
POINTS, BOUNDS = np.linspace(0.4, 0.5, 20), [(0, 1)]
PERSON = {"row": "row", "id": np.arange(20) // 2}
OTHER = {"row": "id", "id": "row"}


@pytest.fixture(params=["memory", "file"])
def budget(request, tmp_path):
    return Budget(3) if request.param == "memory" else Ledger.create(tmp_path / "a.ledger", 3)


@pytest.fixture
def stored(tmp_path):
    return lambda name: Ledger(shutil.copy(FIXTURES / f"{name}.ledger", tmp_path))


def release(budget, unit, epsilon=1):
    return dpwidth.width(POINTS, BOUNDS, epsilon, person=PERSON[unit], budget=budget)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("unit", ["row", "id"])
def test_the_first_release_fixes_the_unit_and_the_other_costs_nothing(budget, unit):
    assert budget.unit is None
    release(budget, unit)
    with pytest.raises(BudgetError, match=f"this release is by {OTHER[unit]}"):
        release(budget, OTHER[unit])
    with pytest.raises(BudgetError):
        budget.charge(1, "count", unit=OTHER[unit])
    release(budget, unit)
    assert (budget.unit, budget.spent) == (unit, 2)


def test_the_unit_is_what_was_protected_and_not_what_was_typed(budget):
    table = {"x": POINTS, "row": PERSON["id"]}
    dpwidth.width(table, {"x": (0, 1)}, 1, person="row", budget=budget)
    assert budget.unit == "id"
    with pytest.raises(BudgetError, match="--person"):
        dpwidth.width("unread", BOUNDS, 1, budget=budget)


def test_a_stopped_run_fixes_the_unit(budget):
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), once_made(stop):
        release(budget, "id")
    assert (budget.unit, budget.spent) == ("id", 1)


def test_a_charge_without_a_unit_fixes_none_and_is_always_taken(budget):
    budget.charge(1, "count")
    assert budget.unit is None
    release(budget, "id")
    budget.charge(1, "count")
    assert (budget.unit, budget.remaining) == ("id", 0)


@pytest.mark.parametrize("keywords", [{"unit": "person"}, {"where": "a=1"}, {"where": [1]}])
def test_a_bad_unit_or_filter_spends_nothing(budget, keywords):
    with pytest.raises((TypeError, ValueError), match=next(iter(keywords))):
        budget.charge(1, "count", **keywords)
    assert budget.spent == 0


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("name", "units", "unit"),
    [
        ("rows", ["row", "row"], "row"),
        ("ids", ["id", "id"], "id"),
        ("mixed", ["row", "id", None], "row"),
        ("unknown", [None, None], None),
    ],
)
def test_an_old_ledger_has_the_unit_of_its_releases(stored, version, name, units, unit):
    ledger = stored(f"format{version}-{name}")
    before, entries, adjacency = ledger.path.read_bytes(), ledger.entries(), ledger.adjacency
    assert (ledger.unit, [entry.unit for entry in entries]) == (unit, units)
    if unit is not None:
        with pytest.raises(BudgetError):
            ledger.charge(1, "count", unit=OTHER[unit])
    assert ledger.path.read_bytes() == before

    spent = ledger.spent
    ledger.charge(1, "count", unit=unit or "id", where=["ward!=3"])
    *old, new = Ledger(ledger.path).entries()
    assert (old, [entry.unit for entry in old]) == (entries, units)
    assert (new.unit, new.where) == (unit or "id", ("ward!=3",))
    assert (ledger.adjacency, ledger.spent, ledger.unit) == (adjacency, spent + 1, unit or "id")
    # An older program would go on to mix the units, so it must not know the file.
    assert execute(ledger.path, "PRAGMA user_version") == [(3,)]


@pytest.mark.parametrize("version", [1, 2])
def test_a_mixed_ledger_never_lets_its_total_for_a_row_pass_the_limit(stored, version):
    ledger = stored(f"format{version}-mixed")
    assert (ledger.epsilon, ledger.spent, ledger.balance().loss) == (10, 2.5, 3.5)
    with pytest.raises(BudgetError, match="takes no more by id"):
        release(ledger, "id")
    with pytest.raises(BudgetError, match=r"6\.5 of 10\.0, since .* count double"):
        release(ledger, "row", 7)
    release(ledger, "row", ledger.remaining)
    assert (ledger.spent, ledger.balance().loss, ledger.remaining) == (9, 10, 0)


def test_a_mixed_ledger_that_is_past_its_limit_opens_with_nothing_left(stored):
    path = stored("format1-mixed").path
    execute(path, "UPDATE budget SET epsilon = '3'")
    assert (Ledger(path).spent, Ledger(path).remaining) == (2.5, 0)


def test_a_charge_that_fails_leaves_an_old_ledger_in_its_format(stored):
    ledger = stored("format1-rows")
    before = ledger.path.read_bytes()
    with pytest.raises(UnicodeEncodeError):
        ledger.charge(1, "\udc80", unit="row")
    assert ledger.path.read_bytes() == before


def test_a_damaged_unit_is_refused_and_a_damaged_filter_is_not(tmp_path):
    ledger = Ledger.create(tmp_path / "a.ledger", 3)
    ledger.charge(1, "count", unit="id", where=["a=1"])
    execute(ledger.path, "UPDATE charges SET conditions = '[\"a=1'")
    assert ledger.entries()[0].where == ('["a=1',)
    execute(ledger.path, "UPDATE charges SET unit = 'ix'")
    with pytest.raises(ValueError, match="damaged"):
        Ledger(ledger.path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_racing_processes_upgrade_once_and_agree_on_one_unit(stored):
    ledger, context = stored("format1-unknown"), multiprocessing.get_context("fork")
    gate, answers = context.Barrier(4), context.Queue()

    def race(unit):
        ledger.check(1, unit=unit)
        gate.wait()
        try:
            ledger.charge(1, "count", unit=unit)
        except BudgetError:
            unit = None
        answers.put(unit)

    children = [context.Process(target=race, args=(unit,)) for unit in [*OTHER] * 2]
    for child in children:
        child.start()
    paid = [unit for _ in children if (unit := answers.get(timeout=120))]
    for child in children:
        child.join()
    assert paid == [entry.unit for entry in ledger.entries()[2:]] == [ledger.unit] * 2


def test_a_new_ledger_is_drafted_as_a_plain_file_in_its_own_folder(tmp_path, monkeypatch):
    """On Windows a file keeps the access list of the folder that it was made in."""
    drafts, publish = [], ledger_file.name_anew
    monkeypatch.setattr(ledger_file, "name_anew", lambda *a: (drafts.append(a[0]), publish(*a)))
    path = Ledger.create(tmp_path / "a.ledger", 1).path
    assert [draft.parent for draft in drafts] == [tmp_path]
    assert os.listdir(tmp_path) == [path.name]
