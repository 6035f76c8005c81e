"""A source with further columns, or of several files, needs a person."""

import io
import json

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import dpwidth
from dpwidth.readers.dask.remote import on_cluster
from dpwidth.readers.files import Reading
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.where import Condition
from dpwidth.terms.bounds import Domain

from support.geo import NAMES, ON_THE_GLOBE, collection, point

TABLE = pd.DataFrame({"longitude": [1.0, 3.0], "latitude": [2.0, 4.0]})
ROWS = [[1, 2], [3, 4]]
ASKS = "--person COLUMN .* --person row"


def placed(table):
    shapes = geopandas.points_from_xy(table.longitude, table.latitude)
    return geopandas.GeoDataFrame(table.drop(columns=NAMES), geometry=shapes, crs=4326)


WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "txt": lambda table, path: path.write_text(table.to_string(index=False)),
    "zip": lambda table, path: table.to_csv(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "npy": lambda table, path: np.save(path, table.to_records(index=False)),
    "sav": pyreadstat.write_sav,
    "geojson": lambda table, path: path.write_text(placed(table).to_json(drop_id=True)),
    "gpkg": lambda table, path: placed(table).to_file(path),
    "geo.parquet": lambda table, path: placed(table).to_parquet(path, write_covering_bbox=True),
}


def read(source, person=None, columns=NAMES, terms=None, **options):
    """The rows, and their keys if they have any."""
    options = ReadOptions(globe=ON_THE_GLOBE.globe, **options)
    batches = list(Reading(str(source), columns, person, options, **terms or {}).batches())
    rows = np.concatenate([np.column_stack(batch.columns) for batch in batches]).tolist()
    if {batch.ids is None for batch in batches} == {True}:
        return rows
    return rows, [key for batch in batches for key in batch.ids.keys.tolist()]


def stop(*arguments, **options):
    with pytest.raises(ValueError, match=ASKS) as error:
        read(*arguments, **options)
    return str(error.value)


@pytest.mark.parametrize("suffix", WRITERS)
def test_only_a_table_of_just_the_bounded_columns_needs_no_person(suffix, tmp_path):
    def saved(name, **columns):
        WRITERS[suffix](TABLE.assign(**columns), path := tmp_path / f"{name}.{suffix}")
        return path

    assert read(saved("a")) == ROWS
    assert "('device')" in stop(path := saved("b", device=7))
    assert read(path, "row") == ROWS
    assert read(saved("c", row=7), "row") == (ROWS, [7, 7])


def test_the_library_is_asked_in_its_own_words(tmp_path):
    TABLE.assign(device=7).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(ValueError, match=r"'device'.* person=\"row\""):
        dpwidth.width(path, dict.fromkeys(NAMES, (0, 9)), 1)


def test_the_columns_of_by_and_where_are_further_ones(tmp_path):
    (path := tmp_path / "a.csv").write_text("longitude,latitude,kind\n1,2,a\n3,4,a\n")
    assert "'kind'" in stop(path, terms={"labels": ["kind"]})
    assert "'kind'" in stop(path, terms={"where": [Condition.parsed("kind=a")]})
    assert read(path, terms={"for_release": False}) == ROWS
    path.write_text("longitude,latitude,kind\n")
    assert "'kind'" in stop(path)


def test_several_files_need_a_person_and_agree_on_a_column_named_row(tmp_path):
    for name in "ab":
        TABLE.to_csv(tmp_path / f"{name}.csv", index=False)
    assert "is 2 files" in stop(tmp_path / "*.csv")
    assert read(tmp_path / "a*.csv") == ROWS
    assert read(tmp_path / "*.csv", "row") == ROWS * 2
    TABLE.assign(row=7).to_csv(tmp_path / "c.csv")
    with pytest.raises(ValueError, match="some have none"):
        read(tmp_path / "*.csv", "row")


def test_a_partition_is_a_column_and_a_cluster_is_not_asked_first(tmp_path):
    TABLE.assign(bird=7).to_parquet(tmp_path / "birds", partition_cols=["bird"])
    assert "'bird'" in stop(tmp_path / "birds")
    reading = Reading(str(tmp_path / "birds"), NAMES)
    with pytest.raises(ValueError, match=ASKS):
        on_cluster("unused", reading, Domain.checked(dict.fromkeys(NAMES, (0, 9)))).__enter__()


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (",longitude,latitude\n{},1,2\n{},3,4\n", 1),
        ("longitude,latitude,,\n1,2,,\n3,4,,{}\n", 4),
    ],
)
def test_a_column_without_a_name_counts_unless_it_is_empty(text, column, tmp_path):
    for cell in ("", "ann"):
        (tmp_path / "a.csv").write_text(filled := text.format(cell, cell))
        book = openpyxl.Workbook()
        for line in filled.splitlines():
            book.active.append([part or None for part in line.split(",")])
        book.save(tmp_path / "a.xlsx")
        for path in (tmp_path / "a.csv", tmp_path / "a.xlsx"):
            assert f"'column {column}'" in stop(path) if cell else read(path) == ROWS


def test_tables_without_names(tmp_path):
    places = {"positions": {"longitude": 1, "latitude": 2}}
    (tmp_path / "a.csv").write_text("1,2,7\n3,4,7\n")
    np.save(tmp_path / "a.npy", [[1, 2, 7], [3, 4, 7]])
    for name in ("a.csv", "a.npy"):
        assert "'column 3'" in stop(tmp_path / name, header=False, **places)
        assert read(tmp_path / name, "row", header=False, **places) == ROWS
    (tmp_path / "r.txt").write_text('"longitude" "latitude"\n"ann" 1 2\n"bob" 3 4\n')
    assert "'column 1'" in stop(tmp_path / "r.txt")


def test_no_row_can_pass_for_a_header_with_a_column_named_row(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b,crop\n1,2,row\n3,4,vine\n")
    assert read(path, "row", positions={"longitude": 1, "latitude": 2}) == ROWS


def test_a_point_column_and_standard_input(monkeypatch):
    def piped(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return "-"

    assert read(piped("at\nPOINT (1 2)\nPOINT (3 4)\n"), point="at") == ROWS
    text = "at,who\nPOINT (1 2),7\nPOINT (3 4),7\n"
    assert "'who'" in stop(piped(text), point="at")
    assert read(piped(text), "row", point="at") == ROWS
    with pytest.raises(ValueError, match="name the files"):
        read(piped(text), "file", point="at")


@pytest.mark.parametrize(
    ("columns", "cells", "more", "name"),
    [
        (["at.x", "at.y"], lambda x, y: {"x": x, "y": y}, {"x": 3, "y": 4, "who": 7}, "at.who"),
        (["at.0", "at.1"], lambda x, y: [x, y], [3, 4, 7], "at.2"),
    ],
)
def test_json_keys_count_at_any_depth_and_in_any_record(columns, cells, more, name, tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps([{"at": cells(*row)} for row in ROWS]))
    assert read(path, columns=columns) == ROWS
    path.write_text(json.dumps([{"at": cells(1, 2)}, {"at": more}]))
    assert f"('{name}')" in stop(path, columns=columns)


def test_the_fields_of_features(tmp_path):
    path = tmp_path / "a.geojson"
    path.write_text(collection(point(1, 2, Longitude=1), point(3, 4)))
    assert read(path) == ROWS
    path.write_text(collection(point(1, 2), point(3, 4) | {"id": 7}))
    assert "('id')" in stop(path)
    path.write_text(collection())
    assert read(path, "row") == []
    (path := tmp_path / "a.gpx").write_text('<gpx><wpt lon="1" lat="2"/></gpx>')
    assert "('name')" in stop(path)
    mark = "<Placemark>{}<Point><coordinates>1,2</coordinates></Point></Placemark>"
    (path := tmp_path / "a.kml").write_text(f"<kml>{mark.format('')}</kml>")
    assert read(path) == ROWS[:1]
    path.write_text(f"<kml>{mark.format('<TimeStamp><when>2020</when></TimeStamp>')}</kml>")
    assert "('timestamp')" in stop(path)
    folder = f"<Folder>{mark.format('')}</Folder>"
    path.write_text(f"<kml>{folder * 2}</kml>")
    assert "('Folder')" in stop(path)
