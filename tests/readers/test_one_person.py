"""Two inputs that differ by one person are refused, or read as tables that differ by them alone.

Each route gets a seeded sample of the cases. DPWIDTH_EVERY_CASE=1 runs them all, in some minutes.
"""

import datetime
import os
import random
import warnings
from collections import Counter
from decimal import Decimal
from itertools import product
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest

from dpwidth.points.passes.extremes import every_row
from dpwidth.readers import id_numbers, id_types, ids
from dpwidth.readers.dates.placing import PeriodPlacer
from dpwidth.terms.periods import Period

from support.routes import IN_MEMORY, ROUTES, TYPED, WHO, UnwritableError, X, Y
from support.ruled import frame, groups_of

RNG = np.random.default_rng(0)
CROWDS = {
    "integers": [7, -8, 100_000],
    "long integers": [2**60, 2**60 + 1, 2**60 + 2],
    "padded numerals": ["007", "008", "010"],
    "fractions": [7.1, 7.25, 8.0],
    "decimals": [Decimal("7.10"), Decimal("8.00"), Decimal("9.50")],
    "names": ["ann", "Zoë", "Ann Lee"],
    "bytes": [b"ann", "Zoë".encode(), b"7"],
    "UUIDs": [UUID(bytes=RNG.bytes(16)) for _ in range(3)],
    "days": [datetime.datetime(2020, 1, day) for day in (1, 2, 3)],
    "hexadecimal": ["0x1F", "0x20", "0xab"],
    "times": ["09:30", "10:00", "23:59"],
    "days, day first": ["13/01/2020", "14/01/2020", "15/01/2020"],
    "answers": [("yes", "a"), ("no", "a"), ("yes", "b")],
    "pairs": [(1, 2), (2, 1), (1, 3)],
    "records": [{"site": "a", "n": 1}, {"site": "a", "n": 2}, {"site": "b", "n": 1}],
}
ODD_IDS = [
    *(None, "", "NA", " null ", float("nan"), -float("nan"), Decimal("sNaN"), float("inf")),
    *(99, 99.5, -0.0, 2**63, 10**30, 2.0**60, "0099", "1e5000", "x", 'a "b", c', "e\u0301\u00a0"),
    *('"', '"a', '5"', "a;b;c;d", "a\nb", WHO),
    *(b"\xff", UUID(int=99), datetime.datetime(2021, 1, 1, 12, 0, 0, 500)),
    *((9, None), (9, float("nan")), (9, 9.5), [9, 9], {"site": None, "n": 9}, {"site": "c"}),
    {"site": "c", "n": 9, "alias": "z"},
]
ODD_CELLS = [20.5, None, "<5", "", "NA", "1,5", "1,234", "Total", float("inf"), 2**62 + 1, 10**30]
ODD_CELLS += ['"', X, Y, "41.8N"]
CASES = list(product(CROWDS, ODD_IDS))
NOT_WRITTEN = object()
NUMBERS = [20.5, None, float("inf"), 2**62 + 1, 10**30]
STOPS = ("could split a person", "a field that few rows fill", "holds text")


def columns_of(rows):
    return {name: [row[place] for row in rows] for place, name in enumerate([Y, WHO, X])}


def parsed(route, rows, folder):
    """Each person's points by their key, or None if the run stops."""
    try:
        with warnings.catch_warnings(action="ignore"):
            read = ROUTES[route](columns_of(rows), folder)
    except (UnwritableError, ArithmeticError, NotImplementedError, TypeError, ValueError):
        return NOT_WRITTEN
    try:
        found = every_row(read().points)
    except (TypeError, ValueError) as error:
        # In memory, only a doubtful id or text among the coordinates may stop a run.
        is_free = route not in IN_MEMORY and isinstance(error, ValueError)
        if not (is_free or any(cause in str(error) for cause in STOPS)):
            raise
        return None
    people = {}
    for key, point in zip(found.person.tolist(), found.points.tolist(), strict=True):
        people.setdefault(key, Counter())[tuple(point)] += 1
    return people


def compare(route, cases, folder, wanted):
    """Check cases until `wanted` have been read on both sides, and return how many were."""
    rng, before, compared = random.Random(route), {}, 0
    for number, (crowd, odd) in enumerate(cases, 1):
        rows = [(30.5 + n, who, 1.25 + n) for n, who in enumerate(CROWDS[crowd] * 4)]
        if crowd not in before:
            before[crowd] = parsed(route, rows, folder)
        if not isinstance(without := before[crowd], dict):
            continue
        assert [points.total() for points in without.values()] == [4, 4, 4], crowd
        # Text stops a run on a frame, which leaves the id untried.
        cells = NUMBERS if route in TYPED and number % 5 else ODD_CELLS
        # Two rows, both in one of the two files, the first of them on top.
        rows[0:0] = [(rng.choice(cells), odd, rng.choice(cells))]
        rows[2:2] = [(50.5, odd, 20.5)]
        rows[4:4] = [(51.5, odd, 21.5)]
        if isinstance(added := parsed(route, rows, folder), dict):
            assert {key: added.get(key) for key in without} == without, (crowd, rows[0])
            assert len(added) <= len(without) + 1, (crowd, rows[0])
            compared += 1
        if compared == wanted:
            break
    return compared


@pytest.mark.parametrize("route", ROUTES)
def test_one_person_changes_no_one_else(route, tmp_path):
    cases = random.Random(route).sample(CASES, len(CASES))
    wanted = 10 if route in IN_MEMORY else 3
    every = os.environ.get("DPWIDTH_EVERY_CASE")
    assert compare(route, cases, tmp_path, None if every else wanted) >= wanted


@pytest.mark.parametrize(
    ("route", "crowd", "odd", "fault"),
    [
        ("pandas", "long integers", None, (id_numbers, "exact_below", lambda _: 2**99)),
        ("CSV by pandas", "fractions", "x", (id_numbers, "_float", lambda x: f"{x:.3f}{id(x)}")),
        ("pandas, dates", "days, day first", "x", (id_types, "refuse_mixed", lambda *_: None)),
        ("CSV by Arrow", "hexadecimal", "x", (id_numbers, "is_numeral", lambda _: None)),
        ("lists", "pairs", (9, float("nan")), (ids, "parts_of", lambda _: [object()])),
    ],
    ids=[
        "rounded ids pass",
        "a key is not its value's",
        "two types pass",
        "hexadecimal stays text",
        "parts are lost",
    ],
)
def test_a_planted_fault_is_caught(route, crowd, odd, fault, tmp_path, monkeypatch):
    compare(route, [(crowd, odd)], tmp_path, 1)
    monkeypatch.setattr(*fault)
    with pytest.raises(AssertionError):
        compare(route, [(crowd, odd)], tmp_path, 1)


DATED_CROWDS = {
    "days": ["2024-01-31", "2024-02-01", "2024-12-02"],
    "times": ["2024-01-31 23:59:59", "2024-02-01 00:00:00", "2024-12-02 12:00:00"],
    "offsets": [f"2024-0{day}:00-06:00" for day in ("1-31T23:30", "2-01T00:30", "3-05T12:00")],
    "UTC": ["2024-01-31T23:30:00Z", "2024-02-01T00:30:00Z", "2024-12-02T12:00:00Z"],
    "digits": ["20240131", "20240201", "20241202"],
}
ODD_DATES = ["", "x", "13/02/2024", "02/13/2024", "2024-02-30", "2024-05", "20240506.5", "45322"]
ODD_DATES += ["2024-05-06", "2024-05-06T07:08:09.123456789", "2024-05-06T07:08:09+05:45"]
ZONES = [None, "written", "UTC", "Asia/Tokyo"]


def through_parquet(path):
    with duckdb.connect() as database:
        database.read_csv(str(path)).to_parquet(str(path.with_suffix(".parquet")))
    return path.with_suffix(".parquet")


# Each gives the column one type, which it infers from all the cells.
LOADERS = {
    "path": lambda path: path,
    "pandas": pd.read_csv,
    "pandas, dates": lambda path: pd.read_csv(path, parse_dates=["d"]),
    "Arrow": pyarrow.csv.read_csv,
    "Polars": lambda path: pl.read_csv(path, try_parse_dates=True),
    "DuckDB": through_parquet,
}


def months(loader, cells, zone, folder):
    """Each kept row's month, or None if the loader or the run stops."""
    frame(cells).to_csv(folder / "rows.csv", index=False)
    period = Period("d", "month", 2024, 2024, "dmy", zone=zone)
    try:
        with warnings.catch_warnings(action="ignore"):
            return groups_of(LOADERS[loader](folder / "rows.csv"), period)
    except (ValueError, pl.exceptions.PolarsError):
        return None


def compare_months(loader, cases, folder, wanted=None):
    compared = 0
    for crowd, odd, zone in cases:
        cells = DATED_CROWDS[crowd]
        without, added = (months(loader, rows, zone, folder) for rows in (cells, [odd, *cells]))
        if without is not None and added is not None:
            assert (len(without), added[-3:]) == (3, without), (crowd, odd, zone)
            compared += 1
        if compared == wanted:
            break
    return compared


@pytest.mark.parametrize("loader", LOADERS)
def test_one_date_moves_no_one_else_to_another_period(loader, tmp_path):
    cases = list(product(DATED_CROWDS, ODD_DATES, ZONES))
    random.Random(loader).shuffle(cases)
    wanted = None if os.environ.get("DPWIDTH_EVERY_CASE") else 4
    assert compare_months(loader, cases, tmp_path, wanted) >= 4


@pytest.mark.parametrize("zone", ZONES)
def test_one_offset_does_not_shift_everyone_s_local_time(zone, tmp_path):
    """DuckDB takes the others for the machine's time, which need not be UTC."""
    assert not compare_months("DuckDB", [("times", ODD_DATES[-1], zone)], tmp_path)


def test_reading_an_offset_as_written_without_being_told_is_caught(tmp_path, monkeypatch):
    case = [("offsets", "x", None)]
    compare_months("Arrow", case, tmp_path)
    monkeypatch.setattr(PeriodPlacer, "_require_zone", lambda *_: None)
    monkeypatch.setattr(PeriodPlacer, "_in_zone", lambda self, _, time: self._listed(time.date()))
    with pytest.raises(AssertionError):
        compare_months("Arrow", case, tmp_path)
