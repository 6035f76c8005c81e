"""A file that is handed over in parts gives all of its rows, in order."""

import numpy as np
import pandas as pd
import pytest

from dpwidth.data.files import ReadOptions, engine, read_batches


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


def test_a_file_that_is_replaced_between_parts_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_PART_ROWS", 2)
    pd.DataFrame({"x": [1, 2, 3]}).to_parquet(tmp_path / "t.parquet")
    pd.DataFrame({"x": [0, 1, 2, 3]}).to_parquet(tmp_path / "new.parquet")
    batches = read_batches(str(tmp_path / "t.parquet"), ["x"], None, ReadOptions())
    next(batches)
    (tmp_path / "new.parquet").replace(tmp_path / "t.parquet")
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)
