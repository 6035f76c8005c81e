"""Saving a release, and its shapes in a GIS."""

import json
import sys
from dataclasses import replace

import geopandas
import numpy as np
import pytest
import shapely

import dpwidth

from support.written import box_at, grouped, releases

ITALY = [(0, 30), (30, 50)]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.json", b"{"),
        ("a.geojson", b'{"type": "FeatureCollection"'),
        ("a.GPKG", b"SQLite format 3"),
        ("a.png", b"\x89PNG"),
        ("a.svg", b"<?xml"),
        ("a.html", b"<!DOCTYPE html>"),
    ],
)
def test_the_ending_picks_the_format_and_an_old_file_is_replaced(tmp_path, name, start):
    (tmp_path / name).write_text("old")
    box_at(12, 42, ITALY).save(str(tmp_path / name))
    assert (tmp_path / name).read_bytes().startswith(start)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_saved_json_loads(tmp_path):
    release = releases(2)["description"]
    release.save(tmp_path / "a.json")
    assert dpwidth.load(tmp_path / "a.json") == release


def test_saving_over_another_release_keeps_both(tmp_path, caplog):
    old, new = releases(2)["slab"], releases(2)["box"]
    for release in (old, old, new, new):
        release.save(tmp_path / "a.json")
    [aside] = tmp_path.glob("a-earlier-*.json")
    assert (dpwidth.load(aside), dpwidth.load(tmp_path / "a.json")) == (old, new)
    assert len(list(tmp_path.iterdir())) == 2
    [notice] = caplog.messages
    assert aside.name in notice


def test_a_release_that_this_version_cannot_load_is_kept_as_well(tmp_path):
    later = json.dumps(releases(2)["slab"].to_dict() | {"format_version": 99})
    (tmp_path / "a.json").write_text(later)
    releases(2)["box"].save(tmp_path / "a.json")
    assert [path.read_text() for path in tmp_path.glob("a-earlier-*.json")] == [later]


@pytest.mark.parametrize(
    ("size", "kind", "name", "cause"),
    [
        (2, "box", "a.pdf", "wrong ending"),
        (2, "box", "a.geojson", "longitude and latitude"),
        (3, "box", "a.gpkg", "two columns"),
        (2, "width", "a.gpkg", "no place on a map"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, size, kind, name, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=cause):
        releases(size)[kind].save(tmp_path / name)
    assert (tmp_path / name).read_text() == "old"


@pytest.mark.parametrize(("lon", "bounds"), [(12, ITALY), (180, [(170, -170), (30, 50)])])
def test_a_geopackage_a_frame_and_geojson_agree(tmp_path, lon, bounds):
    box = box_at(lon, 42, bounds, coverage=0.95, min_coverage=0.9321)
    frames = [box.to_geopandas()]
    for name in ("a.gpkg", "a.geojson"):
        box.save(tmp_path / name)
        frames.append(geopandas.read_file(tmp_path / name))
    for frame in frames:
        assert frame.crs == "EPSG:4326"
        assert frame.geometry[0].equals(frames[0].geometry[0])
        assert frame.geometry[0].covers(shapely.Point(lon, 42))
        assert frame.epsilon.tolist() == [0.7]
        assert "at least 93.2% of the people" in frame.guarantee[0]


@pytest.mark.parametrize("kind", ["slab", "box", "outline"])
def test_off_the_globe_shapes_are_in_the_users_units(tmp_path, kind):
    release = releases(2, units=(2, 0.5), thinnest=1)[kind]
    release.save(tmp_path / "a.gpkg")
    points = np.random.default_rng(0).uniform(-5, 5, (500, 2))
    assert release.contains(points).any()
    for frame in (release.to_geopandas(), geopandas.read_file(tmp_path / "a.gpkg")):
        assert frame.crs is None or not frame.crs.is_geographic
        assert (shapely.contains_xy(frame.geometry[0], points) == release.contains(points)).all()
        assert "within a -5 to 5 and b -5 to 5" in frame.guarantee[0]


def test_each_groups_feature_has_its_name_and_the_wholes_epsilon(tmp_path):
    whole = grouped(["=1+1", 7], box_at(12, 42, ITALY), few=[7])
    for name in ("a.gpkg", "a.geojson"):
        whole.save(tmp_path / name)
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    keys = ("group", "too_few", "epsilon", "adjacency")
    assert [[feature["properties"][key] for key in keys] for feature in features] == [
        ["=1+1", False, 0.7, "replace"],
        [7, True, 0.7, "replace"],
    ]
    assert geopandas.read_file(tmp_path / "a.gpkg").group.tolist() == ["=1+1", "7"]


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson"])
def test_too_few_people_put_no_shape_on_a_map(tmp_path, name):
    box = box_at(12, 42, ITALY)
    for release, few in [
        (replace(box, too_few=True), [True]),
        (grouped(["a", "b"], box, few=["b"]), [False, True]),
    ]:
        release.save(tmp_path / name)
        frame = geopandas.read_file(tmp_path / name)
        assert frame.too_few.tolist() == frame.geometry.isna().tolist() == few


def test_without_geopandas_the_error_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "dpwidth.present.gis", raising=False)
    monkeypatch.setitem(sys.modules, "geopandas", None)
    with pytest.raises(ImportError, match=r"dpwidth\[geo\]"):
        box_at(12, 42, ITALY).to_geopandas()
