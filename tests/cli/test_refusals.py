"""Bad input gets one line with its remedy, and costs no budget and no file."""

import sys
from pathlib import Path

import pytest


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("slab strip.csv --epsilon 1", "--bound"),
        ("slab STRIP", "--epsilon"),
        ("slab STRIP --epsilon one", "not a number"),
        ("slab STRIP --epsilon nan", "finite"),
        ("slab STRIP --epsilon 1e999999999", "out of range"),
        ("slab STRIP --epsilon 0", "at least 0.001"),
        ("slab STRIP --epsilon 3.001", "more than the budget has left"),
        ("slab STRIP --epsilon 1 --gamma 2", "gamma"),
        ("slab STRIP --epsilon 1 --beta 1", "beta"),
        ("slab STRIP --epsilon 1 --outliers -1", "outliers"),
        ("slab STRIP --epsilon 1 --adjacency swap", "add-remove"),
        ("slab STRIP --epsilon 1.6 --adjacency add-remove", "ask for at most 1.5"),
        ("slab STRIP --epsilon 1 --coverage most", "0.95 or 95%"),
        ("slab STRIP --epsilon 1 --coverage 95", "give 0.95 for 95%"),
        ("box STRIP --epsilon 1 --coverage 100%", "coverage"),
        ("box STRIP --epsilon 1 --coverage nan", "finite"),
        ("slab STRIP --epsilon 1 --coverage 95% --outliers 3", "give one of them"),
        ("slab STRIP --epsilon 1 --coverage 95% --method paper", "no --coverage"),
        ("width STRIP --epsilon 1 --coverage 95%", "--coverage"),
        ("diameter STRIP --epsilon 1 --coverage 95%", "--coverage"),
        ("heatmap STRIP --epsilon 1 --gamma 0.1", "--gamma"),
        ("heatmap STRIP --epsilon 1 --outliers 3", "--outliers"),
        ("region STRIP --epsilon 1 --gamma 0.1", "--gamma"),
        ("region STRIP --epsilon 1 --outliers 3", "--outliers"),
        ("outline STRIP --epsilon 1 --gamma 0.1", "--gamma"),
        ("slab STRIP --epsilon 1 --scale 2", "NAME=UNIT"),
        ("slab STRIP --epsilon 1 --scale bounds --scale x=2", "'bounds' alone"),
        ("slab STRIP --epsilon 1 --scale x=2", "'x', 'y'"),
        ("slab STRIP --epsilon 1 --scale x=2 --scale x=3", "twice"),
        ("slab STRIP --epsilon 1 --scale x=2 --scale y=0", "positive"),
        ("slab STRIP --epsilon 1 --scale x=2 --scale y=inf", "finite"),
        ("slab STRIP --epsilon 1 --scale bounds --lonlat", "leave scale out"),
        ("slab STRIP --epsilon 1 --seed -1", "--seed"),
        ("slab STRIP --epsilon 1 --eps 1", "dpwidth slab --help"),
        ("slab STRIP --epsilon 1 --method svt", "paper"),
        ("slab STRIP --epsilon 1 --tau 2^-8", "--method paper"),
        ("slab STRIP --epsilon 1 --method paper --tau small", "--tau"),
        ("slab STRIP --epsilon 1 --bound x=0:1", "twice"),
        ("slab STRIP --epsilon 1 --bound z=0-1", "NAME=LOW:HIGH"),
        ("slab STRIP --epsilon 1 --bound 0:1", "NAME=LOW:HIGH"),
        ("slab STRIP --epsilon 1 --bound z=1:0", "low end"),
        ("slab STRIP --epsilon 1 --bound z=0:inf", "finite"),
        ("slab STRIP --epsilon 1 " + " ".join(f"--bound {c}=0:1" for c in "abcde"), "1 to 6"),
        ("slab STRIP --epsilon 1 --bound z=0:1", "who"),
        ("slab STRIP --epsilon 1 --person nobody", "who"),
        ("slab STRIP --epsilon 1 --column x=first", "NAME=NUMBER"),
        ("slab absent.csv --bound x=0:1 --epsilon 1", "absent.csv"),
        ("slab strip.csv --bound x=5:6 --epsilon 1 --person row", "swapped"),
        ("slab strip.csv --bound who=0:1 --epsilon 1 --person row", "--keep-going"),
        ("slab STRIP --epsilon 1 --out release.txt", ".json"),
        ("slab STRIP --epsilon 1 --out absent/release.json", "cannot write"),
        ("slab STRIP --epsilon 1 --out folder.json", "not a writable file"),
        ("slab STRIP --epsilon 1 --out strip.csv", "overwrite an input"),
        ("slab STRIP --epsilon 1 --out soft.json", "overwrite an input"),
        ("slab STRIP --epsilon 1 --out hard.json", "overwrite an input"),
        ("slab '*.csv' --bound x=-1:1 --epsilon 1 --out hard.json", "overwrite an input"),
        ("slab STRIP --epsilon 1 --out ledger.json", "overwrite an input"),
    ],
)
def test_a_refusal_changes_nothing(refused, folder, ledger, line, says):
    Path("folder.json").mkdir()
    Path("soft.json").symlink_to("strip.csv")
    Path("hard.json").hardlink_to("strip.csv")
    Path("ledger.json").symlink_to("study.ledger")
    before = contents(folder)
    assert says in refused(f"{line} --out fine.json --ledger study.ledger")
    assert contents(folder) == before
    assert ledger.spent == 0


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("outline strip.csv --bound x=-1:1", "column"),
        ("slab STRIP --method paper", "default"),
    ],
)
def test_an_algorithm_refuses_before_the_charge(run, ledger, line, says):
    status, out, err = run(f"{line} --epsilon 1 --ledger study.ledger")
    assert (status, out, ledger.spent) == (1, "", 0)
    assert says in err.splitlines()[-1]


def test_a_missing_ledger_is_not_made(refused):
    assert "budget init" in refused("slab STRIP --epsilon 1 --ledger absent.ledger")
    assert not Path("absent.ledger").exists()


def test_a_picture_without_matplotlib_is_refused_before_the_charge(refused, ledger, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("dpwidth.present.drawing")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "install" in refused("slab STRIP --epsilon 1 --out a.png --ledger study.ledger")
    assert ledger.spent == 0


def test_control_characters_in_an_error_stay_on_one_line(refused):
    assert "\x1b" not in refused("slab STRIP --epsilon 1 --out 'a\n\x1b[2J.txt'")


def test_one_persons_stray_rows_do_not_stop_a_run_by_person(run, refused):
    rows = [f"0.5,{who}" for who in range(1000)] + ["9,ann"] * 1001
    Path("strays.csv").write_text("\n".join(["x,who", *rows]))
    line = "width strays.csv --epsilon 1 --bound"
    assert run(f"{line} x=0:1 --person who")[0] == 0
    assert "most rows are unusable" in refused(f"{line} x=0:1 --person row")
    assert "most people's rows are unusable" in refused(f"{line} x=8:10 --person who")
