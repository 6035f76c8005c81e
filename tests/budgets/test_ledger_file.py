"""A ledger's file may be on a share or partly spoilt, and no advice about it loses a charge."""

import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from dpwidth import BudgetError, Ledger
from dpwidth.budgets import ledger_file

RELEASES = ['{"a": 1}', '{"seeded": true, "b": "MARK"}', '{"c": "é"}']


@pytest.fixture
def path(tmp_path):
    """A ledger that has spent 0.75 of 1."""
    ledger = Ledger.create(tmp_path / "study.ledger", 1)
    for release in RELEASES:
        with ledger.charge(0.25, "test") as keep:
            keep(release)
    return ledger.path


def edit(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize("byte", [b"\xff", b"\x00", b'"'])
def test_a_bad_byte_in_one_release_spoils_no_other(path, byte):
    path.write_bytes(path.read_bytes().replace(b"MARK", b"MA" + byte + b"K"))
    ledger = Ledger(path)
    entries = ledger.entries()
    assert [entry.release for entry in entries] == [RELEASES[0], None, RELEASES[2]]
    assert [e.damaged for e in entries] == [e.seeded for e in entries] == [False, True, False]
    ledger.charge(0.25, "test")
    with pytest.raises(BudgetError):
        ledger.check(0.001)


def test_a_bad_byte_in_a_time_or_a_kind_hides_nothing(path):
    path.write_bytes(path.read_bytes().replace(b"Ztest", b"\xff\xffest"))
    seen = [(entry.time[-1], entry.kind, entry.release) for entry in Ledger(path).entries()]
    assert seen == [("\ufffd", "\ufffdest", release) for release in RELEASES]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a root that // also names")
def test_a_unc_path_is_opened(path, monkeypatch):
    # Here //tmp/study.ledger is the same file, and as a Windows path its server is tmp.
    unc, address = PureWindowsPath(f"/{path}"), ledger_file.address
    assert unc.drive.startswith("\\\\")
    monkeypatch.setattr(ledger_file, "address", lambda path: address(unc))
    Ledger(path).charge(0.25, "test")
    assert Ledger(path).spent == 1


def test_a_file_that_sqlite_cannot_reach_is_not_called_damaged(path, monkeypatch):
    monkeypatch.setattr(ledger_file, "address", lambda path: f"{path.as_uri()}?mode=unknown")
    with pytest.raises(OSError, match="cannot use the ledger"):
        Ledger(path)


def test_advice_never_loses_charges(path):
    edit(path, "DELETE FROM charges")
    with pytest.raises(ValueError, match=r"keep it.*older copy would forget the later charges"):
        Ledger(path)
    edit(path, "PRAGMA application_id = 0")
    with pytest.raises(ValueError, match=r"keep it.*only the epsilon that you know is left"):
        Ledger(path)
    path.unlink()
    with pytest.raises(FileNotFoundError, match="knows of no earlier charge"):
        Ledger(path)


def test_sqlite_gets_only_the_name_by_position(tmp_path, monkeypatch):
    """As Python 3.15 demands."""
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda name, /, **options: connect(name, **options))
    assert Ledger.create(tmp_path / "new.ledger", 1).remaining == 1
