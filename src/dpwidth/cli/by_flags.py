"""--by: the list of groups, and what the data holder should know about them."""

from functools import partial

import numpy as np

from dpwidth.cli.group_flags import GroupFlags
from dpwidth.kinds import Recipe
from dpwidth.planning import planned
from dpwidth.points.intake import Intake
from dpwidth.points.store import Block
from dpwidth.releases import Groups
from dpwidth.terms.arrays import Ints
from dpwidth.terms.by import WHY_A_LIST, checked_grouping, listed_in
from dpwidth.terms.grouping import Grouping, Key

_MOST_NAMED = 5


def grouping_of(flags: GroupFlags) -> Grouping | None:
    """The groups that the flags ask for."""
    listed = flags.groups is not None or bool(flags.group)
    if flags.by is None:
        if listed:
            raise ValueError("--group and --groups need --by COLUMN, which names each row's group")
        return None
    if not listed:
        raise ValueError(
            f"--by needs --group NAME for each group, or --groups FILE: {WHY_A_LIST}, so it cannot "
            "be read from the table"
        )
    in_file = [] if flags.groups is None else listed_in(flags.groups, flags.by)
    return checked_grouping(flags.by, [*(flags.group or ()), *in_file])[0]


def rowless_groups(intake: Intake) -> str | None:
    """A warning of listed groups that no kept row is in, which may be misspelt."""
    if intake.grouping is None:
        return None
    names = intake.grouping.names
    rows = intake.points.fold(partial(_rows_by_group, len(names)), partial(np.sum, axis=0))
    if rows.all():
        return None
    empty = _some([names[place] for place in np.flatnonzero(rows == 0)])
    return f"no kept row has {intake.grouping.by} {empty}: check the spelling, case included"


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


def _some(names: list[Key]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(repr, names[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
