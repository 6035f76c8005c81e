"""Several --by, --period and --cut, and the same in Python."""

import json
from collections import Counter
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import dpwidth
from dpwidth.cli.by_flags import grouping_of
from dpwidth.cli.group_flags import GroupFlags
from dpwidth.terms.by import checked_grouping
from dpwidth.terms.cuts import Cut
from dpwidth.terms.periods import Period

from support.clusters import local_cluster

# At this epsilon, the noise of a count is 0 but for a chance under 1 in a million.
TERMS = "--bound x=0:1 --epsilon 1000 --seed 1 --person row --json"
FLAGS = (
    "--by code --by region --group code=1.1 --group region=EU --group region=a=b --cut age=40 "
    "--period date=quarter:2024-Q1:2024-Q2 --date-order dmy"
)
QUARTERS = Period("date", "quarter", "2024-Q1", "2024-Q2", "dmy")


@pytest.fixture(autouse=True)
def table(folder):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2023-12-01") + pd.to_timedelta(rng.integers(240, size=600), "D")
    table = pd.DataFrame(
        {
            "x": rng.uniform(size=600).round(3),
            "code": rng.choice(["1.1", "2.5"], 600),
            "region": rng.choice(["EU", "a=b", "other"], 600),
            "age": rng.integers(38, 42, 600),
            "date": days.strftime("%d/%m/%Y"),
        }
    )
    table.to_csv("rows.csv", index=False)
    return table


def truth(table):
    quarters = pd.to_datetime(table.date, dayfirst=True).dt.to_period("Q").dt.strftime("%Y-Q%q")
    ages = np.where(table.age < 40, "under 40", "40 and over")
    counts = Counter(zip(table.code, table.region, ages, quarters, strict=True))
    return {
        ("1.1", region, age, quarter): counts["1.1", region, age, quarter]
        for region in ("EU", "a=b")
        for age in ("under 40", "40 and over")
        for quarter in ("2024-Q1", "2024-Q2")
    }


def counts(ran):
    assert ran.status == 0, ran.err
    return dpwidth.from_dict(json.loads(ran.out)).counts


def test_the_command_counts_every_crossed_group(run, table):
    assert [*counts(run(f"width rows.csv {TERMS} {FLAGS}")).items()] == [*truth(table).items()]


def test_a_cluster_does_and_tells_of_unreadable_dates(run, table):
    Path("parts").mkdir()
    table[:300].to_parquet("parts/a.parquet")
    pd.concat([table[300:], table[:2].assign(date="30/02/2024")]).to_parquet("parts/b.parquet")
    with local_cluster(processes=False) as cluster:
        ran = run(f"width parts {TERMS} {FLAGS} --scheduler {cluster.scheduler_address}")
    assert counts(ran) == truth(table)
    assert "2 of 602 rows in no group: 2 with an unreadable date, such as '30/02/2024'" in ran.err


@pytest.mark.parametrize("route", ["frame", "Dask", "path", "arrays"])
def test_the_call_does(route, table):
    by = ["code", "region", Cut("age", [40]), QUARTERS]
    points = {"frame": table, "Dask": dd.from_pandas(table, npartitions=3), "path": "rows.csv"}
    if route == "arrays":
        dates = Period(table.date.tolist(), "quarter", "2024-01", "2024-06-30", "dmy")
        by = [table.code.to_numpy(), table.region, Cut(table.age.to_numpy(), [40]), dates]
    groups = {"region": ["EU", "a=b"], "code": ["1.1"]}
    terms = {"by": by, "groups": groups, "person": "row", "seed": 1}
    rows = points.get(route, table[["x"]].to_numpy())
    found = dpwidth.by_group(dpwidth.width, rows, {"x": (0, 1)}, 1000, **terms)
    assert found.counts == truth(table)
    assert found.by_columns[:2] == ("code", "region")


def test_a_column_may_be_cut_released_and_compared_at_once(run, table):
    flags = "--bound age=0:99 --cut age=40 --where age!=41 --epsilon 1000 --seed 1 --person row"
    found = counts(run(f"width rows.csv {flags} --json"))
    assert found == {"under 40": sum(table.age < 40), "40 and over": sum(table.age == 40)}


def test_rows_that_where_leaves_out_put_no_date_in_doubt(run, table):
    table.assign(date=np.where(table.code == "1.1", "2024-05-06", "45322")).to_csv("rows.csv")
    line = f"width rows.csv {TERMS} --period date=year:2024:2024"
    assert counts(run(f"{line} --where code=1.1")) == {"2024": sum(table.code == "1.1")}
    assert counts(run(f"{line} --where date=2024-05-06")) == counts(run(f"{line} --keep-going"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--period date=month:2024:2024", "give --date-order dmy if"),
        ("--period date=month:2024:2024 --keep-going", "give --date-order dmy if"),
        ("--period date=month:2024:2024 --date-order mdy", "cannot be in the order mdy"),
        ("--period date=month:2042:2042 --date-order dmy", "has none from 2042-01 to 2042-12"),
        ("--period region=month:2024:2024", "too many rows have no usable date"),
        ("--period date=month:2024", "write COLUMN=UNIT:FIRST:LAST"),
        ("--period date=month:2024:2024 --date-zone Mars", "no time zone is named 'Mars'"),
        ("--period date=month:2024:2024 --group 2024-01", "list their own"),
        ("--date-order dmy", "need --period"),
        ("--cut age=40,18", "each above the one before"),
        ("--cut age=forty", "such as age=18,40,65"),
        ("--cut date=40", "too many rows have no usable number"),
        ("--by code --by region --group EU", "write --group COLUMN=NAME"),
        ("--by code --by region --group code=1.1", "--group region=NAME"),
        ("--by code --by code --group 1.1", "'code' twice"),
        ("--cut age=1,2,3 --period date=day:2015:2024", "4 x 3653 is 14,612"),
    ],
)
def test_a_slip_stops_before_the_charge(flags, cause, refused, ledger):
    terms = "--bound x=0:1 --epsilon 1 --person row --ledger study.ledger"
    assert cause in refused(f"width rows.csv {terms} {flags}")
    assert ledger.spent == 0


def test_a_name_may_hold_an_equals_sign():
    def lists(by, *group, **flags):
        return grouping_of(GroupFlags(by=by, group=list(group), **flags)).lists

    assert lists(["k"], "a=b", "k=5", "k<5") == (("a=b", "k=5", "k<5"),)
    assert lists(["k"], "k=a", "k=k=5", "k=") == (("a", "k=5", ""),)
    Path("list.txt").write_text("k=j\nb\n")
    assert lists(["k", "k=j"], "k=a", "k=j=a", groups=["k=j=list.txt"]) == (("a",), ("a", "b"))
    assert lists(["d", "k"], "a", period=["d=year:2024:2024"]) == (("2024",), ("a",))


@pytest.mark.parametrize(
    ("by", "groups", "cause"),
    [
        (["a", "b"], {"a": [1]}, "a list for 'b'"),
        (["a"], {"a": [1], "b": [1]}, "'b', which is not in by"),
        (["a", "b", QUARTERS], [1], "must be a dict"),
        (["a", "b"], [(1, 2)], "groups as a dict"),
        (["a", QUARTERS], {"a": [1], "date": ["2024-Q1"]}, "lists its own"),
        (QUARTERS, ["2024-Q1"], "lists its own"),
        ([QUARTERS, Cut("date", [1])], None, "'date' twice"),
    ],
)
def test_lists_that_do_not_fit_the_columns_are_refused(by, groups, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        checked_grouping(by, groups)


def test_a_list_of_columns_with_one_list_of_groups_is_told_what_to_give(table):
    terms = {"by": ["code", "region"], "groups": ["EU"], "person": "row"}
    for points in (table, "rows.csv"):
        with pytest.raises((TypeError, ValueError), match="give groups as a dict"):
            dpwidth.by_group(dpwidth.width, points, {"x": (0, 1)}, 1, **terms)
