"""Columns go by their names and ids by their labels, or they are refused."""

from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import dpwidth
from dpwidth.readers.frames import read_columns, read_ids

COLUMNS = {"y": [3.0, 4.0], "x": [1.0, 2.0]}
ROWS = [{"y": 3.0, "x": 1.0}, {"x": 2.0, "y": 4.0}]
MATRIX = np.array([[3.0, 1.0], [4.0, 2.0]])
CONTAINERS = {
    "Arrow batch": lambda: pa.record_batch(COLUMNS),
    "Arrow stream": lambda: pa.table(COLUMNS).to_reader(),
    "Arrow structs": lambda: pa.array(ROWS),
    "Polars structs": lambda: pl.Series(ROWS),
    "Dataset": lambda: xr.Dataset({"y": ("row", COLUMNS["y"])}, {"x": ("row", COLUMNS["x"])}),
    "DataArray": lambda: xr.DataArray(MATRIX, {"c": ["y", "x"]}, ["row", "c"]),
    "DataArray on Dask": lambda: xr.DataArray(MATRIX, {"c": ["y", "x"]}, ["row", "c"]).chunk(1),
    "DataArray, transposed": lambda: xr.DataArray(MATRIX.T, {"c": ["y", "x"]}, ["c", "row"]),
    "records": lambda: np.rec.fromarrays(MATRIX.T, names="y,x"),
    "list of records": lambda: list(np.rec.fromarrays(MATRIX.T, names="y,x")),
    "dict": lambda: COLUMNS,
    "dicts": lambda: ROWS,
    "dicts and a pair": lambda: [ROWS[0], (2, 4)],
    "series as rows": lambda: [pd.Series(row) for row in ROWS],
    "series as columns": lambda: [pd.Series(cells, name=name) for name, cells in COLUMNS.items()],
    "named tuples": lambda: [namedtuple("Row", "y x")(**row) for row in ROWS],
}
REFUSED = {"series as columns"}


@pytest.mark.parametrize("kind", sorted(CONTAINERS.keys() - REFUSED))
def test_names_decide_and_positions_do_not(kind):
    assert np.array_equal(read_columns(CONTAINERS[kind](), ["x", "y"], 2), [[1, 2], [3, 4]])


@pytest.mark.parametrize("kind", sorted(CONTAINERS.keys() - {"dicts and a pair"}))
def test_other_names_are_refused(kind):
    with pytest.raises(ValueError, match="bounds names the column"):
        read_columns(CONTAINERS[kind](), ["x", "z"], 2)


@pytest.mark.parametrize("make", [pd.Series, lambda v, name: pl.Series(name, v), xr.DataArray])
def test_a_series_is_a_table_of_one_column_if_it_has_a_name(make):
    assert np.array_equal(read_columns(make([1, 2], name="x"), ["x"], 1), [[1, 2]])
    assert np.array_equal(read_columns(make([1, 2], name=None), ["x"], 1), [[1, 2]])
    with pytest.raises(ValueError, match="has only 'y'"):
        read_columns(make([1, 2], name="y"), ["x"], 1)


class Unknown:
    columns = ("y", "x")

    def __array__(self, dtype=None, copy=None):
        return MATRIX


@pytest.mark.parametrize(
    ("points", "names", "message"),
    [
        (Unknown(), "xy", "cannot be matched by name"),
        (ROWS, None, "give bounds as a dict"),
        ({"x": [1], "y": [1, 2]}, "xy", "differ in length"),
        ({"x": pd.Series([1, 2]), "y": pd.Series([1, 2])[::-1]}, "xy", "different indexes"),
        (xr.Dataset({"x": ("a", [1]), "y": ("b", [1])}), "xy", "along one dimension"),
    ],
)
def test_what_cannot_be_matched_is_refused(points, names, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read_columns(points, names, 2)


def test_a_release_matches_names_too():
    points = np.random.default_rng(0).uniform(size=(500, 2)) + np.array([0, 5])
    fattening = dpwidth.fatten(points, {"x": (0, 9), "y": (0, 9)}, 100, seed=1)
    batch = pa.record_batch({"y": points[:, 1], "x": points[:, 0]})
    assert np.array_equal(fattening.transform(batch), fattening.transform(points))
    assert fattening.box.contains(batch).mean() > 0.9


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: rows.to_xarray()])
def test_ids_follow_their_labels(wrap):
    frame = pd.DataFrame({"x": 0.0, "who": [1, 2, 3]}, index=["a", "b", "c"])
    assert read_ids(wrap(frame[::-1]), wrap(frame.who), 3).keys.tolist() == [3, 2, 1]
    assert read_ids(wrap(frame[1:]), wrap(frame.who), 2).keys.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [([2, 1, 0], None), (None, [2, 1, 0]), ("abc", "abd"), ("aab", "aba"), ([4, 5, 6], None)],
)
def test_labels_that_leave_the_pairing_in_doubt_are_refused(ours, theirs):
    frame = pd.DataFrame({"x": [0.0] * 3}, index=ours and list(ours))
    person = pd.Series([1, 2, 3], index=theirs and list(theirs))
    with pytest.raises(ValueError, match="different indexes"):
        dpwidth.slab(frame, [(0, 1)], 1, person=person)
    assert read_ids(frame, person.set_axis(frame.index), 3).keys.tolist() == [1, 2, 3]
