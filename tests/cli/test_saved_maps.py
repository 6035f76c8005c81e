"""Making a heat map on the command, and reading counts, points and contours off it."""

import csv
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
        "strip.csv": "no geometry",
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
