"""What holds for every format of geometries."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyogrio
import pytest
import shapely

from dpwidth.readers.files import Reading
from dpwidth.readers.geo import holds_geometry, read_batches
from dpwidth.readers.where import Condition

from support.geo import FRAME, NAMES, ON_THE_GLOBE, PLACES, collection, joined, point, read


def write_zipped(frame, path):
    (parts := path.with_name("parts")).mkdir()
    frame.to_file(parts / "a.shp")
    shutil.make_archive(path.with_suffix(""), "zip", parts)


def write_kml(frame, path):
    if pyogrio.__gdal_version__ < (3, 12):
        pytest.skip("this GDAL writes a field as the placemark's name")
    frame.to_file(path, driver="KML")


WRITERS = {
    "a.geojson": lambda frame, path: frame.to_file(path),
    "a.gpkg": lambda frame, path: frame.to_file(path),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "arrow.parquet": lambda frame, path: frame.to_parquet(path, geometry_encoding="geoarrow"),
    "a.shp": lambda frame, path: frame.to_file(path),
    "a.shp.zip": write_zipped,
    "a.fgb": lambda frame, path: frame.to_file(path, SPATIAL_INDEX="NO"),
    "a.json": lambda frame, path: frame.to_file(path, driver="GeoJSON"),
    "a.geojsonl": lambda frame, path: frame.to_file(path),
    "a.geojsons": lambda frame, path: frame.to_file(path, RS="YES"),
    "a.ndjson": lambda frame, path: frame.to_file(path, driver="GeoJSONSeq"),
    "a.kml": write_kml,
}


@pytest.mark.parametrize("crs", [4326, 3035, 32633])
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_in_any_crs_gives_the_places_and_the_people(name, crs, tmp_path):
    WRITERS[name](FRAME.to_crs(crs), tmp_path / name)
    assert holds_geometry(str(tmp_path / name), NAMES)
    places, people = read(tmp_path / name, "who")
    assert places == pytest.approx(PLACES, abs=2e-7)
    assert people == [0, 1, 0, -1]
    with pytest.raises(ValueError, match="did you mean 'Who'"):
        read(tmp_path / name, "whom")


@pytest.mark.parametrize("name", list(WRITERS)[:3])
def test_what_is_not_a_point_is_missing_and_large_ids_stay_apart(name, tmp_path):
    shapes = [shapely.Point(1, 2, 3), None, shapely.Point(), shapely.box(0, 0, 1, 1)]
    ids = pd.array([2**60, 2**60 + 1, None, 2**60], "Int64")
    WRITERS[name](geopandas.GeoDataFrame({"id_": ids}, geometry=shapes, crs=4326), tmp_path / name)
    places, people = read(tmp_path / name, "id_")
    assert places[0].tolist() == [1, 2]
    assert np.isnan(places[1:]).all()
    assert people == [0, 1, -1, 0]


@pytest.mark.parametrize(
    ("name", "large"),
    [(name, 2.0**53) for name in list(WRITERS)[:3]]
    + [(name, np.float32(2**24)) for name in list(WRITERS)[1:3]],
)
def test_ids_that_a_float_may_have_rounded_are_refused(name, large, tmp_path):
    WRITERS[name](FRAME.assign(Who=large), tmp_path / name)
    with pytest.raises(ValueError, match="floats too large to be exact"):
        read(tmp_path / name, "who")


@pytest.mark.parametrize("name", WRITERS)
def test_a_multipoint_of_one_point_is_that_point(name, tmp_path):
    shapes = [shapely.MultiPoint(PLACES[start:end]) for start, end in [(0, 1), (0, 2), (2, 3)]]
    WRITERS[name](FRAME[:3].set_geometry(shapes, crs=4326), tmp_path / name)
    np.testing.assert_allclose(read(tmp_path / name), [PLACES[0], [np.nan] * 2, PLACES[2]])


@pytest.mark.parametrize("name", [*list(WRITERS)[:4], "a.fgb"])
def test_geocentric_points_are_placed_by_all_three_coordinates(name, tmp_path):
    WRITERS[name](FRAME.set_geometry(FRAME.force_3d(100)).to_crs(4978), tmp_path / name)
    assert read(tmp_path / name) == pytest.approx(PLACES, abs=1e-7)


@pytest.mark.parametrize("name", WRITERS)
def test_where_labels_and_person_file_work_in_each_format(name, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        WRITERS[name](FRAME.assign(ok=[1, 1, 0, 1]), tmp_path / folder / name)
    wanted = {"where": [Condition.parsed("OK=1")], "labels": ["who"]}
    batches = [
        *Reading(str(tmp_path / "*" / name), NAMES, "file", ON_THE_GLOBE, **wanted).batches()
    ]
    places, people = joined(batches)
    np.testing.assert_allclose(places, PLACES[[0, 1, 3] * 2])
    assert people == [0, 0, 0, 1, 1, 1]
    assert joined(b._replace(ids=b.labels[0].ids) for b in batches)[1] == [0, 1, -1] * 2


def test_a_fraction_is_one_id_in_single_and_double_precision(tmp_path):
    FRAME.assign(Who=np.float32(7.1)).to_parquet(tmp_path / "a.parquet")
    FRAME.assign(Who=7.1).to_parquet(tmp_path / "b.parquet")
    batches = read_batches(str(tmp_path / "*.parquet"), NAMES, "who", lonlat=True)
    assert len({key for batch in batches for key in batch.ids.keys}) == 1


def test_a_geopackage_with_a_write_ahead_log_is_not_taken_for_changed(tmp_path):
    FRAME.to_file(tmp_path / "a.gpkg")
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    assert read(tmp_path / "a.gpkg") == pytest.approx(PLACES)


def test_a_file_that_comes_during_the_reading_is_refused(tmp_path):
    FRAME.to_file(tmp_path / "a.geojson")
    batches = read_batches(str(tmp_path / "*.geojson"), NAMES, None, lonlat=True)
    next(batches)
    FRAME.to_file(tmp_path / "b.geojson")
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)


@pytest.mark.parametrize("name", list(WRITERS)[:3])
def test_a_file_with_no_points_gives_an_empty_batch(name, tmp_path):
    WRITERS[name](FRAME[:0], tmp_path / name)
    assert read(tmp_path / name).shape == (0, 2)


def test_geojson_judges_each_feature_alone(tmp_path):
    odd = [point("1", 2, who="007"), point(True, 2, who=7.0), point(1), None, point(10**400, 2)]
    text = collection(point(1, 2, who=7), point(3, 4, WHO="7"), *odd)
    (tmp_path / "a.json").write_text("\ufeff" + text, "utf-8")
    places, people = read(tmp_path / "a.json", "who", format="geojson")
    assert np.isfinite(places).all(axis=1).tolist() == [True] * 3 + [False] * 4
    assert people == [0, 0, 0, 0, -1, -1, -1]


def test_a_curve_or_damaged_geometry_loses_only_its_own_row(tmp_path):
    curve = bytes.fromhex("010800000003000000") + np.array([0, 0, 1, 1, 2, 0], "<f8").tobytes()
    geo = {"primary_column": "g", "columns": {"g": {"encoding": "WKB"}}}
    table = pa.table({"g": [curve, b"junk", shapely.Point(1, 2).wkb]})
    table = table.replace_schema_metadata({"geo": json.dumps(geo)})
    pa.parquet.write_table(table, tmp_path / "a.parquet")
    assert np.nan_to_num(read(tmp_path / "a.parquet")).tolist() == [[0, 0], [0, 0], [1, 2]]


def test_gpx_gives_every_point_with_its_file_or_name_as_the_person(tmp_path):
    body = """<wpt lat="1" lon="2"/><rte><name>bo</name><rtept lat="3" lon="4"/></rte>
        <trk><name>al</name><trkseg><trkpt lat="5" lon="6"><name>x</name></trkpt></trkseg>
        <trkseg><trkpt lat="x" lon="8"/></trkseg></trk>"""
    (tmp_path / "a.gpx").write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>')
    (tmp_path / "b.gpx").write_text(f"<gpx>{body}</gpx>")
    places, people = read(tmp_path / "*.gpx", "name")
    assert np.nan_to_num(places).tolist() == [[2, 1], [4, 3], [6, 5], [8, 0]] * 2
    assert people == [-1, 0, 1, 1] * 2
    by_file = Reading(str(tmp_path / "*.gpx"), NAMES, "file", ON_THE_GLOBE).batches()
    assert joined(by_file)[1] == [0] * 4 + [1] * 4


def test_a_geopackage_with_several_layers_needs_one_named(tmp_path):
    FRAME.to_file(tmp_path / "a.gpkg", layer="homes")
    FRAME[:1].to_file(tmp_path / "a.gpkg", layer="shops")
    path = (tmp_path / "a.gpkg").rename(tmp_path / "odd! name?.gpkg")
    with pytest.raises(ValueError, match="'homes', 'shops': pick one with --layer"):
        read(path)
    assert len(read(path, layer="shops")) == 1


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("name", ["a.gpkg", "a.parquet"])
def test_points_with_no_crs_are_refused(name, tmp_path):
    WRITERS[name](FRAME.set_crs(None, allow_override=True), tmp_path / name)
    with pytest.raises(ValueError, match="no coordinate system"):
        read(tmp_path / name)


def test_parquet_is_a_plain_table_without_geometry_or_to_other_names(tmp_path):
    pd.DataFrame(PLACES, columns=NAMES).to_parquet(tmp_path / "plain.parquet")
    FRAME.to_parquet(tmp_path / "geo.parquet")
    assert not holds_geometry(str(tmp_path / "plain.parquet"), NAMES)
    assert not holds_geometry(str(tmp_path / "geo.parquet"), ["age", "income"])


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.geojson", collection(), {"lonlat": False}, "give --lonlat"),
        ("a.geojson", collection(), {"layer": "x"}, "leave --layer out"),
        ("a.geojson", "{", {}, "not valid JSON near line 1"),
        ("a.geojson", "[]", {}, "not a GeoJSON FeatureCollection"),
        (
            "a.geojson",
            collection(point(1, 2), crs={"type": "link"}),
            {},
            "links are never followed",
        ),
        (
            "a.geojson",
            collection(point(1, 2), crs={"properties": {"name": "?"}}),
            {},
            "their true CRS",
        ),
        ("a.gpx", "<gpx>", {}, "not well-formed"),
        ("a.gpx", "<kml/>", {}, "not GPX"),
        ("a.gpkg", "<OGRVRTDataSource/>", {}, "not a GeoPackage"),
        ("a.gpkg", "SQLite format 3\0", {}, "damaged"),
        ("a.parquet", "PAR1", {}, "damaged"),
        ("a.geojsonl", json.dumps(point(1, 2)) + "\n{}", {}, "some are not"),
        ("a.geojsonl", "{}\n{}", {}, "nor one Feature a line"),
        ("a.geojsonl", json.dumps(point(1, 2)) + "\n{", {}, "not valid JSON near line 2"),
        ("a.kml", "<gpx/>", {}, "not KML"),
        ("a.kml", "<kml/>", {"lonlat": False}, "give --lonlat"),
        ("a.shp", "<OGRVRTDataSource/>", {}, "not a shapefile"),
        ("a.fgb", "<OGRVRTDataSource/>", {}, "not FlatGeobuf"),
        ("a.fgb", "fgb\x03fgb\0", {}, "damaged"),
    ],
)
def test_refusals_name_the_cause_in_one_line(name, text, options, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message) as caught:
        read(tmp_path / name, **options)
    assert "\n" not in str(caught.value)


def test_no_grid_is_fetched_even_if_proj_may_use_the_network(tmp_path):
    """NAD27's best datum shift needs a grid. PROJ's server is a socket of this test's own."""
    script = """
import numpy as np, pyproj
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.system import reprojected
lon, lat = reprojected("EPSG:4267", None, np.array([-100.0]), np.array([40.0]))
x, y = Domain.checked([(-102, -96), (35, 45)], True, "EPSG:26714").admitted([lon, lat])
assert 0 < abs(lon[0] + 100) < 1e-3 and np.isfinite(x[0]) and pyproj.network.is_network_enabled()
"""
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = {
            "PROJ_NETWORK": "ON",
            "PROJ_NETWORK_ENDPOINT": f"http://127.0.0.1:{server.getsockname()[1]}",
            "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", script]
        subprocess.run(command, env=os.environ | settings, check=True, timeout=60)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_property_named_id_comes_before_the_features_own(tmp_path):
    def people(*files):
        for name, features in zip("ab", files, strict=False):
            numbered = (feature | {"id": serial} for serial, feature in enumerate(features))
            (tmp_path / f"{name}.geojson").write_text(collection(*numbered))
        return read(tmp_path / "*.geojson", "id")[1]

    named, bare = point(1, 2, ID="ann"), point(1, 2)
    assert people([named, named, point(1, 2, ID=None)]) == [0, 0, -1]
    assert people([bare, bare]) == [0, 1]
    for files in ([[named, bare]], [[named], [bare]]):
        with pytest.raises(ValueError, match="give all of them the property"):
            people(*files)
