"""A file that is handed over in parts gives all of its rows, in order."""

import os

import numpy as np
import pandas as pd
import pytest

from dpwidth.readers.tables import ReadOptions, engine, read_batches


@pytest.mark.parametrize("writer", ["to_csv", "to_parquet"])
def test_parts_hold_every_row_in_order(tmp_path, monkeypatch, writer):
    monkeypatch.setattr(engine, "_PART_ROWS", 70_000)
    rows = np.arange(300_000)
    getattr(pd.DataFrame({"x": rows, "who": rows % 1000}), writer)(tmp_path / "table", index=False)
    batches = list(read_batches(str(tmp_path / "table"), ["x"], "who", ReadOptions()))
    assert len(batches) == 5
    assert np.array_equal(np.concatenate([batch.columns[0] for batch in batches]), rows)
    assert len(np.unique(np.concatenate([batch.ids.keys for batch in batches]))) == 1000


def test_a_column_may_have_the_name_of_the_row_number(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(engine, "_PART_ROWS", 2)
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
    monkeypatch.setattr(engine, "_PART_ROWS", 2)
    pd.DataFrame({"x": [1, 2, 3]}).to_parquet(tmp_path / "t.parquet")
    pd.DataFrame({"x": [0, 1, 2, 3]}).to_parquet(tmp_path / "new.parquet")
    batches = read_batches(str(tmp_path / "t.parquet"), ["x"], None, ReadOptions())
    next(batches)
    (tmp_path / "new.parquet").replace(tmp_path / "t.parquet")
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)
