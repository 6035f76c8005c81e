"""--by, --group and --groups."""

import json
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest

import dpwidth

from support.clusters import local_cluster

BOUNDS = {"longitude": (0, 10), "latitude": (40, 50)}
TERMS = "--lonlat --bound longitude=0:10 --bound latitude=40:50 --epsilon 1 --seed 1"
BY = "--by kind --group a --group 7"
WIDTH = f"width rows.csv {TERMS} --person row"


@pytest.fixture(autouse=True)
def table(folder):
    rng = np.random.default_rng(0)
    kind = np.array(["a", "7", "other"])[rng.choice(3, 900, p=[0.2, 0.1, 0.7])]
    east, north = rng.uniform(1, 2, (2, 900)).round(5)
    rows = {"longitude": east * (1 + (kind == "a")), "latitude": (40 + north).round(5)}
    table = pd.DataFrame(rows | {"kind": kind, "who": rng.integers(200, size=900)})
    table.to_csv("rows.csv", index=False)
    return table


def expected(table):
    keywords = {"by": "kind", "groups": ["a", "7"], "person": "who", "lonlat": True, "seed": 1}
    return dpwidth.by_group(dpwidth.width, table, BOUNDS, 1, **keywords).to_dict()


def geometries(table):
    places = geopandas.points_from_xy(table.longitude, table.latitude)
    return geopandas.GeoDataFrame(table[["kind", "who"]], geometry=places, crs=4326)


WRITERS = {
    "rows.csv.gz": lambda table, path: table.to_csv(path, index=False),
    "rows.parquet": lambda table, path: table.to_parquet(path),
    "rows.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "rows.xlsx": lambda table, path: table.to_excel(path, index=False),
    "rows.geojson": lambda table, path: geometries(table).to_file(path),
    "rows.gpkg": lambda table, path: geometries(table).to_file(path),
    "places.parquet": lambda table, path: geometries(table).to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_release_of_the_call(run, table, name):
    WRITERS[name](table, name)
    status, out, err = run(f"width {name} {TERMS} {BY} --person who --json")
    assert status == 0, err
    assert json.loads(out) == expected(table)


def test_a_cluster_gives_it_too(run, table):
    Path("parts").mkdir()
    for part in range(3):
        table[300 * part :][:300].to_parquet(f"parts/{part}.parquet")
    with local_cluster(processes=False) as cluster:
        address = cluster.scheduler_address
        out = run(f"width parts {TERMS} {BY} --person who --json --scheduler {address}").out
        line = f"width parts {TERMS} --person who --scheduler {address}"
        assert "some have 'a'" in run(f"{line} --by kind --group 7 --group A").err
        assert "some rows have 'other'" in run(f"{line} --where kind!=Other").err
    assert json.loads(out) == expected(table)


def test_an_array_file_names_groups_by_number(run):
    np.save("rows.npy", [[0.5, 1], [0.5, 1], [0.5, 2], [0.5, 3]])
    line = "width rows.npy --column x=1 --column g=2 --bound x=0:1 --epsilon 10000 --json"
    members = json.loads(run(f"{line} --person row --by g --group 1 --group 2").out)["members"]
    assert [(each["name"], each["count"]) for each in members] == [("1", 2), ("2", 1)]


def test_it_is_one_charge_and_one_file_and_the_rest_is_confidential(run, table, ledger):
    Path("list.txt").write_text("7\nA\n")
    line = f"region rows.csv {TERMS} --by kind --group a --groups list.txt --ledger study.ledger"
    status, out, err = run(f"{line} --person row --out all.json --out all.geojson")
    assert (status, ledger.spent, len(ledger.entries())) == (0, 1, 1)
    assert list(dpwidth.load("all.json")) == ["a", "7", "A"]
    features = json.loads(Path("all.geojson").read_text())["features"]
    assert [each["properties"]["group"] for each in features] == ["a", "7", "A"]
    others = (table.kind == "other").sum()
    assert f"confidential: read 900 rows and dropped {others} ({others} in no listed group)" in err
    assert "confidential: no kept row has kind 'A': check the spelling" in err
    assert "too few rows in 'a', '7', 'A', since a group needs about" in err
    assert "too few" in out
    assert "other" not in out


def test_where_and_by_work_together(run, table):
    line = f"{WIDTH.replace('epsilon 1', 'epsilon 10000')} {BY} --where who!=3 --where kind!=7"
    members = json.loads(run(f"{line} --json").out)["members"]
    kept = len(table.query("kind == 'a' and who != 3"))
    assert [each["count"] for each in members] == [kept, 0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--by kind", "mere presence in a release could show that one person is in the data"),
        ("--group a", "need --by COLUMN"),
        ("--by kind --group a --group a", "'a' is listed twice"),
        ("--by knid --group a", "knid"),
        ("--by kind --groups missing.txt", "cannot read the list of groups in missing.txt"),
        ("--by kind --groups wide.txt", "wide.txt is not UTF-8 text"),
        ("--by kind --groups empty.txt", "the list of groups is empty"),
        ("--by kind --groups list.json --out list.json", "would overwrite an input"),
        ("--by kind --group b", "no row is in a listed group, so nothing was spent"),
        ("--by kind --group a --group 7.0", "(confidential: some have '7')"),
        (f"{BY} --out widths.geojson", "a width is a number"),
    ],
)
def test_a_mistake_costs_nothing(refused, ledger, flags, message):
    Path("wide.txt").write_text("a\n", "utf-16")
    Path("empty.txt").write_text("kind\n\n")
    Path("list.json").write_text("a\n")
    assert message in refused(f"{WIDTH} {flags} --ledger study.ledger")
    assert ledger.spent == 0


def test_a_plan_for_groups_is_that_of_one_at_half_of_epsilon(run, refused):
    line = "plan --kind heatmap --bound x=0:1 --bound y=0:1 --people 900"
    grouped = json.loads(run(f"{line} --epsilon 1 --groups 7 --json").out)
    alone = json.loads(run(f"{line} --epsilon 0.5 --adjacency add-remove --json").out)
    assert grouped["people_needed"] == alone["people_needed"]
    assert grouped["epsilon_needed"] == pytest.approx(2 * alone["epsilon_needed"], rel=0.1)
    assert (
        "At epsilon = 1, in each of 7 groups, heatmap" in run(f"{line} --epsilon 1 --groups 7").out
    )
    assert "from 1 to 10,000" in refused(f"{line} --epsilon 1 --groups 0")
