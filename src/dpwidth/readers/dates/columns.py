"""A column of dates of any type as its few distinct texts, so that each is parsed once.

A time is cut down to its quarter of an hour, which no zone in use divides, or without a zone to its
day. Each cell's text depends on that cell alone.
"""

import datetime
import numbers
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Dates
from dpwidth.readers.id_columns import Stream
from dpwidth.readers.id_keys import query
from dpwidth.readers.id_numbers import exact_below
from dpwidth.readers.libraries import as_series, is_from, null_types

# An offset from UTC, in minutes, is within half of this either way.
_OFFSETS = 4096

# From a time's minutes to the end of the cell, if any offset is of whole quarters of an hour.
_FROM_MINUTES = (
    r"[0-5]\d(:[0-6]\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\.?)? ?[A-Za-z/_]*"
    r"([+-]\d\d?(:?(00|15|30|45))?)?( \d{4}| [A-Za-z]+| ?[(\[].*)?"
)


def shortened(cell: str) -> str:
    """The SQL text `cell` without the seconds of its time, and with its minutes rounded down.

    Only a cell whose whole form shows which digits those are is changed, so its period stays the
    same, and shortening it again changes nothing.
    """
    minutes = f"substr({cell}, strpos({cell}, ':') + 1, 2)"
    quarters = " ".join(rf"WHEN {minutes} >= '{m}' THEN '\1{m}'" for m in (45, 30, 15))
    quarter = rf"CASE {quarters} ELSE '\100' END"
    # Cameras write 2024:01:31 14:05:09, and SAS and web servers 31JAN2024:14:05:09.
    with_colon = r"(\d{4}:\d\d:\d\d |\d\d?[-/]?[A-Za-z]{3}[-/]?(\d\d|\d{4}):)"
    forms = {
        rf"[^:]*( |\d[Tt_])\d\d?:{_FROM_MINUTES}": (r"([^:]*:)[\d:.,]*", quarter),
        rf"{with_colon}\d\d:{_FROM_MINUTES}": (rf"({with_colon}\d\d:\d\d)[\d:.,]*", r"'\1'"),
        r"\d{8}T\d{4}[0-6]\d(\.\d+)?([Z+-].*)?": (r"(\d{8}T\d{4})[\d.]*", r"'\1'"),
        r"[12]\d{13}": (r"(\d{8})\d{6}", r"'\1000000'"),
    }
    cases = " ".join(
        f"WHEN regexp_full_match({cell}, '{form}') THEN regexp_replace({cell}, '^{start}', {kept})"
        for form, (start, kept) in forms.items()
    )
    return f"CASE {cases} ELSE {cell} END"


def gathered(source: str) -> str:
    """A query for each distinct `text` in `source`, with the number of each `row` that has it."""
    return f"SELECT coalesce(text, '') AS text, list(row) AS rows FROM ({source}) GROUP BY text"


def of_gathered(fetched: dict[str, Any]) -> Dates:
    """From what `gathered` gave for rows that are numbered from 0. Text is slow to fetch."""
    lists = [*map(np.asarray, fetched["rows"])]
    rows = np.concatenate([np.empty(0, np.intp), *lists])
    codes = np.empty(len(rows), np.intp)
    codes[rows] = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), np.intp))
    return Dates(fetched["text"].tolist(), codes)


def dates_in(column: Any, label: str) -> Dates:
    """The cells of a list, an array or a series of any library. `label` is for messages."""
    if is_from(column, "pandas", "Index", "api.extensions.ExtensionArray"):
        import pandas

        column = pandas.Series(column)
    if is_from(column, "pandas", "Series") and column.dtype.name.startswith(("category", "period")):
        codes, values = column.factorize(use_na_sentinel=False)
        return _of_objects(list(values)).rows(codes)
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        column = _plain_arrow(column)
    # Narwhals would take the type of a column of objects from its first cells.
    is_plain = isinstance(getattr(column, "dtype", None), np.dtype)
    if not is_plain and (series := as_series(column)) is not None:
        return _of_series(series)
    if isinstance(column, Sequence):
        return _of_objects(column)
    array = np.ma.asarray(column)
    if array.ndim != 1 or hasattr(column, "columns"):
        raise ValueError(f"{label} must hold one date for each row, in one dimension")
    return of_array(array)


def of_array(array: NDArray[Any]) -> Dates:
    """From a NumPy array, which may be masked."""
    values = np.ma.getdata(array)
    if values.dtype.kind == "M":
        if np.datetime_data(values.dtype)[0] not in ("Y", "M"):
            values = values.astype("M8[D]")
        distinct, codes = _distinct(values.view(np.int64))
        found = Dates(np.datetime_as_string(distinct.view(values.dtype)).tolist(), codes)
    elif values.dtype.kind in "iuf":
        distinct, codes = _distinct(values)
        found = Dates(_of_numbers(distinct), codes)
    else:
        found = _of_objects(values.tolist() if values.dtype.kind in "SUT" else values)
    if not np.ma.is_masked(array):
        return found
    codes = np.where(np.ma.getmaskarray(array), len(found.texts), found.codes)
    return found._replace(texts=[*found.texts, ""], codes=codes)


def of_instants(utc: NDArray[Any], local: NDArray[Any]) -> Dates:
    """From times with a zone: each in UTC, and on that zone's clocks."""
    absent = np.isnat(utc) | np.isnat(local)
    utc, local = (np.where(absent, 0, t.astype("M8[m]").view(np.int64)) for t in (utc, local))
    distinct, codes = _distinct(local // 15 * _OFFSETS + (local - utc + _OFFSETS // 2))
    quarters, offsets = np.divmod(distinct, _OFFSETS)
    clocks = np.datetime_as_string((15 * quarters).view("M8[m]")).tolist()
    texts = [
        f"{clock}{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"
        for clock, offset in zip(clocks, (offsets - _OFFSETS // 2).tolist(), strict=True)
    ]
    return Dates([*texts, ""], np.where(absent, len(texts), codes), has_instants=True)


def _plain_arrow(column: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column.cast(pa.timestamp("ms")) if pa.types.is_date(column.type) else column


def _of_series(series: Any) -> Dates:
    import narwhals as nw

    native, dtype = series.to_native(), series.dtype
    if is_from(getattr(native, "array", None), "pandas", "arrays.ArrowExtensionArray"):
        return dates_in(native.array.__arrow_array__(), "")
    if dtype == nw.Datetime and dtype.time_zone is not None:
        both = series.dt.convert_time_zone("UTC"), series
        return of_instants(*(each.dt.replace_time_zone(None).to_numpy() for each in both))
    if dtype in (nw.Datetime, nw.Date) or dtype.is_float():
        return of_array(series.to_numpy())
    if dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128):
        absent = series.is_null().to_numpy()
        return of_array(np.ma.array(series.fill_null(0).to_numpy(), mask=absent))
    if dtype in (nw.String, nw.Categorical, nw.Enum) and not is_from(native, "pandas", "Series"):
        return _of_table(Stream(series.cast(nw.String).alias("cell").to_frame().to_native()))
    return _of_objects(series.to_list())


def _of_objects(cells: Any) -> Dates:
    kinds = {*map(type, cells)}
    if kinds == {datetime.date} or kinds == {datetime.date, type(None)}:
        days: defaultdict[Any, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(days.__getitem__, cells), np.intp, len(cells))
        return Dates([*map(_text, days)], codes)
    is_plain = kinds == {str} and all(map(str.isascii, cells))
    texts = np.fromiter(cells if is_plain else map(_text, cells), object, len(cells))
    found = _of_table({"cell": texts})
    has_times = any(issubclass(kind, datetime.datetime) for kind in kinds)
    has_instants = has_times and any(getattr(cell, "tzinfo", None) for cell in cells)
    return found._replace(has_instants=has_instants)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode()
    if isinstance(cell, null_types()):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, np.floating):
        return _of_numbers(np.array([cell]))[0]
    if isinstance(cell, numbers.Integral) and not isinstance(cell, np.timedelta64):
        return str(Decimal(int(cell)))
    if isinstance(cell, np.datetime64 | float | Decimal):
        return str(cell)
    if is_from(cell, "pandas", "Period"):
        return f"{cell.asfreq('D', 'start')}/{cell.asfreq('D', 'end')}"
    # It has a digit, so that it is told of as unreadable.
    return f"<1 {type(cell).__name__}>"


def _of_numbers(values: NDArray[Any]) -> list[str]:
    """In single precision 20240131 is 20240132. With an exponent, it is taken for no date."""
    if values.dtype.kind != "f":
        return [*map(str, values.tolist())]
    exact = exact_below(values.dtype)
    return [f"{x:e}" if abs(x) >= exact else str(x) for x in values.tolist()]


def _of_table(table: Any) -> Dates:
    """From the text column `cell` of a table that DuckDB can scan."""
    rows = "SELECT cell::VARCHAR AS cell, row_number() OVER () - 1 AS row FROM cells"
    texts = f"SELECT {shortened('cell')} AS text, row FROM ({rows})"
    return of_gathered(query(gathered(texts), table))


def _distinct(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """With few values, a search is much quicker than the inverse of a sort."""
    distinct = np.unique(values)
    return distinct, np.searchsorted(distinct, values)
