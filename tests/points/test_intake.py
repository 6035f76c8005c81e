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
