"""Choropleths in words, pictures and tables; and every count names what it counts."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.cli import main
from dpwidth.geometry.districts import Districts
from dpwidth.present import count_tables
from dpwidth.present.district_names import names_of
from dpwidth.present.plan import plan_sentences
from dpwidth.present.presenter import presenter
from dpwidth.present.text import caption
from dpwidth.terms.fields import Field

BOUNDS = {"x": (0, 3), "y": (40, 41)}
OWN = [
    {"code": "007", "name": "=West <b>", "count": 2**60 + 1, "kind": "old"},
    {"code": "008", "name": "Middle", "count": None, "kind": "old"},
    {"code": "009", "name": "Beyond", "count": 3, "kind": "new"},
]
FLAGS = "cases.csv --lonlat --bound x=0:3 --bound y=40:41 --epsilon 1 --person address"
QUARTERS = "--districts areas.geojson --period date=quarter:2024-Q1:2024-Q3"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """400 addresses in each of three squares, with a theft a quarter; in Q3, three in the west."""
    folder = tmp_path_factory.mktemp("counts")
    features = [
        {
            "type": "Feature",
            "properties": own,
            "geometry": shapely.box(x, 40, x + 1, 41).__geo_interface__,
        }
        for own, x in zip(OWN, (0, 1, 5), strict=True)
    ]
    (folder / "areas.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    rows = [
        f"{address},theft,2024-{month:02}-15,{address // 400 + 0.5},40.5\n"
        for address in range(1200)
        for month in (1, 4, 7, *(8, 9) * (address < 400))
    ]
    (folder / "cases.csv").write_text("address,kind,date,x,y\n" + "".join(rows))
    return folder


@pytest.fixture(autouse=True)
def within(folder, monkeypatch):
    monkeypatch.chdir(folder)


def made(folder, call=dpwidth.choropleth, by=None, groups=None, epsilon=1, **keywords):
    terms = {"person": "address", "lonlat": True, "seed": 1, **keywords}
    if call is dpwidth.choropleth:
        terms["districts"] = folder / "areas.geojson"
    if by is None:
        return call(folder / "cases.csv", BOUNDS, epsilon, **terms)
    return dpwidth.by_group(
        call, folder / "cases.csv", BOUNDS, epsilon, by=by, groups=groups, **terms
    )


@pytest.fixture(scope="module")
def crossed(folder):
    by = ["kind", dpwidth.Period("date", "quarter", "2024-Q1", "2024-Q3")]
    return made(folder, by=by, groups={"kind": ["theft", "arson"]}, counting="rows", cap=5)


def test_the_words_name_the_districts_the_cap_and_who_is_in_none(folder):
    found = made(folder, counting="rows", cap=4)
    words = found.summary()
    assert (
        f"about {found.count - found.elsewhere:,} rows in 3 districts, at most 4 per address"
        in words
    )
    assert f"=West <b>: {found.counts[0]:,.0f} (" in words
    assert f"About {found.elsewhere:,} more are within the bounds but in no district" in words
    assert "Outside the bounds, and so not counted: 1 district." in words
    for text in (words, caption(found)):
        assert f"About {found.over_cap} were, and at most" in text
        assert "count after the cap has a 95% interval of ±25, for the privacy noise only" in text
        assert "Lengths" not in text


def test_the_table_keeps_the_users_fields_and_has_the_change(crossed):
    crossed.save("t.csv")
    with open("t.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [(row["kind_"], row["date"]) for row in rows[::3]] == list(crossed)
    assert [rows[0][name] for name in OWN[0]] == ["007", "'=West <b>", str(2**60 + 1), "old"]
    for name, column in [("counts", ""), ("noisy", "_noisy"), ("low", "_low"), ("high", "_high")]:
        truth = np.ravel([getattr(each, name) for each in crossed.values()])
        assert [float(row[f"count{column}_2"]) for row in rows] == pytest.approx(truth, abs=0.011)
    [marked] = [row for row in rows if row["change_marked_2"] == "True"]
    assert (marked["code"], marked["kind_"], marked["change_from_2"]) == ("007", "theft", "2024-Q2")
    assert float(marked["change_low_2"]) < 800 < float(marked["change_high_2"])
    assert {row["date"] for row in rows if row["change_2"]} == {"2024-Q3"}
    assert [row["in_bounds_2"] for row in rows[:3]] == ["True", "True", "False"]
    assert rows[0]["counted_2"] == "rows, at most 5 per address"


def test_the_map_files_hold_the_same_table(crossed):
    pyogrio = pytest.importorskip("pyogrio")
    crossed.save("t.gpkg")
    frame, stored = crossed.to_geopandas(), pyogrio.read_dataframe("t.gpkg")
    features = [each["properties"] for each in crossed.__geo_interface__["features"]]
    assert [{name: own[name] for name in OWN[0]} for own in features] == OWN * 6
    assert list(frame) == list(stored) == [*features[0], "geometry"]
    assert frame["count"][0] == 2**60 + 1
    assert list(frame.count_2) == list(stored.count_2) == [own["count_2"] for own in features]
    assert frame.geometry[2].equals(shapely.box(5, 40, 6, 41))
    assert frame.crs.is_geographic


def test_a_map_file_too_large_is_refused(crossed, monkeypatch):
    monkeypatch.setattr(count_tables, "MOST_CORNERS", 89)
    with pytest.raises(ValueError, match=r"90 corners.*write \.csv"):
        crossed.save("large.geojson")


def test_the_picture_has_the_changes_and_then_the_counts(crossed):
    panels = presenter(crossed).fills()
    assert [each.title for each in panels[:3]] == ["theft", "arson", "theft, 2024-Q1"]
    assert [each.diverging for each in panels] == [True] * 2 + [False] * 6
    assert panels[0].marked.tolist() == [True, False, False]
    assert panels[-1].label == "rows, at most 5 per address"
    chosen = crossed.change(("theft", "2024-Q1"), ("theft", "2024-Q3")).plot()
    assert "change from 2024-Q1 to 2024-Q3" in chosen.texts[0].get_text()
    assert len(chosen.findobj(lambda artist: artist.get_gid() == "marked")) == 1


def test_the_report_has_the_tables_as_text(crossed, folder):
    crossed.save("t.html")
    page = (folder / "t.html").read_text("utf-8")
    assert "<bdi>=West &lt;b&gt;</bdi>" in page
    assert "that the privacy noise cannot explain" in page
    assert "one group only" not in page


def test_an_empty_group_has_no_largest_district(crossed):
    assert crossed.summary().count("none stands out from the noise") == 3
    assert "No district's count stands out" in crossed["arson", "2024-Q1"].summary()


def test_many_districts_give_few_lines_and_rows(crossed):
    one, values = crossed["theft", "2024-Q1"], np.arange(3000.0)
    many = Districts([shapely.box(x / 1000, 40, x / 1000 + 0.001, 41) for x in range(3000)])
    large = replace(one, districts=many, counts=values, noisy=values)
    assert len(large.summary().splitlines()) < 20
    assert "district 2999: 2,999 (" in large.summary()
    [listing] = presenter(large).listings()
    assert len(listing.rows) == 300
    assert listing.title.startswith("The largest 300 of 3,000 districts")


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({}, ["district 0", "district 1", "district 2"]),
        ({"id": ["07", "08", "09"]}, ["district 07", "district 08", "district 09"]),
        (
            {"state_name": ["S"] * 3, "code": ["E1", "E2", "E3"], "LAD21NM": list("abc")},
            list("abc"),
        ),
        ({"id": [4, 5, 6], "Name": ["a", "a", "b\n"]}, ["a [4]", "a [5]", "b"]),
    ],
)
def test_districts_are_called_by_name_or_else_by_id(fields, names):
    fields = {name: Field.of(values) for name, values in fields.items()}
    assert names_of(Districts([shapely.box(0, 0, 1, 1)] * 3, None, fields)) == names


def test_a_heat_map_says_that_it_counts_rows(folder):
    found = made(folder, dpwidth.heatmap, counting="rows", cap=4)
    assert f"about {found.count:,} rows, at most 4 per address" in found.summary()
    assert presenter(found).cells().label == "rows per km², at most 4 per address"
    assert presenter(found).cells().properties["counted"] == "rows, at most 4 per address"


def test_only_a_shapes_count_is_of_those_assigned(folder):
    by = ["kind", dpwidth.Period("date", "quarter", "2024-Q1", "2024-Q2")]
    maps, boxes = (
        made(folder, c, by, {"kind": ["theft"]}, 9) for c in (dpwidth.heatmap, dpwidth.box)
    )
    assert "Each address counts 1 in each of its groups" in maps.summary()
    assert "random" not in maps.summary() + maps["theft", "2024-Q1"].summary()
    assert "not its group's size" in caption(boxes)
    assert boxes.summary().count(") assigned to it") == 2
    own = boxes.__geo_interface__["features"][0]["properties"]
    assert (own["group"], own["kind_"], own["date"]) == ("theft, 2024-Q1", "theft", "2024-Q1")
    assert own["counted"] == "people assigned to the group"


def test_a_plan_says_what_it_counts():
    plan = dpwidth.plan(BOUNDS, 1, kind="choropleth", counting="rows", cap=4)
    words = " ".join(plan_sentences(plan))
    assert "80 rows in a district up. That is with ids, and at most 4 rows per person." in words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("heatmap --out no.csv", "this heatmap is no table"),
        (f"choropleth {QUARTERS} --compare 2024-Q1 2024-Q4", "no column lists both"),
        ("choropleth --districts areas.geojson --compare a b", "add --by"),
    ],
)
def test_the_command_refuses_before_the_charge(line, message, tmp_path, capsys):
    ledger = dpwidth.Ledger.create(tmp_path / "study.ledger", 1)
    assert main([*line.split(), *FLAGS.split(), "--ledger", str(ledger.path)])
    assert message in capsys.readouterr().err
    assert ledger.spent == 0


def test_compare_chooses_the_change_when_releasing_and_afterwards(folder, capsys):
    compare = "--compare date=2024-Q3 date=2024-Q1 --out"
    assert not main(f"choropleth {FLAGS} {QUARTERS} {compare} a.csv --out a.json".split())
    assert "Change from 2024-Q3 to 2024-Q1" in capsys.readouterr().out
    assert not main(["plot", "a.json", "--compare", "2024-Q3", "2024-Q1", "--out", "b.csv"])
    assert (folder / "a.csv").read_bytes() == (folder / "b.csv").read_bytes()
