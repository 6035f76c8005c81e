"""The ids of a frame have one type, and one odd cell leaves the others the same people."""

import datetime
from dataclasses import dataclass
from pathlib import PurePath
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import dpwidth
from dpwidth.readers.frames import read_ids


def people(column):
    keys, missing = read_ids(None, column, len(column))
    return pd.factorize(pd.arrays.IntegerArray(keys, missing))[0].tolist()


@pytest.mark.parametrize("hold", [list, pd.Series, pd.Index, pd.Categorical])
@pytest.mark.parametrize(
    "ids",
    [
        [7, "7"],
        [*range(200), "x"],
        [UUID(int=2**99).bytes, str(UUID(int=2**99))],
        [UUID(int=1), "a"],
        [datetime.date(2020, 1, 2), "02/01/2020"],
        ["2020-01-02", "2 Jan 2020"],
        ["09:30:00", "09:30"],
        [("a", 7), ("a", "7")],
        [("a", 7), "ab"],
    ],
)
def test_two_types_are_refused_before_the_charge(ids, hold):
    budget = dpwidth.Budget(1)
    with pytest.raises(TypeError, match=r"holds both .* the file's path"):
        dpwidth.slab([0.5] * len(ids), [(0, 1)], 1, person=hold(ids), budget=budget)
    assert budget.spent == 0


def test_numbers_are_one_type_and_what_is_no_id_has_none():
    assert people([7, 7.0, np.int8(7), None, "", "NA", pd.NA, 8.5]) == [0, 0, 0, -1, -1, -1, -1, 1]
    assert people(pd.Series(["2020-01-02", "NA", None, "2020-01-02 00:00"])) == [0, -1, -1, 0]
    assert people(["a", np.nan, "007", "7.0", pd.NaT]) == [0, -1, 1, 1, -1]
    assert people(pd.Series(pd.to_datetime(["2020-01-02", None, "2020-01-02"]))) == [0, -1, 0]


def test_groups_may_be_of_any_types():
    keys, _ = read_ids(None, [7, "7", True, "1.234", 1.234], 5, argument="by")
    assert pd.factorize(keys)[0].tolist() == [0, 0, 1, 2, 2]


@pytest.mark.parametrize("hold", [list, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("cell", [True, datetime.time(9), datetime.timedelta(1)])
def test_types_that_a_loader_makes_of_several_texts_are_refused(cell, hold):
    with pytest.raises(TypeError, match="load the ids as text"):
        people(hold([cell]))


@pytest.mark.parametrize(
    "hold",
    [
        *(list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array),
        lambda ids: pa.array(ids, pa.string_view()),
        lambda ids: [cell.encode() for cell in ids],
        lambda ids: [(1, cell) for cell in ids],
    ],
)
def test_text_that_a_loader_would_make_other_people_of_is_refused(hold):
    for ids in (["2", "2.000"], ["7,1", "7,10"], ["1/2/2020", "01/02/2020"]):
        with pytest.raises(ValueError, match="could split a person"):
            people(hold(ids))
    plain = ["192.168.100.200", "101-01-001", "1/2/2020", "1/3/2020", "7.25", "7,0", "p1.234"]
    assert people(hold(plain)) == list(range(7))


def by_duckdb(path):
    with duckdb.connect() as database:
        return database.read_csv(str(path), sep=";", header=True).pl()


LOADERS = {
    "pandas": lambda path: pd.read_csv(path, sep=";"),
    "pandas, German": lambda path: pd.read_csv(path, sep=";", decimal=",", thousands="."),
    "pandas, thousands": lambda path: pd.read_csv(path, sep=";", thousands=","),
    "Polars": lambda path: pl.read_csv(path, separator=";", try_parse_dates=True),
    "Arrow": lambda path: pa.csv.read_csv(path, parse_options=pa.csv.ParseOptions(delimiter=";")),
    "DuckDB": by_duckdb,
}
WRITTEN = [
    ["7", "007", "+7", "8"],
    ["0x1F", "0x1f", "31", "0x20"],
    ["2", "2.000", "1.230"],
    ["2", "2,000", "1,230"],
    ["7,1", "7,10", "7,2"],
    ["09:30", "09:30:00", "10:00"],
    ["2020-01-02", "2020-01-02 00:00:00", "2020-01-03"],
    ["13/2/2020", "13/02/2020", "14/02/2020"],
    ["yes", "Yes", "no"],
    ["true", "TRUE", "false"],
]


@pytest.mark.parametrize("loader", LOADERS)
def test_one_odd_id_leaves_the_others_the_same_people_or_stops_the_run(loader, tmp_path):
    def loaded(ids):
        (path := tmp_path / "a.csv").write_text("".join(f"{who};1\n" for who in ["who", *ids]))
        try:
            column = LOADERS[loader](path)["who"]
        except (duckdb.ConversionException, pl.exceptions.PolarsError):
            return None
        try:
            return people(column)
        except (TypeError, ValueError) as error:
            assert "could split a person" in str(error)  # noqa: PT017
            return None

    compared = 0
    for ids in WRITTEN:
        if before := loaded(ids):
            for after in filter(None, (loaded([*ids, odd]) for odd in ("x", "", "9.5"))):
                assert after[: len(ids)] == before, ids
                compared += 1
    assert compared >= 9


@dataclass(frozen=True)
class Badge:
    number: int


def test_other_objects_are_one_person_only_if_they_are_equal():
    assert hash(Badge(-1)) == hash(Badge(-2))
    assert people([Badge(-1), Badge(-2), None, Badge(-1)]) == [0, 1, -1, 0]
    assert people(pd.Series([PurePath("a/b"), PurePath("a//b"), PurePath("c")])) == [0, 0, 1]
    for ids in ([(1, Badge(1))], [type("Unhashable", (), {"__hash__": None})()]):
        with pytest.raises(TypeError, match=r"convert .* to text"):
            people(ids)
