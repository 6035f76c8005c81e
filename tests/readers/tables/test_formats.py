"""Parquet, JSON Lines, xlsx and npy."""

import datetime
import gzip
import json
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dpwidth
from dpwidth.points.intake import take_in_batches
from dpwidth.readers.tables import ReadOptions, read_batches
from dpwidth.terms.bounds import Domain

ITALY = Path(__file__).parents[3] / "examples/data/italy_places.csv"


def parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_one_table_gives_one_seeded_release_in_every_format(tmp_path, save):
    points = np.loadtxt(ITALY, delimiter=",", skiprows=1)[:1500]
    ids = np.arange(len(points)) // 2
    table = [[x, y, who] for (x, y), who in zip(points.tolist(), ids.tolist(), strict=True)]
    names = ["x", "y", "id"]
    text = "".join(",".join(map(str, row)) + "\n" for row in [names, *table])
    np.save(tmp_path / "t.npy", np.array(table))
    sources = [
        save(text),
        save("\ufeffPlaces\r\n" + text.upper().translate({44: ";", 46: ",", 10: "\r\n"}), "de.csv"),
        save("\n".join(json.dumps(dict(zip(names, r, strict=True))) for r in table), "t.jsonl"),
        parquet(tmp_path / "t.parquet", id=ids, y=points[:, 1], x=points[:, 0]),
        workbook(tmp_path / "t.xlsx", data=[names, *table]),
        tmp_path / "t.npy",
    ]
    bounds = {"x": (0, 30), "y": (30, 50)}
    releases = set()
    for source in sources:
        batches = read_batches(str(source), ["x", "y"], "id", ReadOptions())
        intake = take_in_batches(batches, Domain.checked(bounds))
        assert not intake.dropped
        releases.add(dpwidth.slab(intake, bounds, 1.0, seed=1).to_json())
    assert len(releases) == 1


def test_a_fraction_is_one_id_in_every_type(tmp_path, keys):
    ids = [[Decimal("0.10")], [0.1], np.float32([0.1]), ["0.1"]]
    found = [keys(parquet(tmp_path / "t.parquet", x=[1], id=id_)) for id_ in ids]
    for dtype in (np.float32, np.float64):
        np.save(tmp_path / "t.npy", np.array([[1, 0.1]], dtype))
        found.append(keys(tmp_path / "t.npy"))
    assert found == found[:1] * len(found)


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32, np.longdouble])
def test_a_whole_number_is_one_id_in_every_type(tmp_path, save, keys, dtype):
    np.save(tmp_path / "t.npy", np.array([[1, 7]], dtype))
    assert keys(tmp_path / "t.npy") == keys(save("x,id\n1,7\n"))


def test_text_that_is_stored_as_bytes_is_the_same_id(tmp_path, save, keys):
    ids = ["é".encode(), b"\xff", b"\xfe"]
    found = keys(parquet(tmp_path / "t.parquet", x=[1, 1, 1], id=ids))
    assert found[:1] == keys(save("x,id\n1,é\n"))
    assert len(set(found) - {None}) == 3


@pytest.mark.parametrize(
    ("form", "dtype", "limit"),
    [(form, np.float64, 2**53) for form in ("parquet", "npy", "jsonl")]
    + [(form, np.float32, 2**24) for form in ("parquet", "npy")]
    + [("xlsx", np.float64, 10**15), ("jsonl", np.float64, 10**30)],
)
def test_ids_that_a_float_may_have_rounded_are_refused(tmp_path, save, keys, form, dtype, limit):
    def saved(id_):
        table = np.array([[1, id_]], dtype)
        if form == "parquet":
            return parquet(tmp_path / "t.parquet", x=table[:, 0], id=table[:, 1])
        if form == "jsonl":
            return save(json.dumps({"x": 1, "id": float(id_)}), "t.jsonl")
        if form == "xlsx":
            return workbook(tmp_path / "t.xlsx", data=[["x", "id"], *table.tolist()])
        np.save(tmp_path / "t.npy", table)
        return tmp_path / "t.npy"

    exact = min(limit, 2**53) - 1
    assert keys(saved(exact)) == keys(save(f"x,id\n1,{exact}\n"))
    for id_ in (limit, -limit):
        with pytest.raises(ValueError, match="could split a person"):
            keys(saved(id_))


def test_a_long_integer_in_json_keeps_its_digits(save, keys):
    long = 10**30 + 1
    assert keys(save(f'{{"x":1,"id":{long}}}', "t.jsonl")) == keys(save(f"x,id\n1,{long}\n"))


def test_an_id_has_one_key_in_every_format(tmp_path, save, keys):
    np.save(tmp_path / "t.npy", np.array([[1, 7.0], [1, np.nan]]))
    sources = [
        parquet(tmp_path / "int.parquet", x=[1, 1], id=[7, None]),
        parquet(tmp_path / "float.parquet", x=[1, 1], id=[7.0, np.nan]),
        parquet(tmp_path / "text.parquet", x=[1, 1], id=["7", ""]),
        save('{"x":1,"id":7}\n{"x":1,"id":null}', "a.jsonl"),
        save('{"x":1,"id":7.0}\n{"x":1}', "b.jsonl"),
        workbook(tmp_path / "t.xlsx", data=[["x", "id"], [1, 7], [1]]),
        tmp_path / "t.npy",
    ]
    expected = keys(save("x,id\n1,7\n1,\n"))
    assert [keys(source) for source in sources] == [expected] * len(sources)


def test_parquet_column_types(tmp_path, rows, refusal):
    path = parquet(
        tmp_path / "t.parquet",
        nested=[{"x": [9], "z": 9}, None],
        x=pa.array([1, None], pa.uint8()),
        X=[Decimal("2.5"), Decimal("3")],
        text=["1.5", "NA"],
        empty=[None, None],
        day=[datetime.date(2024, 1, 2)] * 2,
    )
    assert rows(path, ["x", "X", "text", "empty"]) == [[1, 2.5, 1.5, None], [None, 3, None, None]]
    assert "not numbers" in refusal(path, ["day"])
    assert "not numbers" in refusal(path, ["nested"])
    assert "'nested', 'x', 'X', 'text'" in refusal(path, ["z"])


def test_a_parquet_folder_reads_each_file_under_its_own_schema(tmp_path, save, rows, keys):
    parquet(tmp_path / "x=9/id=007/a.parquet", x=[1], y=[2])
    parquet(tmp_path / "x=9/id=7/a.parquet", y=[4.5], x=[3.5])
    parquet(tmp_path / "_temporary/a.parquet", x=[0], y=[0])
    save("", "_SUCCESS")
    assert rows(tmp_path) == rows(tmp_path / "x*/*/*.parquet") == [[1, 2], [3.5, 4.5]]
    assert keys(tmp_path) == keys(save("x,id\n1,007\n1,7\n"))


def test_json_values_are_judged_one_by_one(save, rows):
    lines = '{"x":1,"y":"2.5"}\r\n\n{"Y ":1e3,"X":[1]}\n{"x":"n/a","y":null}\n7\n'
    expected = [[1, 2.5], [None, 1000], [None, None], [None, None]]
    assert rows(save("\ufeff" + lines, "t.jsonl")) == expected
    assert rows(save(gzip.compress(lines.encode()), "t.ndjson.gz")) == expected
    assert rows(save('[{"x":1.125,"y":"2,5"}]', "t.json"), decimal=",") == [[1.125, 2.5]]
    assert rows(save('{"a/b":1,"c.d":2}', "t.jsonl"), ["a/b", "c.d"]) == [[1, 2]]


def test_json_refusals(save, refusal):
    assert "not valid JSON" in refusal(save('{"x":1,"y":2}\n{"x":', "t.jsonl"))
    assert "only 'x', 'z'" in refusal(save('{"x":1,"z":2}', "t.jsonl"))
    assert "twice" in refusal(save('{"x":1,"y":2,"x":3}', "t.jsonl"))


def test_a_workbook_as_people_lay_it_out(tmp_path, rows):
    data = [["Survey"], [], [None, " Y", "X"], ["a", 1.234, "2,5"], [], ["b"], ["Total", 1, 2]]
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], data=data)
    assert rows(path, decimal=",") == rows(path) == [[2.5, 1.234], [None, None], [None, 1]]


def test_two_fitting_sheets_need_a_choice(tmp_path, rows, refusal):
    path = workbook(tmp_path / "t.xlsx", a=[["x", "y"], [1, 2]], b=[["x", "y"], [3, 4]])
    assert "--sheet" in refusal(path)
    assert "'a', 'b'" in refusal(path, sheet="c")
    assert rows(path, sheet="B") == [[3, 4]]


def test_npy_shapes(tmp_path, rows, refusal):
    def saved(array):
        np.save(tmp_path / "t.npy", array)
        return tmp_path / "t.npy"

    matrix = np.asfortranarray([[1, 2, 3], [4, 5, 6]], ">i2")
    assert "--column x=NUMBER" in refusal(saved(matrix))
    assert rows(saved(matrix), positions={"x": 3, "y": 1}) == [[3, 1], [6, 4]]
    assert rows(saved(np.array([(1, 2.5)], [("Y", "i4"), ("x", "f4")]))) == [[2.5, 1]]
    assert rows(saved(np.arange(2)), "x") == [[0], [1]]
    assert rows(saved(np.empty((0, 2)))) == []
    assert "shape (1, 1, 2)" in refusal(saved(np.zeros((1, 1, 2))))
    assert "real number" in refusal(saved(np.zeros((1, 2), complex)))
    assert "not an array of numbers" in refusal(saved(np.array([[1, None]], object)))


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.npy", "t.jsonl", "t.xls", "t.csv"])
@pytest.mark.parametrize("content", [b"\x00\x01junk", b"PAR1junk", b"PK\x03\x04", b"\x1f\x8bjunk"])
def test_a_damaged_file_is_named(save, refusal, name, content):
    assert name in refusal(save(content, name))


def test_awkward_ids_in_parquet_have_the_keys_that_they_have_in_json(tmp_path, save, keys):
    uuid = UUID(int=2**127 + 12345)
    for column, written in [
        ([-7.0, -np.nan, 0.5], [-7, None, 0.5]),
        ([-7, -(2**63)], [-7, -(2**63)]),
        (pa.array([2**64 - 2], pa.uint64()), [2**64 - 2]),
        ([Decimal(f"{2**60}.00")], [2**60]),
        ([uuid.bytes, b"a\\b"], [str(uuid), "a\\b"]),
        (pa.array([uuid.bytes], pa.uuid() if hasattr(pa, "uuid") else pa.binary(16)), [uuid.hex]),
        (
            [{"b": 1, "a": "x"}, {"b": 2, "a": "x"}, {"b": None, "a": "x"}],
            [{"a": "x", "b": 1.0}, {"a": "x", "b": 2}, None],
        ),
        ([[2**60, 1], [2**60, None]], [[2**60, 1], [2**60, None]]),
    ]:
        path = parquet(tmp_path / "t.parquet", x=[1] * len(column), id=column)
        lines = "\n".join(json.dumps({"x": 1, "id": cell}) for cell in written)
        assert keys(path) == keys(save(lines, "t.jsonl"))


@pytest.mark.parametrize(
    "column", [np.float16([2048]), pa.array([{"a": 2**24}], pa.struct({"a": pa.float32()}))]
)
def test_narrow_floats_in_parquet_have_their_own_limit(tmp_path, keys, column):
    with pytest.raises(ValueError, match="could split a person"):
        keys(parquet(tmp_path / "t.parquet", x=[1], id=column))
