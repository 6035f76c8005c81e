"""The public list of groups."""

import csv
import datetime
import math
import os
from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

#: Each group is a release of its own, with its own search and its own share of the saved file.
MOST_GROUPS = 10_000
# JSON refuses to write much longer numbers.
_MOST_DIGITS = 300

WHY_A_LIST = (
    "the list must be public, since a group's mere presence in a release could show that one "
    "person is in the data"
)

#: A group's name as it is saved. None stands for the rows that name no group.
Name = str | int | float | bool | None


@dataclass(frozen=True)
class Grouping:
    """The groups to release, in order, and the column that names each row's, if it has a name."""

    by: str | None
    names: tuple[Name, ...]

    @classmethod
    def checked(cls, by: Any, groups: Any) -> Self:
        """From the user's arguments. `groups` holds the names, or is the path of a file of them."""
        if by is None:
            raise TypeError("by must be a column's name, or hold one group for each row")
        column = by if isinstance(by, str) else None
        if groups is None:
            raise TypeError(f"groups must list the groups to release: {WHY_A_LIST}")
        if isinstance(groups, os.PathLike):
            groups = listed_in(Path(groups), column)
        if isinstance(groups, str | bytes) or not isinstance(groups, Iterable):
            raise TypeError(
                "groups must be a list of names, or the pathlib.Path of a file with one on each "
                f"line, not {type(groups).__name__}"
            )
        names = [name_of(group) for group in islice(groups, MOST_GROUPS + 1)]
        if not names:
            raise ValueError(f"the list of groups is empty: name at least one; {WHY_A_LIST}")
        if len(names) > MOST_GROUPS:
            raise ValueError(f"a release has at most {MOST_GROUPS:,} groups: merge some")
        return cls(column, tuple(sorted(names, key=repr) if isinstance(groups, Set) else names))


def name_of(group: Any) -> Name:
    """A group's name, as a value that JSON keeps.

    >>> [name_of(g) for g in (np.int8(3), np.float32(0.1), datetime.date(2020, 1, 31), np.nan)]
    [3, 0.1, '2020-01-31', None]
    """
    if isinstance(group, Enum):
        return name_of(group.value)
    if isinstance(group, np.datetime64):
        return str(group)
    if isinstance(group, datetime.date):
        return group.isoformat()
    if isinstance(group, float | np.floating):
        number = float(str(group))
        return number if math.isfinite(number) else None if math.isnan(number) else str(number)
    name = group.item() if isinstance(group, np.generic) else group
    if name is None or isinstance(name, bool):
        return name
    if isinstance(name, int) and abs(name) >= 10**_MOST_DIGITS:
        raise ValueError(f"a number that names a group has at most {_MOST_DIGITS} digits")
    if isinstance(name, str | int):
        return str(name) if isinstance(name, str) else int(name)
    raise TypeError(f"a group's name must be text, a number or a date, not {type(group).__name__}")


def listed_in(path: Path, header: str | None) -> list[str]:
    """The names in a text file, one on each line. A first line that is `header` is passed over."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise ValueError(f"the list of groups in {path} is not UTF-8 text: save it so") from None
    except OSError as error:
        raise OSError(f"cannot read the list of groups in {path} ({error.strerror})") from None
    names = [_unquoted(line.strip()) for line in lines if line.strip()]
    return names[1:] if names[:1] == [header] else names


def _unquoted(line: str) -> str:
    """A spreadsheet puts quotation marks round a name that has a comma."""
    cells = next(csv.reader([line])) if line[0] == line[-1] == '"' else []
    return cells[0] if len(cells) == 1 else line
