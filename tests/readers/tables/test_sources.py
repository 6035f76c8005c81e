"""Paths, globs, pipes and options."""

import gzip
import io
import os
import sys
import tempfile
import threading

import pandas as pd
import pytest

from dpwidth.readers.tables import ReadOptions, read_batches, source_files, steady_files
from dpwidth.readers.tables.engine import connect

TABLE = b"x,y\n1,2\n"


@pytest.mark.parametrize(
    ("content", "options"),
    [(TABLE, {}), (gzip.compress(TABLE, mtime=0), {}), (b'{"x":1,"y":2}', {"format": "jsonl"})],
)
def test_standard_input(monkeypatch, rows, content, options):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert rows("-", **options) == [[1, 2]]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path, rows):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TABLE], daemon=True).start()
    assert rows(pipe) == [[1, 2]]


def test_each_file_of_a_glob_has_its_own_header(tmp_path, save, rows):
    files = [save(TABLE, "a.csv"), save("y;x\n4;3,5\n", "b.csv")]
    assert source_files(str(tmp_path / "*.csv")) == files
    assert rows(tmp_path / "*.csv") == [[1, 2], [3.5, 4]]


@pytest.mark.parametrize("name", ["a[1].csv", "it's 東京.csv", "x=9/a.csv", "a.csv.gz"])
def test_a_file_name_is_only_a_name(save, rows, name):
    save("x,y\n9,9\n", "a1.csv")
    assert rows(save(TABLE, name)) == [[1, 2]]


@pytest.mark.parametrize("pattern", ["", "*/*.parquet"])
def test_each_file_is_read_once_however_it_is_linked(tmp_path, rows, pattern):
    folder = tmp_path / "table"
    for x, place in enumerate([folder / "y=1", tmp_path / "elsewhere"]):
        place.mkdir(parents=True)
        pd.DataFrame({"x": [x]}).to_parquet(place / "a.parquet")
    (folder / "y=2").symlink_to(tmp_path / "elsewhere")
    (folder / "latest").symlink_to("y=1")
    (folder / "y=1/loop").symlink_to(folder)
    (folder / "y=1/soft.parquet").symlink_to("a.parquet")
    (folder / "y=1/hard.parquet").hardlink_to(folder / "y=1/a.parquet")
    assert rows(folder / pattern) == [[0, 1], [1, 2]]


def test_one_file_in_two_partitions_is_refused(tmp_path, refusal):
    pd.DataFrame({"x": [1]}).to_parquet(blob := tmp_path / "blob")
    for y in (1, 2):
        (tmp_path / f"y={y}").mkdir()
        (tmp_path / f"y={y}/a.parquet").symlink_to(blob)
    assert "may count once or twice" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("**/*.parquet", ["a.parquet"]),
        ("", ["a.parquet"]),
        ("_temporary/*/*.parquet", ["_temporary/0/a.parquet"]),
        ("_*.parquet", ["_b.parquet"]),
        ("**", ["a.parquet"]),
        ("../_*/**/*.parquet", ["../_table/a.parquet"]),
        ("../_table/*.parquet", ["../_table/a.parquet"]),
    ],
)
def test_what_writers_leave_behind_is_read_only_by_name(tmp_path, save, pattern, found):
    for name in ("a", "_b", "_temporary/0/a", "lost+found/a"):
        save("", f"_table/{name}.parquet")
    folder = tmp_path / "_table"
    assert source_files(str(folder / pattern)) == [folder / name for name in found]


def test_no_wildcard_stands_for_uncommitted_files(tmp_path, save):
    kept = save("", "_table/day=1/a.parquet")
    for name in ("_temporary/0/a", "_table/_temporary/a", "_table/_staging/a", "_table/_a"):
        save("", f"{name}.parquet")
    assert source_files(str(tmp_path / "_*/**/*.parquet")) == [kept]


def test_a_file_that_goes_during_the_reading_is_refused(save):
    path = save(TABLE)
    with pytest.raises(ValueError, match="changed while it was read"), steady_files(str(path)):
        path.unlink()


def test_the_parent_of_a_link_is_that_of_its_target(tmp_path, save, rows):
    save("x,y\n9,9\n", "t.csv")
    save(TABLE, "a/t.csv")
    (tmp_path / "link").symlink_to(save("", "a/b/empty").parent)
    assert rows(tmp_path / "link/../t.csv") == [[1, 2]]


def test_sources_that_hold_nothing(tmp_path, refusal):
    assert "check the path" in refusal(tmp_path / "*.csv")
    assert "no Parquet file" in refusal(tmp_path)
    assert "never a URL" in refusal(tmp_path.as_uri())


def test_duckdb_fetches_no_extension(tmp_path):
    names = ["autoinstall_known_extensions", "autoload_known_extensions"]
    with connect(tmp_path) as connection:
        for name in names:
            assert connection.execute("SELECT current_setting(?)", [name]).fetchone() == (False,)


def test_no_copy_of_the_rows_is_left(tmp_path, monkeypatch, save, rows, refusal):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert rows(save(gzip.compress(TABLE))) == [[1, 2]]
    refusal(save(gzip.compress(TABLE + b"1,2,3\n")))
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"format": "xml"}, "--format"),
        ({"delimiter": ";;"}, "--delimiter"),
        ({"decimal": ";"}, "--decimal"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"encoding": "base64"}, "--encoding"),
        ({"skip": -1}, "--skip"),
        ({"positions": {"x": 0}}, "--column"),
    ],
)
def test_bad_options(options, flag):
    with pytest.raises(ValueError, match=flag):
        next(read_batches("-", ["x"], None, ReadOptions(**options)))
