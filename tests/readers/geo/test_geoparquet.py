"""Parquet's own geometry type, real columns beside a geometry, and folders."""

import json

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.geo import FRAME, PLACES, read, read_any

WITH_COLUMNS = FRAME.assign(Longitude=PLACES[:, 0] + 1, latitude=PLACES[:, 1])


def write_native(path, select):
    with duckdb.connect() as database:
        database.execute(f"COPY (SELECT {select}) TO '{path}' (GEOPARQUET_VERSION 'NONE')")


@pytest.mark.parametrize(("code", "crs"), [(4326, None), (3035, "EPSG:3035"), (3035, "srid:3035")])
def test_the_native_type_is_read_in_its_crs(code, crs, tmp_path):
    shape = f"'{FRAME.to_crs(code).geometry[0].wkt}'::GEOMETRY"
    write_native(tmp_path / "a.parquet", f"ST_SetCRS({shape}, '{crs}') g" if crs else f"{shape} g")
    assert read_any(tmp_path / "a.parquet") == pytest.approx(PLACES[:1], abs=1e-7)


def test_of_two_native_columns_the_one_named_geometry_is_read(tmp_path):
    select = "'POINT(1 2)'::GEOMETRY AS home, 'POINT(3 4)'::GEOMETRY AS "
    write_native(tmp_path / "a.parquet", select + "geometry")
    assert read_any(tmp_path / "a.parquet").tolist() == [[3, 4]]
    write_native(tmp_path / "a.parquet", select + "office")
    with pytest.raises(ValueError, match="'home' and 'office' all hold geometries"):
        read_any(tmp_path / "a.parquet")


def test_real_columns_come_before_the_geometry_unless_the_format_is_stated(tmp_path):
    WITH_COLUMNS.to_parquet(tmp_path / "a.parquet")
    assert read_any(tmp_path / "a.parquet")[:, 0] == pytest.approx(PLACES[:, 0] + 1)
    assert read(tmp_path / "a.parquet", format="geoparquet") == pytest.approx(PLACES)


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_first_file_does_not_decide_how_the_others_are_read(names, tmp_path):
    for name, frame in zip(names, [FRAME, WITH_COLUMNS], strict=True):
        frame.to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(ValueError, match=r"b\.parquet"):
        read_any(tmp_path)


def test_a_folder_named_key_and_value_adds_a_field(tmp_path):
    for folder in (
        "bird=7/day=1",
        "bird=8/day=1",
        "bird=7/day=2",
        "bird=__HIVE_DEFAULT_PARTITION__",
    ):
        (tmp_path / folder).mkdir(parents=True)
        FRAME[:1].to_parquet(tmp_path / folder / "part.parquet")
    assert read_any(tmp_path, "bird")[1] == [0, 0, 1, -1]


@pytest.mark.parametrize("version", [{"schema_version": "0.1.0"}, {"version": "0.4.0"}])
def test_early_versions_are_read_with_or_without_real_columns(version, tmp_path):
    column = {"encoding": "WKB", "crs": FRAME.crs.to_wkt(), "geometry_type": "Point"}
    about = {"geo": json.dumps(version | {"primary_column": "g", "columns": {"g": column}})}
    shapes = {"g": FRAME.geometry.to_wkb().tolist()}
    for more in ({}, {"longitude": PLACES[:, 0], "latitude": PLACES[:, 1]}):
        pq.write_table(pa.table(shapes | more, metadata=about), tmp_path / "a.parquet")
        assert read_any(tmp_path / "a.parquet") == pytest.approx(PLACES)
