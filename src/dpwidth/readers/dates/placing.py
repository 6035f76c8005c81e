"""Which listed period each row is in."""

import datetime
import re
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Dates
from dpwidth.readers.dates import forms
from dpwidth.readers.dates.forms import Flaw, Written
from dpwidth.readers.unplaced import Unplaced
from dpwidth.terms.periods import AS_WRITTEN, Period

_MOST_REMEMBERED = 2**19
# So many different days of each sort are no accident.
_TELLING_DAYS = 3
_NOT_UTC = re.compile(r"[+-](?!00:00)\d\d:\d\d$")


class PeriodPlacer:
    """A cell's period depends on that cell alone. What is `seen` of the cells can only stop a run.

    `column` is what messages call the cells. With `keep_going`, a cell that shows the table to be
    misread is only dropped. `command` says whether to offer flags, or else keywords.
    """

    def __init__(self, period: Period, column: str, *, keep_going: bool, command: bool) -> None:
        self.seen = Unplaced(column, "date")
        self._period, self._numbers = period, period.numbers
        self._keep_going, self._command = keep_going, command
        first, last = (day.year for day in period.span)
        self._earliest = (first + last + 1) // 2 - 50 if last - first < 100 else None
        self._known: dict[str, int] = {}

    def places(self, dates: Dates) -> NDArray[np.int32]:
        """For each cell, the place of its period in the list, or -1."""
        if dates.has_instants:
            self._require_zone(dates)
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        # Rows that --where left out have no say.
        rows = np.bincount(dates.codes, minlength=len(dates.texts))
        places = np.full(len(rows), -1, np.int32)
        for code in np.flatnonzero(rows).tolist():
            text = dates.texts[code]
            if (place := self._known.get(text)) is None:
                found = self._place(text)
                if isinstance(found, Flaw):
                    self._refuse(found, text)
                    self.seen.add(found, int(rows[code]), text)
                    continue
                place = self._known[text] = found
            places[code] = place
            self.seen.beyond += int(rows[code]) if place < 0 else 0
        self.seen.rows += len(dates.codes)
        return places[dates.codes]

    def refuse_misreading(self) -> None:
        """Raise if the cells, taken together, were probably misread."""
        self.seen.refuse_many(self._command)
        go_on = ", or add --keep-going" * self._command
        if 0 < self.seen.beyond == self.seen.rows - self.seen.flawed.total():
            raise ValueError(
                f"{self.seen.column} has none from {self._period.first} to {self._period.last}, so "
                f"nothing was spent: check the first and the last period{go_on}"
            )
        # A spreadsheet with the other order takes 02/01 for a date, wrongly, and leaves 13/01 text.
        ordered = [day for is_ordered, _, day in self.seen.days if is_ordered]
        others = [day for is_ordered, _, day in self.seen.days if not is_ordered]
        is_telling = min(len(ordered), len(others)) >= _TELLING_DAYS
        if is_telling and max(others) <= 12 < min(ordered):
            raise ValueError(
                f"in {self.seen.column}, days after the 12th are written one way and all others "
                "another, so a spreadsheet probably swapped the others' day and month, and "
                f"nothing was spent: use the original file{go_on}"
            )

    def _require_zone(self, dates: Dates) -> None:
        """Typed times with a zone may have been written with other offsets, or with none."""
        if self._period.zone in (None, AS_WRITTEN):
            raise ValueError(
                f"{self.seen.column} holds times that were converted to one zone, so their dates "
                "as written are lost: say whose midnight ends a day, with "
                f"{self._zone('America/Chicago')} or another zone's name, such as UTC"
            )
        if self._period.zone == "UTC" and any(map(_NOT_UTC.search, dates.texts)):
            raise ValueError(
                f"{self.seen.column} holds times in a zone other than UTC, which a loader may have "
                "given to those that had none, so nothing was spent: load the column as text or, "
                "if its zone is right, convert it to UTC"
            )

    def _place(self, text: str) -> int | Flaw:
        written = forms.read(text, self._period.order, self._earliest)
        if isinstance(written, Flaw):
            return written
        first, last = written.days
        if first == last:
            self.seen.days.add((written.is_ordered, first.month, first.day))
        if written.moment is not None and self._period.zone != AS_WRITTEN:
            try:
                return self._in_zone(written, written.moment)
            except OverflowError:
                return -1
        # One cell with an offset makes a loader take all those without for UTC, or for local time.
        if self._period.zone not in (None, AS_WRITTEN):
            return Flaw.LOCAL
        if first == last:
            return self._listed(first)
        low, high = sorted(map(self._period.number, written.days))
        is_beyond = high < self._numbers.start or low >= self._numbers.stop
        return self._listed(first) if low == high else -1 if is_beyond else Flaw.COARSE

    def _in_zone(self, written: Written, moment: datetime.datetime) -> int | Flaw:
        """A loader converts a column of offsets to UTC unless one cell is odd: both must agree."""
        place, name = self._listed(moment.date()), self._period.zone
        if name is None:
            agrees = written.word or place == self._listed(moment.astimezone(datetime.UTC).date())
            return place if agrees else Flaw.NO_ZONE
        zone = ZoneInfo(name)
        if written.word is None:
            return self._listed(moment.astimezone(zone).date())
        own = [name, *(str(moment.replace(tzinfo=zone, fold=fold).tzname()) for fold in (0, 1))]
        return place if written.word in map(str.lower, own) else Flaw.UNREADABLE

    def _listed(self, day: datetime.date) -> int:
        number = self._period.number(day)
        return number - self._numbers.start if number in self._numbers else -1

    def _refuse(self, flaw: Flaw, text: str) -> None:
        """One such cell is enough to put the others in doubt."""
        go_on = ", or add --keep-going to drop those rows" * self._command
        if flaw is Flaw.NO_ORDER:
            cause = "dates whose order of day, month and year is never guessed"
            remedy = (
                f"give {self._order('dmy')} if the day is first, {self._order('mdy')} if the month "
                f"is, or {self._order('ymd')}"
            )
        elif flaw is Flaw.NO_ZONE:
            cause = f"times that are in one {self._period.unit} as written and another in UTC"
            remedy = (
                f"say whose midnight ends a day, with {self._zone('America/Chicago')} or another "
                f"zone's name, such as UTC, or with {self._zone(AS_WRITTEN)} for text's own dates"
            )
        elif flaw is Flaw.LOCAL:
            cause = f"dates without a zone, which cannot be converted to {self._period.zone}"
            remedy = (
                f"to take them as they are, leave the zone out or give {self._zone(AS_WRITTEN)}; "
                "to convert them from UTC, end each time with Z"
            )
        elif flaw is Flaw.OTHER_ORDER and not self._keep_going:
            cause = f"dates that cannot be in the order {self._period.order}"
            remedy = f"check the order, and that all rows have the same one{go_on}"
        elif flaw is Flaw.BARE_NUMBER and not self._keep_going:
            cause = "bare numbers, which could count days or seconds from any start"
            remedy = f"format them as dates, or write them as 2024-01-31{go_on}"
        else:
            return
        raise ValueError(
            f"{self.seen.column} has {cause}, so nothing was spent (confidential: one is like "
            f"{text[:40]!r}): {remedy}"
        )

    def _order(self, order: str) -> str:
        return f"--date-order {order}" if self._command else f'Period(..., order="{order}")'

    def _zone(self, zone: str) -> str:
        return f"--date-zone {zone}" if self._command else f'Period(..., zone="{zone}")'
