"""Making a heat map on the command, and reading counts, points and contours off it."""

import csv
import dataclasses
import io
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely

import dpwidth

HALVES = [shapely.box(-1, -1, 0, 1), shapely.box(0, -1, 1, 1)]


def districts(name, shapes=HALVES, crs="EPSG:4326", **options):
    fields = {"name": ['West, "old"', "East"], "people": [1, 2]}
    table = geopandas.GeoDataFrame(fields, geometry=shapes, crs="EPSG:4326")
    table.to_crs(crs).to_file(name, **options)


@pytest.fixture
def saved(run):
    assert run("heatmap STRIP --lonlat --epsilon 1 --seed 1 --out map.json").status == 0


@pytest.mark.usefixtures("saved")
def test_districts_get_their_people_in_any_format_and_crs(run, strip):
    districts("d.geojson")
    districts("d.shp", crs="EPSG:3857")
    status, out, err = run("count map.json d.geojson")
    west, _ = csv.DictReader(io.StringIO(out))
    assert (status, west["name"], west["people"]) == (0, 'West, "old"', "1")
    assert abs(int(west["people_2"]) - (strip[:, 0] < 0).sum()) <= int(west["people_error_2"]) < 200
    assert "NOT PRIVATE" in err
    for name in ("c.geojson", "c.gpkg"):
        assert run(f"count map.json d.shp --out {name}").status == 0
        assert geopandas.read_file(name).people_2[0] == int(west["people_2"])


@pytest.mark.usefixtures("saved")
def test_bad_districts_are_refused_by_their_cause(run):
    districts("two.gpkg", layer="a")
    districts("two.gpkg", layer="b")
    districts("spots.geojson", shapely.centroid(HALVES))
    Path("broken.geojson").write_text("{")
    for rest, cause in {
        "two.gpkg": "it has a, b",
        "two.gpkg --layer a --out two.gpkg": "overwrite an input",
        "spots.geojson": "Point, which has no area",
        "broken.geojson": "cannot read",
        "strip.csv": "give GeoJSON",
    }.items():
        status, out, err = run(f"count map.json {rest}")
        assert (status, out, cause in err) == (1, "", True)


@pytest.mark.parametrize("flags", ["--lonlat", "--scale x=2 --scale y=5"])
def test_a_saved_region_gives_points_and_contours_in_the_users_coordinates(run, strip, flags):
    assert run(f"region STRIP {flags} --epsilon 1 --seed 1 --out r.json").status == 0
    assert run("sample r.json --n 500 --seed 1 --out s.csv").status == 0
    assert Path("s.csv").read_text().startswith("x,y,synthetic\n")
    points, marks = np.hsplit(np.loadtxt("s.csv", delimiter=",", skiprows=1), [2])
    assert (marks == 1).all()
    assert points.shape == (500, 2)
    assert abs(points).mean(axis=0) == pytest.approx(abs(strip).mean(axis=0), rel=0.1)
    assert run("contours r.json --share 80% --out c.gpkg").status == 0
    [contour] = geopandas.read_file("c.gpkg").geometry
    assert shapely.contains_xy(contour, *strip.T).mean() == pytest.approx(0.8, abs=0.1)


def test_a_samples_names_are_no_formulas_and_its_mark_is_a_column_of_its_own(run, strip):
    dpwidth.heatmap(strip, {"=x": (-1, 1), "synthetic": (-1, 1)}, 1, seed=1).save("map.json")
    assert run("sample map.json --n 1 --out s.csv").status == 0
    assert Path("s.csv").read_text().startswith("'=x,synthetic,synthetic_\n")


def test_a_release_without_a_map_is_refused(run, refused):
    run("diameter STRIP --epsilon 1 --seed 1 --out d.json")
    assert "no heat map" in refused("sample d.json --out s.csv")


@pytest.fixture
def by_group(run, strip):
    """The west is in group 1 of "=a", the east in its group 2, and "b" is empty."""
    import pandas

    table = pandas.DataFrame({"x": strip[:, 0], "y": strip[:, 1], "name": "=a"})
    table["half"] = 1 + (table.x > 0)
    groups, bounds = {"name": ["=a", "b"], "half": [1, 2]}, {"x": (-1, 1), "y": (-1, 1)}
    made = dpwidth.by_group(
        dpwidth.heatmap,
        table,
        bounds,
        2,
        person="row",
        by=list(groups),
        groups=groups,
        lonlat=True,
        seed=1,
    )
    made.save("groups.json")
    districts("d.geojson")
    return made


def test_counts_by_group_are_in_long_form(run, by_group):
    rows = list(csv.DictReader(io.StringIO(run("count groups.json d.geojson").out)))
    assert [(row["name_"], row["half"]) for row in rows[::2]] == [
        (name, half) for name in ("'=a", "b") for half in "12"
    ]
    assert [row["too_few_2"] for row in rows] == ["False"] * 4 + ["True"] * 4
    expected = np.ravel([each.count_in(HALVES).people for each in by_group.values()])
    assert [int(row["people_2"]) for row in rows] == pytest.approx(expected, abs=0.6)


def test_points_and_contours_by_group_leave_out_groups_of_too_few(run, by_group):
    status, _, err = run("sample groups.json --n 1001 --seed 1 --out s.csv")
    assert (status, "left out: b/1, b/2" in err) == (0, True)
    rows = list(csv.DictReader(io.StringIO(Path("s.csv").read_text())))
    assert (len(rows), list(rows[0])) == (1001, ["x", "y", "name", "half", "synthetic"])
    assert np.mean([row["half"] == "12"[float(row["x"]) > 0] for row in rows]) > 0.95
    west = by_group["=a", 1].count / (by_group["=a", 1].count + by_group["=a", 2].count)
    assert sum(row["half"] == "1" for row in rows) == pytest.approx(1001 * west, abs=1)
    assert run("contours groups.json --share 50% --out c.gpkg").status == 0
    found = geopandas.read_file("c.gpkg")
    assert (found["half"].tolist(), found["name"].tolist()) == ([1, 2], ["=a"] * 2)
    assert (shapely.get_x(shapely.centroid(found.geometry.to_numpy())) > 0).tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("terms", "columns"),
    [
        ({"counting": "rows", "cap": 38, "over_cap": 5}, "rows,rows_error,cap"),
        ({"in_group": True, "by_person": True}, "people_assigned,people_assigned_error"),
    ],
)
def test_a_column_is_named_for_what_it_counts(run, strip, terms, columns):
    made = dpwidth.heatmap(strip, [(-1, 1)] * 2, 1, lonlat=True, seed=1)
    dataclasses.replace(made, **{"by_person": True} | terms).save("map.json")
    geopandas.GeoSeries(HALVES, crs=4326).to_file("d.geojson")
    assert run("count map.json d.geojson").out.splitlines()[0] == f"id,{columns}"
