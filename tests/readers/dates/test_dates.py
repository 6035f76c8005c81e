"""Dates as people save them get their own period, the same on every route, or stop the run."""

import datetime
from itertools import product
from zoneinfo import ZoneInfo

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

from dpwidth.points.batches import Dates
from dpwidth.readers.dates.columns import dates_in
from dpwidth.readers.dates.placing import PeriodPlacer
from dpwidth.readers.tables import engine
from dpwidth.terms.by import checked_grouping
from dpwidth.terms.periods import Period

from support.ruled import CONTAINERS, WITHOUT_ZONES, WRITERS, frame, groups_of, stored

CHICAGO = "America/Chicago"


def periods(cells, unit="day", order=None, zone=None, years=(2023, 2024)):
    """Each cell's period, or its flaw."""
    period = Period("d", unit, *years, order, zone=zone)
    placer = PeriodPlacer(period, "it", keep_going=False, command=True)
    names = [*period.names, None]
    found = [names[place] for place in placer.places(dates_in(cells, "by"))]
    return found if len(cells) != 1 else next((f.name for f in placer.seen.flawed), found[0])


def read(points, by="d", unit="day", **terms):
    return groups_of(points, Period(by, unit, "2023", "2024", **terms))


JANUARY_31 = {
    None: """2024-01-31| 2024-1-31 |2024/01/31|2024.01.31|2024. 1. 31|2024年1月31日|２０２４-01-31
        |2024-01-31T23:59:59.999999|2024-01-31 00:00:00|2024-01-31 9:05|2024-01-31T14
        |2024-01-31T23:59:59Z|2024-01-31 14:05:00+01|2024-01-31T14:05:00,5+0530|2024-01-31+01:00
        |2024-01-31 14:05:00 UTC|2024-01-31 23:05:00 EST|2024-01-31T14:05+01:00[Europe/Paris]
        |2024-01-31 14:05:00 +0100 CET|2024:01:31 23:05:00
        |20240131|20240131.0|202401312359|20240131235959|20240131T235959Z|20240131 2359
        |31-Jan-2024|31 January 2024|31st of January, 2024|31JAN2024|31jan2024 23:59:59
        |31JAN2024:23:59:59|31/Jan/2024:17:59:59 -0600|2024-Jan-31|2024-W05-3
        |January 31, 2024|Jan. 31st 2024 at 2:05 p.m.|Wednesday, January 31, 2024 11:59\u202fPM
        |Wed, 31 Jan 2024 23:59:59 GMT|Wed Jan 31 23:59:59 2024|Wed Jan 31 23:59:59 UTC 2024
        |Wed Jan 31 2024 14:05:00 GMT+0100 (Central European Time)|'2024-01-31|="2024-01-31\"""",
    "dmy": "31/01/2024|31.01.2024|31.1.24|31-01-2024 23.59|31/01/2024, 14h05|31012024|2024-01-31"
    "|31-JAN-24|31JAN24:23:59:59.5",
    "mdy": "1/31/24 2:05 PM|01/31/2024 12:00:00 AM|1-31-2024|01312024|1312024|31-Jan-24",
    "ymd": "24/01/31|24-Jan-31",
}


@pytest.mark.parametrize("order", JANUARY_31)
def test_each_form_is_read(order):
    cells = JANUARY_31[order].split("|")
    found = dict(zip(cells, periods(cells, order=order), strict=True))
    assert found == dict.fromkeys(cells, "2024-01-31")


def test_periods_end_where_the_calendar_says():
    days = pd.date_range("2019-12-01", "2027-02-01")
    forms = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q", "year": "%Y"}
    for unit, form in forms.items():
        names = [f"{day:{form}}{day.quarter if unit == 'quarter' else ''}" for day in days]
        listed = [name if "2020" <= name < "2027" else None for name in names]
        assert periods(days, unit, years=(2020, 2026)) == listed
        assert periods(names, unit, years=(2020, 2026)) == listed


@pytest.mark.parametrize(
    ("cell", "unit", "found"),
    [
        *((cell, "quarter", "2024-Q1") for cell in ("2024-02", "02/2024", "Feb 2024", "Q1 2024")),
        *((cell, "month", "COARSE") for cell in ("2024-Q1", 2024, "2024-W05")),
        ("2024-01", "day", "COARSE"),
        ("2019-01", "day", None),
        *((cell, "day", "BLANK") for cell in ("", None, "NA", "unknown", np.nan, pd.NaT)),
        *((cell, "day", "UNREADABLE") for cell in ("2024-02-30", "00/00/0000", 99999999, 0)),
        *((cell, "day", "UNREADABLE") for cell in ("Jan-24", "14:05", "2024-01-31 or so", [1])),
        *((cell, "day", "UNREADABLE") for cell in (20240230, "2024-01-31 10:75", "\ud800 1")),
        *((cell, "day", "UNREADABLE") for cell in ("Jan 31 23:05:09", "31/01 23:05")),
        ("0001-01-01T00:00+01:00", "day", None),
    ],
)
def test_a_cell_that_is_no_day(cell, unit, found):
    assert periods([cell], unit) == found


def test_a_year_of_two_digits_is_the_one_nearest_to_the_list():
    assert periods(["1/2/30", "1/2/24"], "year", "dmy", years=(1925, 2024)) == ["1930", "2024"]
    assert periods(["1/2/24"], "year", "dmy", years=(1900, 2024)) == "UNREADABLE"


@pytest.mark.parametrize(
    ("cell", "order", "cause"),
    [
        *((cell, None, "never guessed") for cell in ("31/01/2024", "01.01.2024", "1/2/99")),
        *((cell, None, "never guessed") for cell in ("24-Jan-31", "24JAN31", "99-Jan-31 10:00")),
        ("1-Jan-24", "ymd", "cannot be in the order ymd"),
        ("13/01/2024", "mdy", "cannot be in the order mdy"),
        ("01/13/2024", "dmy", "cannot be in the order dmy"),
        ("01/02/2024", "ymd", "cannot be in the order ymd"),
        *((cell, "dmy", "bare numbers") for cell in (45322, "45322.5", 1706659200, "240131")),
        (np.float32(20240131), None, "bare numbers"),
        ("2024-01-31T23:30-06:00", None, "whose midnight"),
    ],
)
def test_one_cell_that_leaves_a_doubt_stops_the_run(cell, order, cause):
    with pytest.raises(ValueError, match=cause):
        periods([*["2024-01-31"] * 500, cell], order=order)


def test_a_zone_says_whose_midnight_ends_a_day():
    cells = ["2024-01-31T23:30-06:00", "2024-02-01T05:59:59Z", "2024-02-01 06:00 UTC"]
    cells += ["1 Feb 2024 12:10 AM +05:45", "2024-02-01 00:10-06"]

    def days(zone):
        return [int(name[-2:]) for name in periods(cells, zone=zone)]

    assert days("UTC") == [1, 1, 1, 31, 1]
    assert days(CHICAGO) == [31, 31, 1, 31, 1]
    assert days("written") == [31, 1, 1, 1, 1]
    nepal = ["2024-01-31T18:14:59Z", "2024-01-31T18:15:00Z", "2024-07-01 01:00 CDT"]
    assert periods(nepal, zone="Asia/Kathmandu") == ["2024-01-31", "2024-02-01", None]
    assert periods(nepal[2:], zone=CHICAGO) == "2024-07-01"
    for zone, cell in product((CHICAGO, "UTC"), ("2024-02-01 00:10", "2024-02-01")):
        with pytest.raises(ValueError, match="without a zone, which cannot be converted"):
            periods([*cells, cell], zone=zone)


def test_shortening_keeps_the_period_and_is_done_once():
    days = ["2024-01-31 ", "2024-01-31T", "31/Jan/2024:", "31OCT24:", "2024:01:31 ", "1/2/24, "]
    times = ["23:29", "23:29:59", "05:59:59.5", "11:59:01 PM", "23", "23.59", "23:59:99"]
    ends = ["Z", " -0600", "-00:31", "+05:45", "+05:59", " GMT-0030 (a: b)"]
    cells = [*map("".join, product(days, times, ends))]
    once = dates_in(cells, "by")
    texts = [once.texts[code] for code in once.codes]
    twice = dates_in(texts, "by")
    assert [twice.texts[code] for code in twice.codes] == texts
    assert texts[cells.index("2024-01-31T23:29:59+05:45")] == "2024-01-31T23:15+05:45"
    period = Period("d", "day", 2024, 2024, "dmy", zone="UTC")
    placer = PeriodPlacer(period, "it", keep_going=False, command=True)
    whole = Dates(cells, np.arange(len(cells)))
    assert placer.places(once).tolist() == placer.places(whole).tolist()
    logged = ["31/Jan/2024:23:30:00 -0600", "31/Jan/2024:23:30 -0600"]
    assert read(da.ones((2, 2), chunks=1), logged, zone="UTC") == ["2024-02-01"] * 2


@pytest.mark.parametrize("cell", ["00002024", "+2024", "2024.", "020240131", "00000020240131"])
def test_digits_are_read_as_the_number_that_a_loader_makes_of_them(cell):
    assert periods([cell], "year", "dmy") == periods([float(cell)], "year", "dmy") == "2024"


TIMES = pd.Series(pd.to_datetime(["2024-01-31 23:59:59", None, "2024-02-01 00:00:00"]))
DAYS = ["2024-01-31", "2024-02-01"]


@pytest.mark.parametrize("route", [*CONTAINERS, *WRITERS, *WITHOUT_ZONES])
def test_every_route_reads_typed_dates_text_and_digits_alike(route, tmp_path):
    text, digits = TIMES.dt.strftime("%d/%m/%y %I:%M %p"), [20240131, np.nan, 20240201]
    for dates in (TIMES, text, digits):
        assert sorted(read(stored(route, dates, tmp_path), order="dmy")) == DAYS


@pytest.mark.parametrize("route", [*CONTAINERS, *WRITERS])
def test_every_route_reads_times_with_a_zone_alike(route, tmp_path):
    points = stored(route, TIMES.dt.tz_localize(CHICAGO), tmp_path)
    assert sorted(read(points, zone=CHICAGO)) == DAYS
    with pytest.raises(ValueError, match="whose midnight"):
        read(points)
    in_utc = TIMES.dt.tz_localize(CHICAGO).dt.tz_convert("UTC")
    assert read(stored(route, in_utc, tmp_path), zone="UTC") == DAYS[1:] * 2


def test_times_that_a_loader_took_for_local_are_not_converted_to_utc():
    for dates in (TIMES, TIMES.dt.tz_localize(CHICAGO)):
        with pytest.raises(ValueError, match="nothing was spent"):
            periods(dates, zone="UTC")


@pytest.mark.parametrize(
    "dates",
    [
        TIMES.dt.date.tolist(),
        [datetime.date(2024, 1, 31), None, datetime.date(2024, 2, 1)],
        TIMES.to_numpy().astype("M8[D]"),
        np.ma.array([20240131, 20240105, 20240201], mask=[0, 1, 0]),
        pd.array([20240131, None, 20240201]),
        pd.DatetimeIndex(TIMES).tz_localize("+05:45"),
        TIMES.dt.to_period("D"),
        pl.from_pandas(TIMES).dt.date(),
        pl.Series([DAYS[0], None, DAYS[1]], dtype=pl.Categorical),
        pa.array(TIMES).cast(pa.date32()),
        pa.array(TIMES.dt.tz_localize("+05:45")),
        pa.array([DAYS[0], None, DAYS[1]], pa.string_view()),
        np.array([DAYS[0], "", DAYS[1]], "S"),
    ],
    ids=lambda dates: f"{type(dates).__name__} {getattr(dates, 'dtype', '')}",
)
def test_dates_may_be_given_beside_an_array(dates):
    zone = "Asia/Kathmandu" if "05:45" in str(getattr(dates, "type", dates)) else None
    for points in (np.ones((3, 2)), da.ones((3, 2), chunks=2)):
        assert read(points, dates, zone=zone) == DAYS


def test_a_series_of_dates_is_paired_with_the_rows_by_its_labels():
    table = frame(DAYS).set_axis([7, 5])
    assert read(table[["longitude", "latitude"]], table.d[::-1]) == DAYS


@pytest.mark.parametrize(
    ("write", "format", "values"),
    [
        (pyreadstat.write_dta, "%tdCCYY-NN-DD", [23406, 23407]),
        (pyreadstat.write_dta, "%tm", [768, 769]),
        (pyreadstat.write_xport, "YYMMDD10.", [23406, 23407]),
        (pyreadstat.write_xport, "E8601DT19.", [23407 * 86400 - 1, 23407 * 86400]),
        (pyreadstat.write_sav, "ADATE10", [13926038400, 13926124800]),
    ],
)
def test_a_statistical_package_says_what_its_numbers_count(write, format, values, tmp_path):
    path = tmp_path / f"rows.{write.__name__.removeprefix('write_').replace('xport', 'xpt')}"
    write(frame([*values, 1e30, np.nan]), path, variable_format={"d": format})
    with pytest.warns() if format == "%tm" else np.errstate():
        assert read(path, unit="month") == ["2024-01", "2024-02"]
    write(frame(values), path)
    with pytest.raises(ValueError, match="bare numbers"):
        read(path)


@pytest.mark.parametrize("route", ["csv", "parquet", "Polars"])
def test_dates_stay_with_their_rows_in_a_table_of_many_parts(route, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "PART_ROWS", 3000)
    days = np.random.default_rng(0).choice(DAYS, 7000).tolist()
    assert read(stored(route, days, tmp_path)) == days
    assert read(stored(route, pd.Series([], dtype="str"), tmp_path)) == []


def test_converted_times_have_no_date_as_written():
    moment = datetime.datetime(2024, 1, 31, 12, tzinfo=ZoneInfo(CHICAGO))
    for dates, zone in product(([moment], pd.Series([moment])), ("written", None)):
        with pytest.raises(ValueError, match="as written are lost"):
            periods(dates, zone=zone)


@pytest.mark.parametrize("route", ["pandas", "Dask", "csv"])
def test_a_few_unreadable_dates_are_told_and_many_stop_the_run(route, tmp_path):
    with pytest.warns(UserWarning, match="3 of 203 rows.*2 with an unreadable.*'2024-02-30'"):
        assert len(read(stored(route, DAYS * 100 + ["2024-02-30"] * 2 + [""], tmp_path))) == 200
    for odd in (["31 janvier 2024"] * 11, ["2024-01"] * 11, ["none"] * 201):
        with pytest.raises(ValueError, match="too many rows have no usable date"):
            read(stored(route, DAYS * 100 + odd, tmp_path))


def test_a_sheet_that_took_some_dates_in_the_wrong_order_stops_the_run(tmp_path):
    swapped = [datetime.datetime(2024, day, 1) for day in range(1, 13)]
    cells = pd.Series([*swapped, *(f"{day}/01/2024" for day in range(13, 32))])
    with pytest.raises(ValueError, match="swapped the others' day and month"):
        read(stored("xlsx", cells, tmp_path), order="dmy")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("months", 2024, 2024), "day, week, month"),
        (("month", "2024-13", 2024), "be on the calendar"),
        (("day", "01/02/2024", 2024), "written as 2024-01-31"),
        (("week", "2024-W53", 2025), "be on the calendar"),
        (("month", "2024-02", "2024-01"), "after the last"),
        (("month", 2024, 2024, "DD/MM"), "dmy, mdy or ymd"),
        (("day", 1900, 2024), "at most 10,000 groups"),
    ],
)
def test_a_period_that_lists_nothing_sensible_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        checked_grouping(Period("d", *arguments), None)
