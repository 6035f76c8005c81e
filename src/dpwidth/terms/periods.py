"""Periods of the calendar, as a public list of groups."""

import calendar
import datetime
import re
import zoneinfo
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

UNITS = ("day", "week", "month", "quarter", "year")
ORDERS = ("dmy", "mdy", "ymd")
#: The zone that takes each time's date as it is written, whatever its offset.
AS_WRITTEN = "written"

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_NAME = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?|-?Q([1-4])|-?W(\d\d?))?", re.A | re.I)

#: The first and the last of a run of days.
Span = tuple[datetime.date, datetime.date]


@dataclass(frozen=True)
class Period:
    """For `by`: the days, weeks, months, quarters or years of a column of dates.

    The groups are named 2024-01-31, 2024-W05, 2024-01, 2024-Q1 and 2024. Rows of other periods are
    dropped.

    Args:
        column: A column's name, or one date a row.
        unit: "day", "week" (ISO 8601, from Monday), "month", "quarter" or "year".
        first: A period's name, of any unit, or a date. The list begins with the period that holds
            its first day. Like `last`, it must never be taken from the data.
        last: The list ends with the period that holds its last day.
        order: "dmy", "mdy" or "ymd": how dates such as 01/02/24 and 24-Jan-31 are written. It is
            never guessed.
        zone: Whose midnight ends a day, for times with a zone or an offset: a name such as
            "America/Chicago" or "UTC", or "written" for the date that each is written with. It is
            needed if such a time would be in another period in UTC, or is typed and not text. A
            name, even "UTC", needs every cell to have a zone, and "UTC" needs typed times in UTC.

    >>> Period("date", "quarter", "2023-10", "2024").names
    ('2023-Q4', '2024-Q1', '2024-Q2', '2024-Q3', '2024-Q4')
    """

    column: Any
    unit: str
    first: Any
    last: Any
    order: str | None = None
    _: KW_ONLY
    zone: str | None = None

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise ValueError(f"a period is a day, week, month, quarter or year, not {self.unit!r}")
        if self.order not in (*ORDERS, None):
            raise ValueError(f"the order of a date must be dmy, mdy or ymd, not {self.order!r}")
        if self.zone not in (AS_WRITTEN, None):
            _check_zone(self.zone)
        first = self.number(self._end(self.first)[0])
        last = self.number(self._end(self.last)[1])
        if first > last:
            raise ValueError(f"the first period, {self.first}, is after the last, {self.last}")
        object.__setattr__(self, "first", self._name(first))
        object.__setattr__(self, "last", self._name(last))

    @property
    def numbers(self) -> range:
        """The `number` of each listed period."""
        first, last = self.span
        return range(self.number(first), self.number(last) + 1)

    @property
    def span(self) -> Span:
        """The first and the last day that the periods hold."""
        return self._end(self.first)[0], self._end(self.last)[1]

    @property
    def names(self) -> tuple[str, ...]:
        """The groups, in order."""
        return tuple(map(self._name, self.numbers))

    def number(self, day: datetime.date) -> int:
        """Which period holds a day. Periods that follow one another have numbers that do."""
        if self.unit in _MONTHS_IN:
            return (12 * day.year + day.month - 1) // _MONTHS_IN[self.unit]
        # Day 1 is a Monday.
        return day.toordinal() if self.unit == "day" else (day.toordinal() - 1) // 7

    def _name(self, number: int) -> str:
        if self.unit == "day":
            return datetime.date.fromordinal(number).isoformat()
        if self.unit == "week":
            year, week, _ = datetime.date.fromordinal(7 * number + 1).isocalendar()
            return f"{year:04}-W{week:02}"
        year, part = divmod(number, 12 // _MONTHS_IN[self.unit])
        rest = {"month": f"-{part + 1:02}", "quarter": f"-Q{part + 1}", "year": ""}
        return f"{year:04}{rest[self.unit]}"

    def _end(self, end: Any) -> Span:
        text = str(end).strip()
        if isinstance(end, datetime.date | np.datetime64):
            text = text[:10]
        if self.unit == "week" and re.fullmatch("[1-8][0-9]{3}", text):
            # A year's weeks are those named for it. The last holds 28 December.
            return datetime.date(int(text), 1, 4), datetime.date(int(text), 12, 28)
        if (span := span_of(text)) is None or not 1000 <= span[0].year < 9000:
            raise ValueError(
                "the first and the last period must be written as 2024-01-31, 2024-W05, 2024-01, "
                f"2024-Q1 or 2024 are, and be on the calendar, not {end!r}"
            )
        return span


def span_of(name: str) -> Span | None:
    """The days of the period that has this name, if any has."""
    if not (match := _NAME.fullmatch(name)):
        return None
    year = int(match[1])
    month, day, quarter, week = (None if part is None else int(part) for part in match.groups()[1:])
    try:
        if week is not None:
            monday = datetime.date.fromisocalendar(year, week, 1)
            return monday, monday + datetime.timedelta(6)
        if month is None:
            return months(year, 1, 12) if quarter is None else months(year, 3 * quarter - 2, 3)
        if day is None:
            return months(year, month, 1)
        return datetime.date(year, month, day), datetime.date(year, month, day)
    except (ValueError, OverflowError):
        return None


def months(year: int, first: int, count: int) -> Span:
    """The days of `count` months of one year."""
    start, last = datetime.date(year, first, 1), first + count - 1
    return start, datetime.date(year, last, calendar.monthrange(year, last)[1])


def _check_zone(zone: Any) -> None:
    try:
        zoneinfo.ZoneInfo(zone)
    except (KeyError, ValueError, TypeError, OSError):
        raise ValueError(
            f"no time zone is named {zone!r}: give one such as America/Chicago or UTC, or "
            f"{AS_WRITTEN} for each time's own date"
        ) from None
