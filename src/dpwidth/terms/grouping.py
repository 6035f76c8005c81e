"""The public list of groups."""

import datetime
import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

#: Each group is a release of its own, with its own search and its own share of the saved file.
MOST_GROUPS = 10_000
# JSON refuses to write much longer numbers.
_MOST_DIGITS = 300

#: A group's name as it is saved. None stands for the rows that name no group.
Name = str | int | float | bool | None
#: A group in a release: a name or, with a list of columns, one name for each.
Key = Name | tuple[Name, ...]


@dataclass(frozen=True)
class Grouping:
    """The groups to release: every choice of one name from each column's public list."""

    #: Each column's name, if it has one, or its `Period` or `Cut`. It holds no rows.
    columns: tuple[Any, ...]
    lists: tuple[tuple[Name, ...], ...]
    #: Whether `by` was a list, so that the groups are named by tuples.
    is_list: bool = False

    def __post_init__(self) -> None:
        if (count := math.prod(self.shape)) > MOST_GROUPS:
            made = f", and {' x '.join(map(str, self.shape))} is {count:,}" if self.is_list else ""
            raise ValueError(f"a release has at most {MOST_GROUPS:,} groups{made}: merge some")

    @property
    def by(self) -> Any:
        """`by` as a release records it."""
        return self.columns if self.is_list else self.columns[0]

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each column's list."""
        return tuple(map(len, self.lists))

    @cached_property
    def names(self) -> tuple[Key, ...]:
        """The groups in order, in which the last column changes fastest."""
        return tuple(product(*self.lists)) if self.is_list else self.lists[0]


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
