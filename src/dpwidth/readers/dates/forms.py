"""What one cell says as a date. It depends on that cell and on the public `Period` alone.

General parsers are not used, since they try another order where the first fails, or take a format
from the first rows, and fill in what a cell lacks.
"""

import datetime
import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from dpwidth.terms.periods import ORDERS, Span, months, span_of


class Flaw(Enum):
    """Why a cell is given no period, or no range."""

    #: It has no digit, as an empty cell and "unknown" have none.
    BLANK = auto()
    UNREADABLE = auto()
    #: It covers several periods, as 2024-01 does days.
    COARSE = auto()
    BARE_NUMBER = auto()
    NO_ORDER = auto()
    OTHER_ORDER = auto()
    NO_ZONE = auto()
    #: A zone is stated to convert to, and it has none to convert from.
    LOCAL = auto()


class Written(NamedTuple):
    """The days that a cell covers as it is written, and what it says of its zone."""

    days: Span
    #: Whether it was read by the stated order.
    is_ordered: bool = False
    #: The time, if it has a zone. It is naive if that is only a `word` such as EST.
    moment: datetime.datetime | None = None
    word: str | None = None


_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_PARTS = {
    "Y": r"(?P<y>\d{4})",
    "y": r"(?P<y>\d{4}|\d\d)",
    "m": r"(?P<m>\d\d?)",
    "b": f"(?P<m>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})",
    "d": r"(?P<d>\d\d?)(?:st|nd|rd|th)?",
    "-": r"(?:[-/ ]|\. ?)",
    "_": r"[-/., ]*",
}


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub("%(.)", lambda part: _PARTS[part[1]], pattern), re.ASCII)


# A time may follow these.
_DAYS = [
    # In "Jan 31 14:05", 14 is no year.
    _form(rf"{pattern}(?!\d|(?<= \d\d):|(?<= \d):)")
    for pattern in (
        r"%Y%-%m%-%d",
        r"%Y:%m:%d(?= )",
        r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
        r"(?P<first>\d\d?)%-(?P<second>\d\d?)%-%y",
        r"%d%_(?:of )?%b%_%y",
        r"%b%_%d[-/., ]+%y",
        r"%Y%_%b%_%d",
        r"%Y ?[年년] ?%m ?[月월] ?%d ?[日일]",
    )
]
_LONGER = [
    *map(_form, (r"%Y[-/m]%m", r"%m[-/]%Y", r"%b%_%Y", r"%Y%_%b")),
    *map(_form, (r"%Y[-/ ]?q(?P<q>[1-4])", r"q(?P<q>[1-4])[-/ ]?%Y")),
]
_WEEK = _form(r"%Y-?w(?P<week>\d\d)(?:-?(?P<day>[1-7]))?")
_INTERVAL = _form(r"(\d{4}-\d\d-\d\d)/(\d{4}-\d\d-\d\d)")
_TIME = _form(
    r"(?:(?:[ t_:,]+| at | - )(?P<hour>\d\d?)"
    r"(?:[:.h]?(?P<minute>[0-5]\d)(?:[:.]?[0-6]\d(?:[.,]\d+)?)?)?(?: ?(?P<half>[ap])\.?m\.?)?)?"
    r" ?(?:(?:utc|gmt)?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?: [a-z]+)?"
    r"|(?P<utc>z|utc|gmt)|(?P<word>[a-z]{2,4}t|[a-z]+/[a-z_/-]+))?(?: ?[(\[].*[)\]])?"
)
_WEEKDAY = _form(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
# As C's ctime and the command `date` write it.
_YEAR_LAST = _form(r"^([a-z]{3} \d\d?) (\d\d:.*) (\d{4})$")
_NUMBER = _form(r"[+-]?\d+(?:\.\d*|,\d+)?(?:e[+-]?\d+)?|0x[\da-f]+")
# What a loader drops when it types a column as numbers, which one other cell can prevent.
_PADDING = _form(r"^\+0*(?=\d)|(?:^|(?<=^-))0+(?=\d)|[.,]0*$")
_SIGNS = str.maketrans("‐–−", "---", "\0\u200b\u200e\u200f\ufeff")
_YEARS = range(1800, 2200)
# No date is longer, and the patterns need not be quick on what is.
_LONGEST = 120


def read(cell: str, order: str | None, earliest: int | None) -> Written | Flaw:
    """A year of two digits is in the hundred years from `earliest`, and unreadable without it.

    >>> read("1/31/24 2:05 PM", "mdy", 1975).days[0]
    datetime.date(2024, 1, 31)
    >>> [read(cell, None, 1975).name for cell in ("31/01/2024", "45322", "2024-02-30", "n/a")]
    ['NO_ORDER', 'BARE_NUMBER', 'UNREADABLE', 'BLANK']
    """
    if not cell.isascii() or "\0" in cell:
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    # A spreadsheet marks text as '2024-01-31 or ="2024-01-31".
    text = " ".join(cell.lower().split()).lstrip("=").strip("'\"")
    if not any(map(str.isdigit, text)):
        return Flaw.BLANK
    if len(text) > _LONGEST:
        return Flaw.UNREADABLE
    try:
        if _NUMBER.fullmatch(text):
            return _of_number(_PADDING.sub("", text), order)
        if text[0].isalpha():
            text = _YEAR_LAST.sub(r"\1 \3 \2", _WEEKDAY.sub("", text))
        for form in _DAYS:
            if (date := form.match(text)) and (time := _TIME.fullmatch(text, date.end())):
                return _timed(_of_day(date.groupdict(), order, earliest), time)
        return _of_longer(text)
    except (ValueError, OverflowError):
        return Flaw.UNREADABLE


def _of_number(text: str, order: str | None) -> Written | Flaw:
    """No day and month written in front of a year look like 19 or 20 and then a month."""
    if text.isdigit():
        if len(text) in (7, 8) and int(text[-4:]) in _YEARS and int(text[-4:-2]) > 12:
            return _by_order(text[:-6], text[-6:-4], text[-4:], order, None)
        if len(text) in (8, 12, 14) and int(text[:4]) in _YEARS:
            return _day(int(text[:4]), int(text[4:6]), int(text[6:8]))
        if len(text) == 4 and int(text) in _YEARS:
            return Written(months(int(text), 1, 12))
    # Such codes as 0, -1 and 99999999 stand for an unknown date.
    is_code = re.fullmatch(r"-?(\d{1,2}|0+|9+)", text)
    return Flaw.UNREADABLE if is_code else Flaw.BARE_NUMBER


def _of_day(parts: dict[str, str], order: str | None, earliest: int | None) -> Written | Flaw:
    if "first" in parts:
        return _by_order(parts["first"], parts["second"], parts["y"], order, earliest)
    year, day = parts["y"], parts["d"]
    if len(year) == 2 and next(iter(parts)) == "d":
        # 24-Jan-31 may begin with its day or with its year.
        if order is None:
            return Flaw.NO_ORDER
        if order == "ymd":
            if len(day) == 1:
                return Flaw.OTHER_ORDER
            year, day = day, year
    return _day(_year(year, earliest), _month(parts["m"]), int(day))


def _by_order(a: str, b: str, c: str, order: str | None, earliest: int | None) -> Written | Flaw:
    def taken(letters: str) -> Written | None:
        parts = dict(zip(letters, (a, b, c), strict=True))
        try:
            return _day(_year(parts["y"], earliest), int(parts["m"]), int(parts["d"]))
        except ValueError:
            return None

    if order is not None and (found := taken(order)):
        return found._replace(is_ordered=True)
    # 30/02/24 is a slip of the day, and no sign that years come first.
    if order is not None and not taken("mdy" if order == "dmy" else "dmy"):
        return Flaw.OTHER_ORDER if order == "ymd" and taken("mdy") else Flaw.UNREADABLE
    if not any(map(taken, ORDERS)):
        return Flaw.UNREADABLE
    return Flaw.NO_ORDER if order is None else Flaw.OTHER_ORDER


def _timed(date: Written | Flaw, time: re.Match[str]) -> Written | Flaw:
    if isinstance(date, Flaw) or time["hour"] is None:
        return date
    if not (time["sign"] or time["utc"] or time["word"]):
        return date
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    if hour > (12 if time["half"] else 24):
        return Flaw.UNREADABLE
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == "p")
    offset = datetime.timedelta(hours=int(time["hours"] or 0), minutes=int(time["minutes"] or 0))
    zone = None if time["word"] else datetime.timezone(-offset if time["sign"] == "-" else offset)
    midnight = datetime.datetime.combine(date.days[0], datetime.time(), zone)
    moment = midnight + datetime.timedelta(hours=hour, minutes=minute)
    return Written((moment.date(), moment.date()), date.is_ordered, moment, time["word"])


def _of_longer(text: str) -> Written | Flaw:
    for form in _LONGER:
        if match := form.fullmatch(text):
            year, quarter = int(match["y"]), match.groupdict().get("q")
            if quarter:
                return Written(months(year, 3 * int(quarter) - 2, 3))
            return Written(months(year, _month(match["m"]), 1))
    if (match := _WEEK.fullmatch(text)) and (week := span_of(f"{match['y']}-W{match['week']}")):
        day = week[0] + datetime.timedelta(int(match["day"] or 1) - 1)
        return Written((day, day) if match["day"] else week)
    if match := _INTERVAL.fullmatch(text):
        first, last = map(datetime.date.fromisoformat, match.groups())
        return Written((first, last))
    return Flaw.UNREADABLE


def _day(year: int, month: int, day: int) -> Written:
    date = datetime.date(year, month, day)
    return Written((date, date))


def _month(text: str) -> int:
    return _MONTHS.get(text) or int(text)


def _year(digits: str, earliest: int | None) -> int:
    if len(digits) == 4:
        return int(digits)
    if earliest is None or len(digits) != 2:
        raise ValueError("no century")
    return earliest + (int(digits) - earliest) % 100
