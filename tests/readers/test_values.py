"""Text among numbers is judged cell by cell, as in a file."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import dpwidth
from dpwidth.readers.values import numbers_in

CELLS = {" 1e3": 1000, "True": 1, "FALSE": 0, "−2.5": -2.5, "$1,234.50": 1234.5, "1.234": 1.234}
CELLS |= dict.fromkeys(["<5", "12%", "NA", ""], np.nan)


@pytest.mark.parametrize(
    "make",
    [
        list,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda cells: pd.Series(cells, dtype="category"),
        lambda cells: pl.Series(cells, dtype=pl.Categorical),
        lambda cells: pa.array(cells, pa.string_view()),
        lambda cells: [cell.encode() for cell in cells],
    ],
)
def test_each_cell_has_the_value_that_it_has_in_a_file(make):
    np.testing.assert_array_equal(numbers_in(make(list(CELLS)), "x"), list(CELLS.values()))


@pytest.mark.parametrize("load", [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv])
def test_one_row_of_text_is_as_if_absent(load):
    rows = np.random.default_rng(0).normal([70, 170], 9, (600, 2)).round(1)
    clean = "".join(f"{weight},{height}\n" for weight, height in rows)
    tables = [load(io.BytesIO(f"weight,height\n{odd}{clean}".encode())) for odd in ("", "<5,170\n")]
    bounds = {"weight": (0, 200), "height": (100, 220)}
    one, other = (dpwidth.slab(table, bounds, 1, seed=1) for table in tables)
    assert one == other
    assert other.contains(tables[1]).tolist() == [False, *one.contains(tables[0])]


@pytest.mark.parametrize("cells", [["1,234", "<5"], ["1.234", "1,5"], ["1.234", "1.234.567"]])
def test_a_mark_in_doubt_stops_the_run(cells):
    with pytest.raises(ValueError, match=r"x has text like 1.234, whose mark may be decimal"):
        numbers_in(cells, "x")
    assert numbers_in(["1,5", "2.5"], "x").tolist() == [1.5, 2.5]


@pytest.mark.parametrize("odd", ["<5", " ", "#DIV/0!", " NA"])
def test_a_point_that_may_have_set_off_thousands_needs_proof(odd):
    table = io.StringIO(f"x;y\n1.234;1\n2.500;2\n{odd};3\n")
    with pytest.raises(ValueError, match=r"has text like 1\.234"):
        numbers_in(pd.read_csv(table, sep=";", thousands=".", decimal=",").x, "x")
    np.testing.assert_array_equal(numbers_in(["1.234", "0.125", "?"], "x"), [1.234, 0.125, np.nan])
    np.testing.assert_array_equal(numbers_in(["1.234", "", "NA"], "x"), [1.234, np.nan, np.nan])


def test_answers_that_one_row_keeps_text_stop_the_run():
    with pytest.raises(ValueError, match="holds yes and no as text"):
        numbers_in(["yes", "no", "unknown"], "x")
    np.testing.assert_array_equal(numbers_in(["3", "0", "T"], "rain"), [3, 0, np.nan])
