"""The arguments `by` and `groups`, as a `Grouping` and where each of its columns comes from."""

import csv
import os
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from dpwidth.terms.cuts import Cut
from dpwidth.terms.grouping import MOST_GROUPS, Grouping, Name, name_of
from dpwidth.terms.periods import Period

WHY_A_LIST = (
    "the list must be public, since a group's mere presence in a release could show that one "
    "person is in the data"
)

#: A column that lists its own groups.
Rule = Period | Cut

# A longer list holds one group for each row.
_MOST_COLUMNS = 16


def checked_grouping(by: Any, groups: Any) -> tuple[Grouping, tuple[Any, ...]]:
    """The groups, and for each column its name in the table, or else its value in each row."""
    is_list = _is_columns(by, groups)
    given = list(by) if is_list else [by]
    sources = tuple(map(column_of, given))
    if not sources or any(source is None for source in sources):
        raise TypeError("by must be a column's name, or hold one group for each row")
    names = [source if isinstance(source, str) else None for source in sources]
    plain = [place for place, each in enumerate(given) if not isinstance(each, Rule)]
    if isinstance(groups, Mapping) and (is_list or _holds_lists(groups)):
        names = _named(names, sources, plain, groups)
        listed = {place: groups[names[place]] for place in plain}
    elif not plain and groups is not None:
        raise TypeError("a Period or a Cut lists its own groups: leave groups out")
    elif len(plain) > 1:
        raise TypeError(f"groups must be a dict from each column of by to its list: {WHY_A_LIST}")
    else:
        listed = dict.fromkeys(plain, groups)
    columns = tuple(
        replace(each, column=name) if isinstance(each, Rule) else name
        for each, name in zip(given, names, strict=True)
    )
    if twice := next((name for name in names if name is not None and names.count(name) > 1), None):
        raise ValueError(f"by has the column {twice!r} twice: give each column once")
    lists = tuple(
        _listed(listed[place], names[place]) if place in listed else _own(given[place])
        for place in range(len(given))
    )
    return Grouping(columns, lists, is_list), sources


def column_of(by: Any) -> Any:
    """One column of `by`, without its rule."""
    return by.column if isinstance(by, Rule) else by


def _is_columns(by: Any, groups: Any) -> bool:
    """Whether `by` is a list of columns, rather than one group for each row."""
    if not isinstance(by, list | tuple) or len(by) > _MOST_COLUMNS:
        return False
    if any(isinstance(each, Rule) for each in by):
        return True
    return isinstance(groups, Mapping) and _holds_lists(groups)


def _holds_lists(groups: Mapping[Any, Any]) -> bool:
    return any(_is_list(each) or isinstance(each, os.PathLike) for each in groups.values())


def _is_list(names: Any) -> bool:
    return isinstance(names, Iterable) and not isinstance(names, str | bytes)


def _named(
    names: list[str | None], sources: tuple[Any, ...], plain: list[int], groups: Mapping[Any, Any]
) -> list[str | None]:
    """A column of values takes the key that is its own name, or else the first that is left."""
    names = list(names)
    for place in plain:
        own = getattr(sources[place], "name", None)
        if isinstance(own, str) and own in groups:
            names[place] = own
    taken = [names[place] for place in plain]
    left = [key for key in groups if key not in taken]
    for place in plain:
        if names[place] is None and left and isinstance(left[0], str):
            names[place] = left.pop(0)
        if names[place] is None or names[place] not in groups:
            column = f"column {place + 1}" if names[place] is None else repr(names[place])
            raise ValueError(f"groups needs a name and a list for {column} of by: {WHY_A_LIST}")
    if left:
        why = "lists its own groups" if left[0] in names else "is not in by"
        raise ValueError(f"groups has a list for {left[0]!r}, which {why}: leave it out")
    return names


def _own(rule: Rule) -> tuple[Name, ...]:
    if isinstance(rule, Period) and len(rule.numbers) > MOST_GROUPS:
        raise ValueError(
            f"a release has at most {MOST_GROUPS:,} groups, and {rule.first} to {rule.last} is "
            f"{len(rule.numbers):,} {rule.unit}s: take longer periods, or fewer"
        )
    return rule.names


def _listed(groups: Any, column: str | None) -> tuple[Name, ...]:
    """`groups` holds one column's names, or is the path of a file of them."""
    if groups is None:
        raise TypeError(f"groups must list the groups to release: {WHY_A_LIST}")
    if isinstance(groups, os.PathLike):
        groups = listed_in(Path(groups), column)
    if not _is_list(groups):
        raise TypeError(
            "groups must be a list of names, or the pathlib.Path of a file with one on each "
            f"line, not {type(groups).__name__}"
        )
    first = list(islice(groups, MOST_GROUPS + 1))
    if any(isinstance(group, list | tuple) for group in first):
        raise TypeError(
            "a group's name must be text, a number or a date: for several columns, give by as a "
            "list of them, and groups as a dict from each to its own list"
        )
    names = [*map(name_of, first)]
    if not names:
        raise ValueError(f"the list of groups is empty: name at least one; {WHY_A_LIST}")
    if len(names) > MOST_GROUPS:
        raise ValueError(f"a release has at most {MOST_GROUPS:,} groups: merge some")
    return tuple(sorted(names, key=repr) if isinstance(groups, Set) else names)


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
