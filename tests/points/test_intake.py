"""Rounding rows to the grid, however they are cut into blocks and pieces."""

import numpy as np
import pytest

from dpwidth.points import intake
from dpwidth.points.batches import Batch
from dpwidth.points.passes.extremes import every_row
from dpwidth.terms.bounds import Domain


@pytest.mark.parametrize("rows", [0, 1, 100, 1000])
def test_each_kept_row_is_rounded_and_each_other_is_counted(rows, monkeypatch):
    monkeypatch.setattr(intake, "BLOCK_ROWS", 16)
    monkeypatch.setattr(intake, "_PIECE_ROWS", 5)
    points = np.random.default_rng(rows).uniform(-1, 1, (rows, 3))
    points[3:90:7, 0], points[3:90:5, 2] = np.nan, 2
    found = intake.take_in_whole(Batch(list(points.T), None), Domain.checked([(-1, 1)] * 3))
    missing, kept = np.isnan(points[:, 0]), (abs(points) <= 1).all(axis=1)
    assert np.array_equal(every_row(found.points).points, np.rint(points[kept] * 2**27))
    assert found.dropped[intake.Reason("missing", 0)] == missing.sum()
    assert found.dropped[intake.Reason("outside", 2)] == (~kept & ~missing).sum()
    assert points.flags.writeable


def packed(column):
    """The same values, 9 bytes apart and at odd addresses."""
    records = np.zeros(len(column), [("flag", np.int8), ("value", np.float64)])
    records["value"] = column
    return records["value"]


LAYOUTS = {
    "adjacent": lambda column: column,
    "last of three": lambda column: np.column_stack([-column, column + 9, column])[:, 2],
    "backward": lambda column: column[::-1].copy()[::-1],
    "one value": lambda column: np.broadcast_to(column[:1].sum(), len(column)),
    "packed": packed,
    "big-endian": lambda column: column.astype(">f8"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rows", [0, 1, 64, 333])
def test_a_column_is_read_alike_however_it_lies_in_memory(rows, layout, monkeypatch):
    monkeypatch.setattr(intake, "_PIECE_ROWS", 100)
    values = np.random.default_rng(rows).uniform(-1.2, 1.2, rows)
    values[5::17], values[6::19], values[7::23], values[8::29] = np.nan, -np.inf, -1, 1e308
    column = LAYOUTS[layout](values)
    found = intake.take_in_whole(Batch([column], None), Domain.checked([(-1, 1)]))
    kept = abs(column) <= 1
    assert np.array_equal(every_row(found.points).points[:, 0], np.rint(column[kept] * 2**27))
    assert found.dropped[intake.Reason("missing", 0)] == (~np.isfinite(column)).sum()
    assert found.dropped.total() == (~kept).sum()
    assert len(intake._round.compiled.signatures) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("terms", [{}, {"lonlat": True}, {"scale": [1, 3]}], ids=str)
@pytest.mark.parametrize("axis", [0, 1])
def test_a_signalling_nan_is_missing_and_does_not_warn(axis, terms):
    columns, domain = np.full((2, 3), 15.0), Domain.checked([(10, 20)] * 2, **terms)
    plain = every_row(intake.take_in_whole(Batch(list(columns), None), domain).points)
    columns.view(np.uint64)[axis, 1] = 0x7FF0_0000_0000_0001
    found = intake.take_in_whole(Batch(list(columns), None), domain)
    assert np.array_equal(every_row(found.points).points, plain.points[:2])
    assert found.dropped == {intake.Reason("missing", axis): 1}
