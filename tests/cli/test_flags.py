"""--adjacency, --coverage and --scale are the library's keywords, and --scale is suggested."""

import json

import pytest

import dpwidth

BOUNDS = {"x": (-1, 1), "y": (-1, 1)}


@pytest.mark.parametrize(
    ("name", "flags", "keywords"),
    [
        ("width", "--adjacency add-remove", {"adjacency": "add-remove"}),
        ("width", "--scale bounds", {"scale": "bounds"}),
        ("slab", "--scale y=0.1 --scale x=3", {"scale": [3, 0.1]}),
        ("slab", "--coverage 0.9", {"coverage": 0.9}),
        ("box", "--coverage 97.5%", {"coverage": 0.975}),
    ],
)
def test_a_flag_is_its_keyword(run, strip, name, flags, keywords):
    expected = getattr(dpwidth, name)(strip, BOUNDS, 1, seed=1, **keywords)
    out = run(f"{name} STRIP --epsilon 1 --seed 1 --json {flags}").out
    assert json.loads(out) == expected.to_dict()


@pytest.mark.parametrize("name", ["slab", "box", "fatten", "outline", "describe", "plan"])
def test_a_shape_offers_a_coverage(run, name):
    assert "--coverage SHARE" in run(f"{name} --help").out


@pytest.mark.parametrize(
    ("flags", "suggested"),
    [
        ("--bound x=-1:1 --bound y=-10:10", True),
        ("--bound x=-1:1 --bound y=-9:9", False),
        ("--bound x=-1:1 --bound y=-10:10 --scale bounds", False),
        ("--bound x=-1:1 --bound y=-10:10 --lonlat", False),
        ("--bound x=-100:100", False),
    ],
)
@pytest.mark.parametrize("command", ["width strip.csv", "plan"])
def test_scale_is_suggested_for_sides_far_apart(run, command, flags, suggested):
    status, out, err = run(f"{command} {flags} --epsilon 1")
    assert (status, "--scale" in out, "--scale bounds" in err) == (0, False, suggested)


def test_the_suggestion_comes_before_the_charge(run, ledger, monkeypatch):
    spent = []
    monkeypatch.setattr("dpwidth.cli.notes.note", lambda remark: spent.append(ledger.spent))
    run("width strip.csv --bound x=-1:1 --bound y=-50:50 --epsilon 1 --ledger study.ledger")
    assert (spent, ledger.spent) == ([0], 1)
