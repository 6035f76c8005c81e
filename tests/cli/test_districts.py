"""`count` keeps what a file of districts holds, and refuses one that would give false zeros."""

import csv
import functools
import io
import json
from pathlib import Path

import geopandas
import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

import dpwidth

WEST, EAST = shapely.box(10, 50, 11, 52), shapely.box(11, 50, 12, 52)
RING = WEST.exterior.coords[:]


@functools.cache
def heatmap(lon, west, east):
    points = np.random.default_rng(0).normal([lon, 51], 0.1, (3000, 2))
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    return dpwidth.heatmap(points, [(west, east), (50, 52)], 1, lonlat=True, seed=1)


@pytest.fixture(autouse=True)
def maps(folder):
    Path("map.json").write_text(heatmap(10.5, 10, 12).to_json())
    Path("dateline.json").write_text(heatmap(180, 178, -178).to_json())


@pytest.fixture
def count(run):
    def count(rest):
        status, out, err = run(f"count map.json {rest}")
        assert status == 0, err
        table = list(csv.DictReader(io.StringIO(out)))
        return {name: [row[name] for row in table] for name in table[0]}

    return count


@pytest.fixture
def error(run):
    def error(rest):
        status, out, err = run(f"count map.json {rest} --out c.csv")
        assert (status, out, Path("c.csv").exists()) == (1, "", False)
        return err.splitlines()[-1]

    return error


def geojson(shapes=(WEST, EAST), ids=(), **fields):
    features = [
        {
            "type": "Feature",
            "geometry": getattr(shape, "__geo_interface__", shape),
            "properties": {name: values[row] for name, values in fields.items()},
        }
        | ({"id": ids[row]} if ids else {})
        for row, shape in enumerate(shapes)
    ]
    Path("d.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def shapefile(names, encoding="utf-8"):
    table = geopandas.GeoDataFrame({"name": names}, geometry=[WEST, EAST], crs=4326)
    table.to_file("d.shp", encoding=encoding)
    Path("d.cpg").unlink()


def features(name):
    return json.loads(Path(name).read_text())["features"]


@pytest.mark.parametrize("ids", [(8035, 8032), (1, 2), ("a", "b"), (5, 5), (0, 1)])
@pytest.mark.parametrize("fields", [{}, {"name": ["w", "e"]}])
def test_the_features_ids_are_kept(run, count, ids, fields):
    geojson(ids=ids, **fields)
    assert count("d.geojson")["id"] == list(map(str, ids))
    assert run("count map.json d.geojson --out c.geojson").status == 0
    assert tuple(each["id"] for each in features("c.geojson")) == ids


def test_row_numbers_are_no_field_but_a_geopackages_own_key_is(count):
    table = geopandas.GeoDataFrame({"code": [1, 2], "a": 0}, geometry=[WEST, EAST], crs=4326)
    table.to_file("plain.gpkg")
    table.to_file("keyed.gpkg", FID="code")
    assert count("plain.gpkg") == count("keyed.gpkg")
    assert list(count("plain.gpkg"))[:3] == ["code", "a", "people"]


def test_fields_of_any_name_and_type_come_out_as_they_went_in(run, count):
    fields = {
        "code": [2**60 + 1, None],
        "fid": ["a", "a"],
        "geom": ["007", "no\u00a0break"],
        "geometry": [-1.5, None],
        "day": ["2024/01/02", "2024/01/03"],
        "=name": ["=1+1", "-3"],
    }
    geojson(**fields)
    table = count("d.geojson")
    assert table["code"] == [str(2**60 + 1), ""]
    assert (table["geom"], table["geometry"]) == (fields["geom"], ["-1.5", ""])
    assert (table["day"], table["'=name"]) == (fields["day"], ["'=1+1", "-3"])
    for name in ("c.geojson", "c.gpkg"):
        assert run(f"count map.json d.geojson --out {name}").status == 0
    package = pyogrio.read_arrow("c.gpkg")[1]
    for name, values in fields.items():
        assert [each["properties"][name] for each in features("c.geojson")] == values
        assert package[name].to_pylist() == values


def test_mixed_and_nested_values_keep_their_types(run):
    fields = {"code": [1, "007"], "long": [2**70, 1], "rate": [1, 1.5], "more": [{"a": 1}, [True]]}
    geojson(**fields)
    assert run("count map.json d.geojson --out c.geojson").status == 0
    for name, values in fields.items():
        assert repr([each["properties"][name] for each in features("c.geojson")]) == repr(values)


def test_a_geopackages_types_come_back(run):
    table = geopandas.GeoDataFrame(geometry=[WEST, EAST], crs=4326).to_crs(25832)
    table["small"], table["single"] = np.int16([1, 2]), np.float32([0.1, 2])
    table["time"] = np.array(["2024-01-02T03:04:05.678", "NaT"], "datetime64[ms]")
    table["flag"] = [True, False]
    table.to_file("d.gpkg")
    assert run("count map.json d.gpkg --out c.gpkg").status == 0
    (given, before), (kept, after) = map(pyogrio.read_arrow, ("d.gpkg", "c.gpkg"))
    assert after.select(before.column_names).equals(before)
    assert kept["crs"] == given["crs"]


def test_counting_an_output_again_changes_none_of_its_fields(run, count):
    geojson(People=[7, 8], fid=["a", "a"])
    first = count("d.geojson")
    assert list(first) == ["People", "fid", "people_2", "people_error_2"]
    status, _, err = run("count map.json d.geojson --out c.gpkg")
    assert (status, "people_2" in err) == (0, True)
    again = {"people_3": first["people_2"], "people_error_3": first["people_error_2"]}
    assert count("c.gpkg") == first | again


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_geojson_is_read_as_editors_save_it(count, error, encoding):
    geojson(name=["Crèvecœur", "b"])
    text = json.dumps(json.loads(Path("d.geojson").read_text()), ensure_ascii=False)
    Path("d.geojson").write_text(text, encoding)
    flags = "--encoding cp1252" * (encoding == "cp1252")
    assert count(f"d.geojson {flags}")["name"] == ["Crèvecœur", "b"]
    assert not flags or "--encoding" in error("d.geojson")


@pytest.mark.parametrize("crs", [25832, 2263], ids=["metres", "feet"])
def test_eastings_and_northings_meet_districts_in_any_crs(run, count, error, crs):
    middle = {25832: [10.5, 51], 2263: [-73.5, 41]}[crs]
    halves = shapely.transform([WEST, EAST], lambda places: places - [10.5, 51] + middle)
    crowd = shapely.points(np.random.default_rng(0).normal(middle, 0.1, (3000, 2)))
    places = geopandas.GeoSeries(crowd, crs=4326).to_crs(crs).get_coordinates().to_numpy()
    bounds = np.transpose([places.min(axis=0) - 1e5, places.max(axis=0) + 1e5])
    Path("map.json").write_text(dpwidth.heatmap(places, bounds, 1, crs=crs, seed=1).to_json())
    geojson(halves)
    assert list(map(int, count("d.geojson")["people"])) == pytest.approx([3000, 0], abs=60)
    geojson(geopandas.GeoSeries(halves, crs=4326).to_crs(crs))
    for name in ("c.geojson", "c.gpkg"):
        assert run(f"count map.json d.geojson --out {name}").status == 0
        written = geopandas.read_file(name)
        assert written.crs == (crs if name == "c.gpkg" else 4326)
        assert written.to_crs(4326).total_bounds == pytest.approx(
            shapely.total_bounds(halves), abs=0.02
        )
    # These bounds hold the degrees too, taken as eastings and northings.
    Path("map.json").write_text(dpwidth.heatmap(places, [(-1e7, 1e7)] * 2, 1, seed=1).to_json())
    geojson(halves)
    assert "--crs" in error("d.geojson")


def test_a_shapefile_that_names_no_encoding_is_utf_8_or_asks(count, error):
    names = ["Crèvecœur", "b"]
    shapefile(names)
    assert count("d.shp")["name"] == names
    shapefile(names, "cp1252")
    assert "--encoding" in error("d.shp")
    assert "--encoding" in error("d.shp --encoding nonsense")
    assert "--encoding" in error("d.shp --encoding utf-8")
    assert count("d.shp --encoding windows_1252")["name"] == names


@pytest.mark.parametrize("part", ["d.shp", "d.dbf", "d.shx"])
def test_a_shapefile_that_is_cut_short_is_refused(error, part):
    shapefile(["a", "b"])
    Path(part).write_bytes(Path(part).read_bytes()[:-8])
    assert "whole" in error("d.shp")


def test_an_open_ring_is_closed(count):
    geojson([WEST, {"type": "Polygon", "coordinates": [WEST.exterior.coords[:-1]]}])
    closed, opened = count("d.geojson")["people"]
    assert (int(closed), opened) == (pytest.approx(3000, abs=50), closed)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (None, "no geometry"),
        ({"type": "MultiPolygon", "coordinates": [[RING], [[[3, 3], [4, 4]]]]}, "damaged"),
        ({"type": "MultiPolygon", "coordinates": [[RING], [[[3, None], *RING]]]}, "damaged"),
        ({"type": "Polygon"}, "damaged"),
        ({"type": "Polygon", "coordinates": []}, "no geometry"),
        (
            {"type": "Polygon", "coordinates": [[[10, 50], [11, 51], [12, 52], [10, 50]]]},
            "one line",
        ),
    ],
)
def test_a_district_with_no_area_is_refused_and_not_zero(error, shape, cause):
    geojson([WEST, shape])
    assert " 2 " in (message := error("d.geojson"))
    assert cause in message


def test_districts_that_all_miss_the_map_are_refused(count, error):
    swapped = shapely.transform([WEST, EAST], np.fliplr)
    geojson(swapped)
    assert "longitude comes before latitude" in error("d.geojson")
    geojson([swapped[0], WEST])
    assert count("d.geojson")["people"][0] == "0"


def follows_rfc_7946(feature):
    parts = shapely.get_parts(shapely.geometry.shape(feature["geometry"]))
    west, _, east, _ = shapely.bounds(parts).T
    return (
        (west >= -180).all()
        and (east <= 180).all()
        and (east - west < 10).all()
        and all(part.exterior.is_ccw for part in parts)
        and not any(hole.is_ccw for part in parts for hole in part.interiors)
    )


@pytest.mark.parametrize(("west", "east"), [(179, -179), (179, 181), (-181, -179)])
def test_a_district_across_the_antimeridian_is_counted_and_written_cut(run, west, east):
    holed = shapely.box(170, 50, 173, 52) - shapely.box(171, 50.5, 172, 51)
    geojson([shapely.box(west, 50, east, 52, ccw=False), shapely.orient_polygons(holed).reverse()])
    assert run("count dateline.json d.geojson --out c.geojson").status == 0
    cell, _ = written = features("c.geojson")
    assert cell["properties"]["people"] == pytest.approx(3000, abs=50)
    assert shapely.geometry.shape(cell["geometry"]).area == pytest.approx(4)
    assert all(map(follows_rfc_7946, written))


def test_the_whole_globe_is_not_taken_to_cross_and_a_doubtful_edge_is_refused(count, error):
    geojson([shapely.box(-180, -80, 180, 80)])
    assert int(count("d.geojson")["people"][0]) == pytest.approx(3000, abs=50)
    geojson([shapely.box(-170, -80, 170, 80)])
    assert "either way round" in error("d.geojson")


def test_contours_across_the_antimeridian_are_cut_and_wound(run):
    assert run("contours dateline.json --out c.geojson").status == 0
    assert list(map(follows_rfc_7946, features("c.geojson"))) == [True, True]


def test_a_contours_area_is_the_grounds_on_a_plane_that_stretches_it(run):
    points = np.random.default_rng(0).normal([11, 51], 0.1, (3000, 2))
    made = dpwidth.heatmap(points, [(10, 12), (50, 52)], 1, lonlat=True, crs=3857, seed=1)
    made.save("mercator.json")
    assert run("contours mercator.json --out c.geojson").status == 0
    for feature in features("c.geojson"):
        shape = shapely.geometry.shape(feature["geometry"])
        area, _ = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shape)
        assert feature["properties"]["area"] == pytest.approx(area, rel=2e-3)


def test_too_few_people_give_marked_counts_and_no_shape(run, count):
    geojson()
    assert list(count("d.geojson")) == ["id", "people", "people_error"]
    Path("map.json").write_text(json.dumps(heatmap(10.5, 10, 12).to_dict() | {"too_few": True}))
    table = count("d.geojson")
    assert table["too_few"] == ["True", "True"]
    assert table["people_low"] == count("d.geojson --limits")["people_low"]
    for command, name in [("sample", "s.csv"), ("contours", "c.geojson")]:
        status, _, err = run(f"{command} map.json --out {name}")
        assert (status, "too few people" in err, Path(name).exists()) == (1, True, False)
