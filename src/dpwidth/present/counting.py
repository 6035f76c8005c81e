"""What a release's counts are counts of, in words."""

import math

from dpwidth.releases import Groups, Release
from dpwidth.releases.counted import Counted

# A longer name of the column of ids would crowd a label.
_LONGEST_ID = 24


def things(release: Release) -> str:
    """What is counted: "people" or "rows"."""
    one = _one(release)
    of_rows = not one.by_person or (isinstance(one, Counted) and one.counting == "rows")
    return "rows" if of_rows else "people"


def is_assigned(release: Release) -> bool:
    """Whether each person counts in one group alone, so that a count is not its group's size."""
    one = _one(release)
    return one.assigned if isinstance(one, Counted) else one.in_group and one.by_person


def is_capped(release: Release) -> bool:
    """Whether anybody may have been scaled down."""
    one = _one(release)
    if not isinstance(one, Counted) or not one.by_person:
        return False
    return one.counting == "rows" or one.over_cap_error > 0


def limit(release: Release) -> str:
    """What follows a count to say how it was bounded, such as ", at most 38 per address"."""
    one = _one(release)
    if is_assigned(one):
        return " assigned to the group"
    if not isinstance(one, Counted) or not is_capped(one):
        return ""
    if one.counting == "rows":
        return f", at most {one.cap:,} per {_person(one)}"
    return f", at most {several(one.cap, 'group')} per {_person(one)}"


def label(release: Release) -> str:
    """The whole name of what is counted, for a colour bar or a column."""
    return things(release) + limit(release)


def explained(release: Release) -> list[str]:
    """Sentences on how people count in a heat map or a choropleth, and whom the cap cut."""
    one, lines = _one(release), []
    if not isinstance(one, Counted) or not one.by_person or one.assigned:
        return []
    person, scaled = _person(one), f"is scaled down to count {one.cap:,} in all"
    if one.counting == "people":
        where = " in each of its groups, spread over its rows there" * one.in_group
        lines.append(f"Each {person} counts 1{where or ', spread over its rows'}.")
        lines = [line.replace(" its ", " their ") if person == "person" else line for line in lines]
    if is_capped(one):
        if one.counting == "rows":
            together = " over all groups" * one.in_group
            lines.append(
                f"Any {person} with more than {several(one.cap, 'row')}{together} {scaled}."
            )
        else:
            lines.append(f"One that is in more than {several(one.cap, 'group')} {scaled}.")
        over = one.over_cap or 0
        lines.append(
            f"About {over:,} were, and at most {over + one.over_cap_error:,}; the counts lack "
            "what they lost."
        )
    return lines


def several(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def span(low: float, high: float, sign: str = "") -> str:
    """An interval in whole numbers, rounded outward."""
    return f"{math.floor(low):{sign},} to {math.ceil(high):{sign},}"


def _one(release: Release) -> Release:
    """All the groups of a release count alike."""
    return release.members[0].release if isinstance(release, Groups) else release


def _person(release: Release) -> str:
    name = release.person or ""
    return name if name.isidentifier() and len(name) <= _LONGEST_ID else "person"
