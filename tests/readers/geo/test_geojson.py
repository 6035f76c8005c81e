"""A crs at any level, and telling GeoJSON from plain records."""

import json

import numpy as np
import pytest

from support.geo import FRAME, PLACES, collection, point, read, read_any


def named(code):
    return {"crs": {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{code}"}}}


def test_the_innermost_crs_holds_for_its_own_feature_alone(tmp_path):
    codes = [3035, 32633, 3857, 32632]
    a, b, c, d = (point(*FRAME.to_crs(code).geometry[n].coords[0]) for n, code in enumerate(codes))
    b |= named(32633)
    c |= named(32633) | {"geometry": c["geometry"] | named(3857)}
    d |= {"crs": {"type": "EPSG", "properties": {"code": 32632}}}
    (tmp_path / "a.geojson").write_text(collection(a, b, c, d, **named(3035)))
    assert read(tmp_path / "a.geojson") == pytest.approx(PLACES, abs=1e-7)


def test_a_geocentric_point_needs_its_third_coordinate(tmp_path):
    features = point(6378137, 0, 0), point(6378137, 0)
    (tmp_path / "a.geojson").write_text(collection(*features, **named(4978)))
    np.testing.assert_equal(read(tmp_path / "a.geojson"), [[0, 0], [np.nan, np.nan]])


def test_a_list_of_features_and_bare_geometries_are_read(tmp_path):
    sole = {"type": "GeometryCollection", "geometries": [point(3, 4)["geometry"]]}
    (tmp_path / "a.json").write_text(json.dumps([point(1, 2), point(3, 4)], indent=1))
    (tmp_path / "a.geojson").write_text(json.dumps([point(1, 2)["geometry"], sole]))
    for name in "a.json", "a.geojson":
        assert read_any(tmp_path / name).tolist() == [[1, 2], [3, 4]]


def test_a_large_collection_named_json_is_known_by_its_start(tmp_path):
    (tmp_path / "a.json").write_text(collection(*[point(1, 2)] * 2000))
    assert read_any(tmp_path / "a.json").shape == (2000, 2)


def test_the_first_record_does_not_decide_how_the_others_are_read(tmp_path):
    plain, feature = json.dumps({"longitude": 1, "latitude": 2}), json.dumps(point(3, 4))
    for first, other in [(plain, feature), (feature, plain)]:
        (tmp_path / "a.jsonl").write_text("\n".join([first, other, other]))
        (tmp_path / "0.json").write_text(first)
        (tmp_path / "1.json").write_text(other)
        for source in ("a.jsonl", "*.json"):
            with pytest.raises(ValueError, match="--format"):
                read_any(tmp_path / source)


def test_a_record_that_holds_a_feature_is_still_a_record(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"s": point(3, 4), "longitude": 1, "latitude": 2}))
    assert read_any(tmp_path / "a.json").tolist() == [[1, 2]]


def test_one_property_named_file_does_not_take_the_others_ids(tmp_path):
    (tmp_path / "a.geojson").write_text(collection(point(1, 2), point(1, 2, file="x")))
    with pytest.raises(ValueError, match="give the key to all, or to none"):
        read_any(tmp_path / "a.geojson", "file")


def test_another_encoding_is_named_and_then_read(tmp_path):
    text = collection(point(1, 2, who="?")).replace("?", "Zoë")
    (tmp_path / "a.geojson").write_text(text, "cp1252")
    with pytest.raises(ValueError, match="--encoding cp1252"):
        read(tmp_path / "a.geojson")
    assert read(tmp_path / "a.geojson", encoding="cp1252").tolist() == [[1, 2]]
