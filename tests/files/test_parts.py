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
