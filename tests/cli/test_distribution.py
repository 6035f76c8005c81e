"""Releasing a distribution on the command, and writing its synthetic rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dpwidth

FLAGS = "t.csv --bound age=0:120 --bound weight=0:300 --bound visits=0:9 --person row --epsilon 2"


@pytest.fixture(autouse=True)
def table(folder):
    age, weight, visits = np.random.default_rng(0).normal(size=(3, 4000))
    old = np.arange(4000) % 2
    columns = {
        "age": 30 + 40 * old + 5 * age,
        "weight": 70 + 9 * weight,
        "visits": 1 * (visits > 0),
    }
    pd.DataFrame(columns | {"site": np.array(["a", "b"])[old]}).to_csv("t.csv", index=False)


def test_rows_of_each_group_are_written_under_their_names(run, ledger):
    groups = "--by site --group a --group b --group nil"
    line = f"distribution {FLAGS} {groups} --whole visits --ledger study.ledger --seed 1"
    status, out, _ = run(f"{line} --out d.json --out d.svg")
    assert (status, dpwidth.Ledger("study.ledger").remaining) == (0, 1)
    assert "age: median" in out
    assert run("sample d.json --n 1000 --whole age --out s.csv").status == 0
    rows = pd.read_csv("s.csv")
    assert (len(rows), [*rows]) == (1000, ["age", "weight", "visits", "site", "synthetic"])
    assert [kind.kind for kind in rows.dtypes[:3]] == ["i", "f", "i"]
    assert rows.groupby("site").age.median().to_dict() == pytest.approx({"a": 30, "b": 70}, abs=2)
    assert "among the columns" in run("sample d.json --whole site --out other.csv").err
    assert not Path("other.csv").exists()


def test_an_unknown_whole_column_costs_nothing(refused, ledger):
    assert "whole must be" in refused(f"distribution {FLAGS} --whole x --ledger study.ledger")
    assert dpwidth.Ledger("study.ledger").remaining == 3
