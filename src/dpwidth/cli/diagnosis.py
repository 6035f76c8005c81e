"""What the data holder should know about the rows. None of it is private or part of a release."""

from decimal import ROUND_CEILING, Context
from fractions import Fraction

from dpwidth.points.intake import Intake, Reason
from dpwidth.points.passes.extremes import count_people
from dpwidth.points.store import Points
from dpwidth.releases import Release
from dpwidth.releases.description import Description

# A promise to hold less than half of the people says little; one to hold nine in ten is useful.
_WEAK, _USEFUL = Fraction(1, 2), Fraction(1, 10)

_REMEDIES = {
    "missing": "check the column and --decimal",
    "outside": "check that the bounds are not swapped or in other units",
    "no id": "check --person",
}
_REMEDIES_ON_THE_GLOBE = _REMEDIES | {
    "missing": "check that each row is one point, in decimal degrees",
    "outside": "longitude and latitude may be the wrong way round; check that the first bound and "
    "its column are longitude, west end first",
}


def dropped_rows(intake: Intake) -> str:
    """How many rows were read, and how many were dropped and why."""
    dropped = intake.dropped.total()
    read = f"read {_rows(intake.points.rows + dropped)}"
    if not dropped:
        return f"{read} and dropped none"
    reasons = (f"{n:,} {_reason(intake, reason)}" for reason, n in intake.dropped.most_common())
    return f"{read} and dropped {dropped:,} ({', '.join(reasons)})"


def refuse_misreading(intake: Intake, charged: bool) -> None:
    """Stop a run that would spend its ε on a table that was probably misread."""
    if intake.dropped.total() > intake.points.rows:
        [(reason, _)] = intake.dropped.most_common(1)
        remedies = _REMEDIES if intake.domain.plane is None else _REMEDIES_ON_THE_GLOBE
        cause, remedy = "most rows are unusable", remedies[reason.fault]
    elif charged and not intake.points.rows:
        cause, remedy = "the table has no rows", "check the file"
    else:
        return
    raise ValueError(
        f"{cause}, so nothing was spent (confidential: {dropped_rows(intake)}): "
        f"{remedy}, or add --keep-going"
    )


def too_few(release: Release, points: Points) -> str | None:
    """A warning if the promise lets the release leave out half of the people or more."""
    # A description's weakest promise is its outline's, which is cut from its box.
    promised = (release.outline or release.box) if isinstance(release, Description) else release
    outside: int = getattr(promised, "max_outside")  # noqa: B009
    people = count_people(points, points.rows)
    if outside < people * _WEAK:
        return None
    who = "people" if points.by_person else "rows"
    warning = (
        f"too few {who} for the promise to mean much: there are {people:,}, "
        f"and it lets {outside:,} be left out"
    )
    room = people * _USEFUL - release.outliers
    if room < 1:
        return f"{warning}; use more data{' or a smaller --outliers' if release.outliers else ''}"
    # Beyond `outliers`, every mechanism's `max_outside` falls in proportion to 1/ε.
    needed = release.epsilon * (outside - release.outliers) / room
    rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal_from_float(needed)
    return (
        f"{warning}; it would take more data, or about --epsilon {rounded:f} (weaker privacy), "
        "to bring that to one in ten"
    )


def _reason(intake: Intake, reason: Reason) -> str:
    if reason.column is None:
        return "with no person id"
    name = (intake.domain.columns or ())[reason.column]
    if reason.fault == "missing":
        return f"with {name} missing or not a number"
    low, high = intake.domain.bounds[reason.column]
    return f"with {name} outside {low:.15g}:{high:.15g}"


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
