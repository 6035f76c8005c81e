"""A data frame gives the release that the same numbers give as an array."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dpwidth
from dpwidth.readers.frames import read_columns

RNG = np.random.default_rng(0)
X, Y = RNG.integers(0, 100, 1500), RNG.uniform(size=1500)
IDS = [f"p{owner}" for owner in RNG.integers(0, 1000, 1500)]
ARRAY = np.column_stack([X, Y])
BOUNDS = {"x": (0, 100), "y": (0, 1)}

LIBRARIES = {
    "pandas": pd.DataFrame,
    "pandas, nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas on Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "Polars": pl.DataFrame,
    "Polars, lazy": pl.LazyFrame,
    "Arrow": pa.table,
}


@pytest.fixture(params=LIBRARIES)
def table(request):
    return LIBRARIES[request.param]


@pytest.fixture(scope="module")
def by_row():
    return dpwidth.slab(ARRAY, BOUNDS, 1, seed=1)


@pytest.fixture(scope="module")
def by_person():
    return dpwidth.slab(ARRAY, BOUNDS, 1, person=IDS, seed=1)


def test_bounds_pick_and_order_the_columns(table, by_row):
    frame = table({"y": Y, "x": X})
    assert dpwidth.slab(frame, BOUNDS, 1, seed=1) == by_row
    assert by_row.columns == ("x", "y")
    frame = table({"note": IDS, "y": Y, "x": X})
    assert np.array_equal(by_row.contains(frame), by_row.contains(ARRAY))


def test_a_list_of_bounds_takes_every_column_but_the_person(table, by_person):
    frame = table({"x": X, "id": IDS, "y": Y})
    found = dpwidth.slab(frame, list(BOUNDS.values()), 1, person="id", seed=1)
    assert found.to_dict() == by_person.to_dict() | {"columns": None, "person": "id"}


def test_rows_with_a_null_or_a_huge_integer_are_as_if_absent(table, by_person):
    x, y = [*X.tolist(), None, 2**62 + 1, 5, 5], [*Y.tolist(), 0.5, 0.5, None, 0.5]
    frame = table({"x": x, "y": y, "id": [*IDS, "a", "b", "c", None]})
    assert dpwidth.slab(frame, BOUNDS, 1, person="id", seed=1) == by_person


@pytest.mark.parametrize("cells", [[], [None, None]])
def test_a_table_with_no_values_is_one_with_no_rows(table, cells):
    found = dpwidth.slab(table({"x": cells}), {"x": (0, 1)}, 1, seed=1)
    assert found == dpwidth.slab([], {"x": (0, 1)}, 1, seed=1)


@pytest.mark.parametrize("cell", [Decimal("0.25"), True, 2**62 + 1])
@pytest.mark.parametrize("others", [[], [None]])
def test_a_cell_is_read_the_same_beside_a_null(table, cell, others):
    (column,) = read_columns(table({"x": [cell, *others]}), ["x"], 1)
    np.testing.assert_array_equal(column, [float(cell)] + [np.nan] * len(others))


def test_a_lazy_query_runs_once_so_that_ids_stay_with_their_rows(by_person):
    runs = []

    def reversed_after_the_first_run(frame):
        runs.append(len(frame))
        return frame if len(runs) == 1 else frame.reverse()

    query = pl.LazyFrame({"x": X, "y": Y, "id": IDS}).map_batches(reversed_after_the_first_run)
    assert dpwidth.slab(query, BOUNDS, 1, person="id", seed=1) == by_person
    assert runs == [len(X)]
