"""The stored ledger: durable, exact, safe under races and kills, and strict about its file."""

import errno
import multiprocessing
import os
import pickle
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import dpwidth
from dpwidth.budgets.budget import BudgetError
from dpwidth.budgets.ledger import Ledger

FIXTURES = Path(__file__).parents[1] / "fixtures"
POINTS = np.linspace(0.4, 0.5, 500)
BOUNDS = [(0, 1)]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")
forks = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.ledger"


def spend(ledger, epsilon, release="{}"):
    try:
        with ledger.charge(epsilon, "test") as keep:
            keep(release)
    except BudgetError:
        return False
    return True


def edit(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def start(task):
    child = multiprocessing.get_context("fork").Process(target=task)
    child.start()
    return child


def test_sums_are_exact_across_openings_and_releases_are_kept(path):
    Ledger.create(path, 0.3)
    first = dpwidth.slab(POINTS, BOUNDS, 0.1, budget=Ledger(path))
    second = dpwidth.width(POINTS, BOUNDS, 0.2, budget=Ledger(path), seed=1)
    with pytest.raises(BudgetError):
        dpwidth.slab(POINTS, BOUNDS, 0.001, budget=Ledger(path))
    ledger = Ledger(path)
    assert (ledger.epsilon, ledger.spent, ledger.remaining) == (0.3, 0.3, 0)
    assert [(e.number, e.kind, e.epsilon, e.seeded, e.release) for e in ledger.entries()] == [
        (1, "slab", 0.1, False, first.to_json()),
        (2, "width", 0.2, True, second.to_json()),
    ]
    assert ["NOT PRIVATE" in repr(entry) for entry in ledger.entries()] == [False, True]
    assert os.listdir(path.parent) == [path.name]


def test_a_charge_is_stored_and_unlocked_before_the_algorithm_runs(path):
    with Ledger.create(path, 1).charge(0.5, "slab"):
        other = Ledger(path)
        assert [(entry.epsilon, entry.release) for entry in other.entries()] == [(0.5, None)]
        assert spend(other, 0.5)
    assert Ledger(path).remaining == 0


def test_a_format_1_ledger_opens_and_can_be_charged(path):
    shutil.copy(FIXTURES / "format1.ledger", path)
    ledger = Ledger(path)
    assert (ledger.epsilon, ledger.spent, ledger.remaining) == (3, 1.3, 1.7)
    slab, width, stopped = ledger.entries()
    assert (slab.kind, width.kind, stopped.release) == ("slab", "width", None)
    assert slab.release == (FIXTURES / "format1-slab.json").read_text().strip()
    assert spend(ledger, 1.7)
    assert not spend(ledger, 0.001)


@pytest.mark.parametrize("links", [True, False])
def test_create_never_overwrites(path, monkeypatch, links):
    def unsupported(*arguments):
        raise OSError(errno.EPERM, "no hard links")

    if not links:
        monkeypatch.setattr(os, "link", unsupported)
    spend(Ledger.create(path, 1), 1)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="never overwritten"):
        Ledger.create(path, 9)
    # As if the file had appeared just after the first look.
    monkeypatch.setattr(os.path, "lexists", lambda name: False)
    with pytest.raises(FileExistsError, match="never overwritten"):
        Ledger.create(path, 9)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


def test_a_refused_create_or_open_leaves_no_file(path):
    with pytest.raises(ValueError, match="epsilon"):
        Ledger.create(path, -1)
    with pytest.raises(OSError, match="cannot create the ledger"):
        Ledger.create(path / "deeper", 1)
    with pytest.raises(FileNotFoundError, match="budget init"):
        Ledger(path)
    assert not os.listdir(path.parent)


def test_create_refuses_the_name_of_an_orphaned_journal(path):
    Path(f"{path}-journal").touch()
    with pytest.raises(FileExistsError, match="journal"):
        Ledger.create(path, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
@pytest.mark.parametrize("name", [":memory:", "a?mode=memory", "50% #1 it's ε", "file:x"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    ledger = Ledger.create(name, 1)
    monkeypatch.chdir(tmp_path.parent)
    assert spend(ledger, 0.25)
    assert Ledger(tmp_path / name).spent == 0.25
    assert os.listdir(tmp_path) == [name]


def test_a_pickled_ledger_charges_the_same_file(path):
    ledger = Ledger.create(path, 1)
    pickled = pickle.dumps(ledger)
    pickle.loads(pickled).check(1)
    assert spend(pickle.loads(pickled), 1)
    assert not spend(ledger, 1)
    path.unlink()
    assert pickle.loads(pickled).path == ledger.path


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 2", "upgrade dpwidth"),
        ("PRAGMA application_id = 0", "not a dpwidth ledger"),
        ("DROP TABLE charges", "damaged"),
        ("DELETE FROM budget", "damaged"),
        ("DELETE FROM charges", "do not add up"),
        ("UPDATE charges SET epsilon = '-1/2'", "damaged"),
        ("UPDATE budget SET epsilon = '1e999999999'", "damaged"),
        ("UPDATE budget SET epsilon = '1/10'", "exceed"),
    ],
)
def test_an_altered_ledger_releases_nothing_and_is_left_alone(path, script, message):
    ledger = Ledger.create(path, 1)
    spend(ledger, 0.5)
    edit(path, script)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        Ledger(path)
    with pytest.raises(ValueError, match=message):
        dpwidth.slab(POINTS, BOUNDS, 0.1, budget=ledger)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b"x,y\n1,2\n" * 99, lambda b: b[:5000], lambda b: b[:50]]
)
def test_another_file_or_a_cut_one_is_refused(path, spoil):
    Ledger.create(path, 1)
    path.write_bytes(spoiled := spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=r"not a dpwidth ledger|damaged"):
        Ledger(path)
    assert path.read_bytes() == spoiled


def test_a_locked_ledger_says_so_and_charges_nothing(path, monkeypatch):
    ledger = Ledger.create(path, 1)
    monkeypatch.setattr("dpwidth.budgets.ledger._WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OSError, match="try again"):
            spend(ledger, 1)
    assert ledger.spent == 0


def test_a_paid_release_is_returned_when_the_disk_fills(path, monkeypatch, caplog):
    ledger, connect = Ledger.create(path, 1), sqlite3.connect

    def on_a_full_disk(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(sqlite3, "connect", on_a_full_disk)
    # The long name makes the release need new pages, where the charge does not.
    found = dpwidth.slab(POINTS, {"x" * 20_000: (0, 1)}, 1, budget=ledger)
    assert found.epsilon == ledger.spent == 1
    assert ledger.entries()[0].release is None
    assert "save it yourself" in caplog.text
    assert "full" in caplog.text


@forks
def test_racing_processes_create_once_and_never_overspend(path):
    context = multiprocessing.get_context("fork")
    gate, answers = context.Barrier(6), context.Queue()

    def race():
        gate.wait()
        try:
            created = bool(Ledger.create(path, 2))
        except FileExistsError:
            created = False
        gate.wait()
        answers.put((created, sum(spend(Ledger(path), 0.1) for _ in range(8))))

    children = [start(race) for _ in range(6)]
    created, paid = zip(*(answers.get(timeout=120) for _ in children), strict=True)
    for child in children:
        child.join()
    assert (sum(created), sum(paid)) == (1, 20)
    assert [entry.number for entry in Ledger(path).entries()] == list(range(1, 21))


@forks
def test_a_kill_before_any_statement_leaves_a_sound_ledger_or_none(tmp_path):
    """The child dies at its first SQL statement, then at its second, and so on to the end."""
    release = f'{{"padding": "{"x" * 200_000}"}}'
    connect, states = sqlite3.connect, []

    def run(path, fatal):
        statements = count()

        def trace(statement):
            if next(statements) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        def doomed(*arguments, **options):
            database = connect(*arguments, **options)
            # With so small a cache, half-written pages reach the file before the commit.
            database.execute("PRAGMA cache_size = 1")
            database.set_trace_callback(trace)
            return database

        sqlite3.connect = doomed
        spend(Ledger.create(path, 1), 0.5, release)

    for fatal in count():
        path = tmp_path / f"{fatal}.ledger"
        child = start(lambda: run(path, fatal))  # noqa: B023 - the fork happens at once
        child.join()
        state = None
        if path.exists():
            ledger = Ledger(path)
            state = (ledger.spent, [entry.release for entry in ledger.entries()])
            assert spend(ledger, ledger.remaining)
        if state not in states[-1:]:
            states.append(state)
        if child.exitcode != -signal.SIGKILL:
            break
    assert states == [None, (0, []), (0.5, [None]), (0.5, [release])]


@pytest.mark.parametrize("release", ["42", "[1]", "about 42", {"count": 42}])
def test_a_release_that_is_not_a_json_object_leaves_the_ledger_readable(path, release, caplog):
    ledger = Ledger.create(path, 1)
    spend(ledger, 0.5, release)
    assert [(entry.epsilon, entry.release) for entry in ledger.entries()] == [(0.5, None)]
    assert "no copy" in caplog.text
    assert "JSON object" in caplog.text


def test_ctrl_c_while_a_release_is_kept_still_keeps_it(path, monkeypatch):
    ledger, keep, stops = Ledger.create(path, 1), Ledger._keep, [KeyboardInterrupt()]

    def interrupted(*arguments):
        if stops:
            raise stops.pop()
        keep(*arguments)

    monkeypatch.setattr(Ledger, "_keep", interrupted)
    with pytest.raises(KeyboardInterrupt):
        dpwidth.width(POINTS, BOUNDS, 1, budget=ledger, seed=1)
    assert ledger.entries()[0].release == dpwidth.width(POINTS, BOUNDS, 1, seed=1).to_json()
