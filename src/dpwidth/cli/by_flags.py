"""--by: the list of groups, and what the data holder should know about them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dpwidth.cli.group_flags import GroupFlags
from dpwidth.kinds import Recipe
from dpwidth.planning import planned
from dpwidth.points.intake import Intake
from dpwidth.points.store import Block
from dpwidth.releases import Groups
from dpwidth.terms.arrays import Ints
from dpwidth.terms.by import WHY_A_LIST, Rule, checked_grouping, column_of, listed_in
from dpwidth.terms.cuts import Cut
from dpwidth.terms.grouping import Grouping, Key
from dpwidth.terms.periods import Period

_MOST_NAMED = 5


def grouping_of(flags: GroupFlags) -> Grouping | None:
    """The groups that the flags ask for: of each --by in turn, then --cut, then --period."""
    rules: dict[str, Rule] = {column: Cut(column, at) for column, at in flags.cuts.items()}
    for column, period in flags.periods.items():
        if column in rules:
            raise ValueError(f"--cut and --period both name {column!r}: give each column once")
        rules[column] = Period(column, *period, flags.date_order, zone=flags.date_zone)
    if not flags.periods and (flags.date_order or flags.date_zone):
        raise ValueError("--date-order and --date-zone need --period, which names the dates")
    if (flags.group or flags.groups) and not flags.listed:
        why = "; --period and --cut list their own" * bool(rules)
        raise ValueError(
            f"--group and --groups need --by COLUMN, which names each row's group{why}"
        )
    if twice := next((name for name in flags.by or () if (flags.by or []).count(name) > 1), None):
        raise ValueError(f"--by names {twice!r} twice: give each column once")
    by = [rules.get(column, column) for column in dict.fromkeys([*(flags.by or ()), *rules])]
    if not by:
        return None
    lists = {column: _list_of(column, flags) for column in flags.listed}
    return checked_grouping(by if len(by) > 1 else by[0], lists or None)[0]


def _list_of(column: str, flags: GroupFlags) -> list[str]:
    names = [name for owner, name in flags.names if owner == column]
    files = [path for owner, path in flags.lists if owner == column]
    if not (names or files):
        own = f"{column}=" * (len(flags.listed) > 1)
        raise ValueError(
            f"--by needs --group {own}NAME for each group, or --groups {own}FILE: {WHY_A_LIST}, so "
            "it cannot be read from the table"
        )
    return [*names, *(name for path in files for name in listed_in(path, column))]


def rowless_groups(intake: Intake) -> str | None:
    """A warning of listed names that no kept row has, which may be misspelt, and empty periods."""
    if (grouping := intake.grouping) is None:
        return None
    count = partial(_rows_by_group, len(grouping.names))
    rows = intake.points.fold(count, partial(np.sum, axis=0)).reshape(grouping.shape)
    warnings = []
    for axis, (column, names) in enumerate(zip(grouping.columns, grouping.lists, strict=True)):
        totals = np.moveaxis(rows, axis, 0).reshape(len(names), -1).sum(axis=1)
        if empty := [names[place] for place in np.flatnonzero(totals == 0)]:
            advice = ": check the spelling, case included" * (not isinstance(column, Rule))
            warnings.append(f"no kept row has {column_of(column)} {_some(empty)}{advice}")
    return "; ".join(warnings) or None


def small_groups(recipe: Recipe, release: Groups) -> str | None:
    """What the groups that are marked too few would need. It follows from the release alone."""
    small = [name for name, each in release.items() if each.too_few]
    if not small:
        return None
    warning = f"too few {'people' if release.by_person else 'rows'} in {_some(small)}"
    needed = planned(release.of, recipe, None, len(release)).people_needed
    warning += f", since a group needs about {needed:,} at this epsilon"
    return f"{warning}; next time merge small groups, or leave them off the list"


def _rows_by_group(groups: int, block: Block) -> Ints:
    assert block.group is not None
    return np.bincount(block.group, minlength=groups)


def _some(names: Sequence[Key]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(repr, names[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
