"""The flags that make a release by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from dpwidth.cli.flags import flag
from dpwidth.cli.parsing import named


@dataclass(frozen=True, kw_only=True)
class GroupFlags:
    """Which groups to release."""

    by: Annotated[
        list[str] | None,
        flag(
            "COLUMN",
            "Release each listed group of this column, with one epsilon for all. Repeat it to "
            "cross columns.",
        ),
    ] = None
    group: Annotated[
        list[str] | None,
        flag(
            "[COLUMN=]NAME", "With --by, one group; repeat it. Never take the list from the data."
        ),
    ] = None
    groups: Annotated[
        list[str] | None,
        flag("[COLUMN=]FILE", "With --by, a public list of groups, one on each line."),
    ] = None
    cut: Annotated[
        list[str] | None,
        flag("COLUMN=A,B,...", "Release each range of these numbers, as in age=18,40,65."),
    ] = None
    period: Annotated[
        list[str] | None,
        flag(
            "COLUMN=UNIT:FIRST:LAST",
            "Release each day, week, month, quarter or year of these dates, as in "
            "date=month:2024-01:2024-12.",
        ),
    ] = None
    date_order: Annotated[
        str | None,
        flag("dmy|mdy|ymd", "With --period, how dates such as 01/02/24 are written."),
    ] = None
    date_zone: Annotated[
        str | None,
        flag(
            "ZONE",
            "With --period, whose midnight ends a day, for times with a zone: such as "
            "America/Chicago or UTC, or 'written' for each time's own date.",
        ),
    ] = None

    @property
    def cuts(self) -> dict[str, list[float]]:
        """The values to cut at, by column."""
        form = "COLUMN=A,B,..., such as age=18,40,65"
        return named(self.cut or (), "--cut", form, lambda at: [*map(float, at.split(","))])

    @property
    def periods(self) -> dict[str, tuple[str, str, str]]:
        """The unit, and the first and the last period, by column."""
        form = "COLUMN=UNIT:FIRST:LAST, such as date=month:2024-01:2024-12"
        return named(self.period or (), "--period", form, _period)

    @property
    def listed(self) -> list[str]:
        """The columns that need a list."""
        return [name for name in self.by or () if name not in (*self.cuts, *self.periods)]

    @property
    def names(self) -> list[tuple[str, str]]:
        """Each --group, with its column."""
        return _with_columns(self.group or (), self.listed, "--group", "NAME")

    @property
    def lists(self) -> list[tuple[str, Path]]:
        """Each --groups, with its column."""
        found = _with_columns(self.groups or (), self.listed, "--groups", "FILE")
        return [(column, Path(file).expanduser()) for column, file in found]

    @property
    def files(self) -> list[Path]:
        """The files that these flags name."""
        return [path for _, path in self.lists]


def _period(text: str) -> tuple[str, str, str]:
    unit, first, last = map(str.strip, text.split(":"))
    return unit.lower(), first, last


def _with_columns(
    texts: Sequence[str], columns: Sequence[str], flag: str, what: str
) -> list[tuple[str, str]]:
    """Both a column and a name may hold "=". One column's are taken whole unless all name it."""
    if len(columns) == 1 and not all(text.startswith(f"{columns[0]}=") for text in texts):
        return [(columns[0], text) for text in texts]
    found = []
    for text in texts:
        if not (named := [column for column in columns if text.startswith(f"{column}=")]):
            raise ValueError(
                f"{flag} {text!r} does not say which --by it is for: write {flag} COLUMN={what}, "
                f"where COLUMN is {' or '.join(columns)}"
            )
        column = max(named, key=len)
        found.append((column, text[len(column) + 1 :]))
    return found
