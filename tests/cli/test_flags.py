"""Flags are the library's keywords, each is given once, and --scale is suggested."""

import json

import pytest
import typer

import dpwidth
from dpwidth.cli.commands import app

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
@pytest.mark.parametrize("command", ["width strip.csv --person row", "plan"])
def test_scale_is_suggested_for_sides_far_apart(run, command, flags, suggested):
    status, out, err = run(f"{command} {flags} --epsilon 1")
    assert (status, "--scale" in out, "--scale bounds" in err) == (0, False, suggested)


def test_the_suggestion_comes_before_the_charge(run, ledger, monkeypatch):
    spent = []
    monkeypatch.setattr("dpwidth.cli.notes.note", lambda remark: spent.append(ledger.spent))
    run(
        "width strip.csv --person row --bound x=-1:1 --bound y=-50:50 --epsilon 1 "
        "--ledger study.ledger"
    )
    assert (spent, ledger.spent) == ([0], 1)


def test_two_columns_of_ids_stop_before_the_charge(run, ledger):
    flags = "--person who --person=x --ledger study.ledger"
    status, out, err = run(f"heatmap STRIP --epsilon 1 {flags}")
    assert (status, out, ledger.spent) == (2, "", 0)
    assert "--person is given 2 times, but only one column is supported" in err


def test_every_subcommand_refuses_a_second_value(refused):
    commands = dict(typer.main.get_command(app).commands)
    commands |= {f"budget {name}": each for name, each in commands.pop("budget").commands.items()}
    for name, command in commands.items():
        flags = [each for each in command.params if each.opts[0].startswith("--")]
        flag = next(each for each in flags if not (each.multiple or each.is_flag)).opts[0]
        assert f"{flag} is given 2 times" in refused(f"{name} {flag} 1 {flag} 2")


def test_a_switch_may_be_repeated_and_a_value_may_look_like_a_flag(run):
    assert run("plan --bound x=0:1 --bound y=0:1 --epsilon 1 --json --json").status == 0
    assert "times" not in run("plan --bound x=0:1 --epsilon 1 --kind --kind").err
