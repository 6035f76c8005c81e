"""A file that is handed over in parts gives all of its rows, in order."""

import os
import weakref

import numpy as np
import pandas as pd
import pytest

from dpwidth.readers.tables import ReadOptions, engine, npy, read_batches


@pytest.mark.parametrize("writer", ["to_csv", "to_parquet"])
def test_parts_hold_every_row_in_order(tmp_path, monkeypatch, writer):
    monkeypatch.setattr(engine, "PART_ROWS", 70_000)
    rows = np.arange(300_000)
    getattr(pd.DataFrame({"x": rows, "who": rows % 1000}), writer)(tmp_path / "table", index=False)
    batches = list(read_batches(str(tmp_path / "table"), ["x"], "who", ReadOptions()))
    assert len(batches) == 5
    assert np.array_equal(np.concatenate([batch.columns[0] for batch in batches]), rows)
    assert len(np.unique(np.concatenate([batch.ids.keys for batch in batches]))) == 1000


def test_a_column_may_have_the_name_of_the_row_number(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(engine, "PART_ROWS", 2)
    table = pd.DataFrame({"file_row_number": [90, 0, 0], "y": [1, 2, 3]})
    table.to_parquet(tmp_path / "t.parquet")
    assert rows(tmp_path / "t.parquet", list(table)) == table.to_numpy().tolist()


@pytest.mark.parametrize("change", ["earlier file", "later file", "new file", "same time"])
@pytest.mark.parametrize("writer", ["to_csv", "to_parquet"])
def test_a_source_that_changes_between_its_files_is_refused(tmp_path, writer, change):
    def write(name, value):
        getattr(pd.DataFrame({"x": [value]}), writer)(tmp_path / name, index=False)

    for name in "abc":
        write(name, 1)
        os.utime(tmp_path / name, (0, 0))
    batches = read_batches(str(tmp_path / "*"), ["x"], None, ReadOptions())
    next(batches), next(batches)
    write({"later file": "c", "new file": "d"}.get(change, "a"), 2)
    if change == "same time":
        # The clock of a file system may tick only every few milliseconds.
        while (tmp_path / "a").stat().st_ctime_ns <= (tmp_path / "c").stat().st_ctime_ns:
            os.utime(tmp_path / "a")
        os.utime(tmp_path / "a", (0, 0))
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)


def test_a_file_that_is_replaced_between_parts_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "PART_ROWS", 2)
    pd.DataFrame({"x": [1, 2, 3]}).to_parquet(tmp_path / "t.parquet")
    pd.DataFrame({"x": [0, 1, 2, 3]}).to_parquet(tmp_path / "new.parquet")
    batches = read_batches(str(tmp_path / "t.parquet"), ["x"], None, ReadOptions())
    next(batches)
    (tmp_path / "new.parquet").replace(tmp_path / "t.parquet")
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)


def test_no_batch_keeps_an_array_file_mapped(tmp_path, monkeypatch):
    """Windows could not delete the temporary copy of one."""
    np.save(tmp_path / "t.npy", np.arange(10).reshape(5, 2))
    maps, open_memmap = [], np.lib.format.open_memmap

    def noted(*arguments, **keywords):
        array = open_memmap(*arguments, **keywords)
        maps.append(weakref.ref(array.base))
        return array

    monkeypatch.setattr(np.lib.format, "open_memmap", noted)
    monkeypatch.setattr(npy, "PART_ROWS", 3)
    batches = []
    for batch in read_batches(str(tmp_path / "t.npy"), ["x"], "who", ReadOptions()):
        batches.append(batch)
        assert {each() for each in maps} == {None}
    assert [batch.columns[0].tolist() for batch in batches] == [[0, 2, 4], [6, 8]]
    assert [batch.ids.keys.tolist() for batch in batches] == [[1, 3, 5], [7, 9]]
