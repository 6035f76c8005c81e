"""The ledger from the command, and what becomes of a paid release when saving fails."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import dpwidth

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_typed_decimals_add_up_exactly(run, refused):
    assert run("budget init b.ledger --epsilon 0.3").status == 0
    for epsilon in ("0.1", "0.2"):
        assert run(f"width STRIP --epsilon {epsilon} --ledger b.ledger").status == 0
    assert "no further release" in refused("width STRIP --epsilon 0.001 --ledger b.ledger")
    assert "never overwritten" in refused("budget init b.ledger --epsilon 9")
    shown = json.loads(run("budget show b.ledger --json").out)
    assert (shown["epsilon"], shown["spent"], shown["remaining"]) == (0.3, 0.3, 0)
    assert [entry["release"]["epsilon"] for entry in shown["entries"]] == [0.1, 0.2]


def test_show_marks_seeded_and_stopped_runs(run, refused, ledger):
    run("width STRIP --epsilon 1 --ledger study.ledger")
    run("width STRIP --epsilon 1 --ledger study.ledger --seed 1")
    with ledger.charge(0.5, "slab"):
        pass
    balance, plain, seeded, stopped = run("budget show study.ledger").out.splitlines()
    assert "spent 2.5; 0.5 left" in balance
    assert "NOT PRIVATE" not in plain
    assert "NOT PRIVATE" in seeded
    assert "no release" in stopped
    assert "stopped" in refused("budget show study.ledger --release 3")
    assert "no release 4" in refused("budget show study.ledger --release 4")
    assert "--release" in refused("budget show study.ledger --out a.json")


def test_a_kept_release_comes_back_at_no_cost(run, ledger):
    words = run("slab STRIP --epsilon 1 --ledger study.ledger --out first.json").out
    assert run("budget show study.ledger --release 1 --out again.json").out == words
    assert dpwidth.load("again.json") == dpwidth.load("first.json")
    assert ledger.spent == 1


def test_a_full_disk_loses_neither_the_old_file_nor_the_release(run, folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("release.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    status, out, err = run("slab STRIP --epsilon 1 --out release.json --overwrite")
    assert status == 1
    assert json.loads(out)["kind"] == "slab"
    assert "its JSON is on standard output" in err
    assert Path("release.json").read_text() == "old"
    assert sorted(path.name for path in folder.iterdir()) == ["release.json", "strip.csv"]


def test_an_add_remove_release_costs_twice_on_a_default_ledger_and_says_so(run, refused):
    assert "costs twice" in run("budget init b.ledger --epsilon 3").out
    line = "width STRIP --epsilon 1 --adjacency add-remove --ledger b.ledger"
    assert "note: the ledger protects replacing a person" in run(line).err
    assert "costs 2.0" in refused(line)
    balance, entry = run("budget show b.ledger").out.splitlines()
    assert "spent 2.0; 1.0 left. It protects adding, removing or replacing" in balance
    assert entry.endswith("epsilon = 2.0  twice the 1.0 of this add-remove release")
    shown = json.loads(run("budget show b.ledger --json").out)
    [entry] = shown["entries"]
    assert (shown["adjacency"], entry["epsilon"], entry["release"]["epsilon"]) == ("replace", 2, 1)


def test_every_release_costs_its_epsilon_on_an_add_remove_ledger(run, refused):
    assert "add-remove" in refused("budget init b.ledger --epsilon 2 --adjacency swap")
    assert "(add-remove)" in run("budget init b.ledger --epsilon 2 --adjacency add-remove").out
    for adjacency in ("replace", "add-remove"):
        ran = run(f"width STRIP --epsilon 1 --adjacency {adjacency} --ledger b.ledger")
        assert (ran.status, "note:" in ran.err) == (0, False)
    shown = run("budget show b.ledger").out
    assert "spent 2.0; 0.0 left. It protects adding or removing" in shown
    assert "twice" not in shown


def test_a_damaged_release_is_marked_and_the_others_come_back(run, refused, ledger):
    with ledger.charge(1, "count") as keep:
        keep('{"count": "MARK"}')
    printed = run("width STRIP --epsilon 1 --json --ledger study.ledger").out
    assert json.loads(run("budget show study.ledger --release 1").out) == {"count": "MARK"}
    ledger.path.write_bytes(ledger.path.read_bytes().replace(b"MARK", b"MA\xffK"))
    assert run("budget show study.ledger").out.splitlines()[1].endswith("is damaged")
    assert run("budget show study.ledger --release 2 --json").out == printed
    assert "keep this ledger" in refused("budget show study.ledger --release 1")
    entries = json.loads(run("budget show study.ledger --json").out)["entries"]
    assert [entry["damaged"] for entry in entries] == [True, False]


def test_a_ledger_refuses_the_other_unit_at_no_cost(run, refused, ledger):
    assert "No charge has fixed its unit" in run("budget show study.ledger").out
    assert run("width STRIP --epsilon 1 --person who --ledger study.ledger").status == 0
    assert "is by row" in refused("width STRIP --epsilon 1 --person row --ledger study.ledger")
    balance, entry = run("budget show study.ledger").out.splitlines()
    assert "spent 1.0" in balance
    assert balance.endswith("Its unit is an id, with all its rows.")
    assert " by id " in entry


def test_a_mixed_ledger_shows_a_total_for_a_row_only(run, refused):
    shutil.copy(FIXTURES / "format1-mixed.ledger", "old.ledger")
    balance, *entries = run("budget show old.ledger").out.splitlines()
    assert "a row only: epsilon = 3.5" in balance
    assert "Charges of 0.5 are of unknown unit" in balance
    assert len(entries) == 3
    shown = json.loads(run("budget show old.ledger --json").out)
    assert [shown[name] for name in ("spent", "loss", "unit", "mixed")] == [2.5, 3.5, "row", True]
    assert "no more by id" in refused("width STRIP --epsilon 1 --person who --ledger old.ledger")


def test_a_filters_values_go_to_the_ledger_and_nowhere_else(run, ledger):
    line = "slab STRIP --epsilon 1 --person who --where who!=p482 --where who!=p77"
    ran = run(f"{line} --ledger study.ledger --out a.json --out a.html --ledger-total")
    found = dpwidth.load("a.json")
    assert (found.person, found.where, found.version) == ("who", ("who",), dpwidth.__version__)
    again = run("budget show study.ledger --release 1 --json").out
    # Any few letters may turn up in a picture's base64.
    report = re.sub(r'base64,[^"]*', "", Path("a.html").read_text("utf-8"))
    assert "All releases together" in report
    for public in (ran.out, again, Path("a.json").read_text(), report):
        assert "p482" not in public
    assert "where 'who!=p482', 'who!=p77'" in run("budget show study.ledger").out
    assert ledger.entries()[0].where == ("who!=p482", "who!=p77")
    by_row = json.loads(run("width STRIP --epsilon 1 --person row --json").out)
    assert (by_row["by_person"], by_row["person"], by_row["where"]) == (False, None, [])
