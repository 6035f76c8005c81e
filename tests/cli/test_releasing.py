"""Each subcommand gives the library's release, and tells the data holder what it did."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import dpwidth

BOUNDS = {"x": (-1, 1), "y": (-1, 1)}


@pytest.mark.parametrize(
    "name", ["slab", "width", "diameter", "box", "fatten", "outline", "describe"]
)
def test_a_subcommand_prints_and_saves_the_library_release(run, strip, name):
    keywords = {"epsilon": 2, "gamma": 0.1, "beta": 0.01, "outliers": 2, "seed": 7}
    if name == "outline":
        del keywords["gamma"]
    flags = " ".join(f"--{keyword} {value}" for keyword, value in keywords.items())
    expected = getattr(dpwidth, name)(strip, BOUNDS, **keywords)
    status, out, err = run(f"{name} STRIP {flags} --out saved.json")
    assert status == 0
    assert dpwidth.load("saved.json") == expected
    assert out.startswith("NOT PRIVATE")
    assert all(part in out for part in ("Found: ", "probability 0.01", "Spent: epsilon = 2."))
    assert err.splitlines()[0] == "confidential: read 4,000 rows and dropped none"


def test_json_is_all_of_standard_output(run, strip):
    out = run("slab STRIP --epsilon 1 --seed 1 --json").out
    assert out == dpwidth.slab(strip, BOUNDS, 1, seed=1).to_json() + "\n"


def test_unseeded_runs_differ_and_are_not_marked(run):
    first, second = (run("slab STRIP --epsilon 1 --json").out for _ in range(2))
    assert first != second
    assert "NOT PRIVATE" not in first + run("slab STRIP --epsilon 1").out


def test_person_protects_people(run, strip):
    out = run("slab STRIP --epsilon 1 --seed 1 --person who --out s.json").out
    people = np.arange(len(strip)) // 5
    assert dpwidth.load("s.json") == dpwidth.slab(strip, BOUNDS, 1, person=people, seed=1)
    assert "each person, with all their rows" in out


def test_svt_is_a_method_of_width(run, strip):
    out = run("width STRIP --epsilon 1 --seed 1 --method svt --json").out
    assert json.loads(out) == dpwidth.width(strip, BOUNDS, 1, seed=1, method="svt").to_dict()


def test_paper_is_a_method_of_slab(run, strip):
    Path("few.csv").write_text("".join(Path("strip.csv").read_text().splitlines(True)[:13]))
    out = run(
        "slab few.csv --bound x=-1:1 --bound y=-1:1 --epsilon 1e6 --gamma 1 --seed 1 --json "
        "--method paper --tau 2^-8 --person row"
    ).out
    expected = dpwidth.paper.slab(strip[:12], BOUNDS, 1e6, gamma=1, seed=1, tau=2**-8)
    assert json.loads(out) == expected.to_dict()


def test_plan_needs_no_file(run):
    expected = dpwidth.plan(BOUNDS, 0.5)
    line = "plan --bound x=-1:1 --bound y=-1:1 --epsilon 0.5"
    assert json.loads(run(f"{line} --json").out) == expected.to_dict()
    assert f"at most {expected.max_outside} people" in run(line).out


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("x|y\n0,5|0,25\n", "--delimiter '|' --decimal ,"),
        ("9,0.25,0.5\n", "--no-header --column x=3 --column y=2"),
        ("x,y\nx,y\n0.5,0.25\n", "--skip 1"),
        ("x,y,note\n0.5,0.25,é\n", "--encoding latin-1"),
        ('note,x,y\n"open,0.5,0.25\n', "--no-quotes"),
        ('{"x": 0.5, "y": 0.25}\n', "--format jsonl"),
    ],
)
def test_reader_flags_reach_the_reader(run, text, flags):
    Path("table.txt").write_bytes(text.encode("latin-1"))
    line = "width table.txt --bound x=0.4:0.6 --bound y=0.2:0.3 --epsilon 1 --person row"
    ran = run(f"{line} {flags}")
    assert ran.err.splitlines()[0] == "confidential: read 1 row and dropped none"


def test_dropped_rows_are_told_to_the_holder_and_leave_no_trace_in_the_release(run):
    line = "slab STRIP --epsilon 1 --seed 1 --person who"
    clean = run(line)
    with Path("strip.csv").open("a") as file:
        file.write("NA,0,a\n" * 3 + "0,7,b\n" * 2 + "0,0,\n")
    dirty = run(line)
    assert dirty.out == clean.out
    assert dirty.err == (
        "confidential: read 4,006 rows and dropped 6 (3 with x missing or not a number, "
        "2 with y outside -1:1, 1 with no person id)\n"
    )


def test_too_few_people_are_told_an_epsilon_that_would_do(run):
    line = "slab STRIP --person who --seed 1 --json --epsilon"
    weak = run(f"{line} 0.2")
    assert "confidential: too few people" in weak.err
    assert "there are 800" in weak.err
    better = run(f"{line} {re.search(r'--epsilon ([0-9.]+)', weak.err)[1]}")
    assert "too few" not in better.err
    assert 40 <= json.loads(better.out)["max_outside"] <= 88


def test_an_empty_table_is_released_but_not_charged_unasked(run, refused, ledger):
    Path("strip.csv").write_text("x,y\n")
    status, out, err = run("slab STRIP --epsilon 1")
    assert (status, "Spent: " in out, "use more data" in err) == (0, True, True)
    assert "no rows" in refused("slab STRIP --epsilon 1 --ledger study.ledger")
    assert ledger.spent == 0


def test_keep_going_releases_although_most_rows_are_dropped(run):
    line = "width strip.csv --bound x=0.4:1 --bound y=-1:1 --epsilon 1 --person row"
    status, _, err = run(f"{line} --keep-going")
    assert status == 0
    assert "with x outside 0.4:1" in err
