"""A coordinate column holds numbers, or the run stops. A file's cells are judged one by one."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import dpwidth
from dpwidth.readers.value_cells import numbers_in_file
from dpwidth.readers.values import numbers_in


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
        lambda cells: pd.Series([*range(200), *cells]),
    ],
)
def test_text_is_refused_even_if_it_is_all_numerals(make):
    with pytest.raises(TypeError, match=r"x holds text.*the file's path.*convert the column"):
        numbers_in(make(["1.5", "2"]), "x")


@pytest.mark.parametrize("cell", [1j, np.timedelta64(1, "s"), pd.Timestamp(0), [1], {}])
def test_other_cells_are_refused(cell):
    with pytest.raises(TypeError, match="must hold real numbers"):
        numbers_in([1.5, cell], "x")


def test_numbers_of_any_type_and_nulls_may_share_a_column():
    cells = [1, 2.5, True, np.False_, Decimal("0.25"), None, pd.NA, pd.NaT, np.ma.masked]
    np.testing.assert_array_equal(numbers_in(cells, "x"), [1, 2.5, 1, 0, 0.25, *[np.nan] * 4])
    np.testing.assert_array_equal(numbers_in(pd.Series([7, None], dtype="category"), "x")[:1], [7])
    assert np.isnan(numbers_in(pl.Series([None], dtype=pl.String), "x")).all()


@pytest.mark.parametrize("load", [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv])
def test_one_row_of_text_stops_the_run_before_the_charge(load):
    budget = dpwidth.Budget(1)
    with pytest.raises(TypeError, match="column 'x' of points holds text"):
        dpwidth.slab(load(io.BytesIO(b"x\n<5\n7\n")), {"x": (0, 9)}, 1, budget=budget)
    assert budget.spent == 0


@pytest.mark.parametrize("options", [{}, {"decimal": ","}, {"keep_default_na": False}])
@pytest.mark.parametrize("odd", [["1.5"], ["1.5", "<5"], ["1.5", "NA"], [""], [" "], ["1,5"]])
def test_points_that_set_off_thousands_are_never_taken_for_decimal(odd, options):
    text = "".join(f"{cell};1\n" for cell in ["x", "1.234", "2.500", *odd])
    column = pd.read_csv(io.StringIO(text), sep=";", thousands=".", **options).x
    if pd.api.types.is_numeric_dtype(column):
        assert numbers_in(column, "x")[:2].tolist() == [1234, 2500]
    else:
        with pytest.raises(TypeError, match="holds text"):
            numbers_in(column, "x")


@pytest.mark.parametrize("inferred", [False, True])
def test_each_cell_of_a_file_is_judged_alone(inferred):
    cells = {" 1e3": 1000, "−2.5": -2.5, "$1,234.50": 1234.5, "1.234": 1.234, b"7": 7, 8: 8}
    cells |= dict.fromkeys(["<5", "12%", "NA", "", "\ud800", None], np.nan)
    cells["True"] = 1 if inferred else np.nan
    np.testing.assert_array_equal(numbers_in_file(cells, "x", inferred=inferred), [*cells.values()])


@pytest.mark.parametrize("cells", [["1,234", "<5"], ["1.234", "1,5"], ["1.234", "1.234.567"]])
def test_a_mark_in_doubt_stops_the_run(cells):
    with pytest.raises(ValueError, match=r"x has text like 1.234, whose mark may be decimal"):
        numbers_in_file(cells, "x")
    assert numbers_in_file(["1,5", "2.5"], "x").tolist() == [1.5, 2.5]
