"""What the data holder should know about the rows. None of it is private or part of a release."""

from dpwidth.kinds import Recipe
from dpwidth.planning import planned
from dpwidth.points.intake import Intake, Reason
from dpwidth.points.passes.shares import count_people
from dpwidth.points.store import Points
from dpwidth.releases import Release

_REMEDIES = {
    "missing": "check the column, --decimal and, for degrees such as 41.8N, --lonlat",
    "outside": "check that the bounds are not swapped or in other units",
    "no id": "check --person",
}
_REMEDIES_ON_THE_GLOBE = _REMEDIES | {
    "missing": "check that each row is one point in degrees, with N or S in the latitude only",
    "outside": "longitude and latitude may be the wrong way round; check that the first bound and "
    "its column are longitude, west end first",
}
_REMEDIES_PROJECTED = _REMEDIES | {
    "missing": "check the column and --decimal; GeoJSON that names no CRS must be in degrees",
    "outside": "check that easting comes first, and that the rows and the bounds are both in the "
    "system and the unit of --crs; for rows in degrees give --lonlat instead",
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
    if reason := intake.main_fault():
        whose = "people's " if intake.points.by_person and reason.column is not None else ""
        remedies = _REMEDIES if intake.domain.plane is None else _REMEDIES_ON_THE_GLOBE
        remedies = remedies if intake.domain.crs is None else _REMEDIES_PROJECTED
        cause, remedy = f"most {whose}rows are unusable", remedies[reason.fault]
    elif intake.dropped[Reason("unlisted")] and not intake.points.rows:
        cause, remedy = (
            "no row is in a listed group",
            "check --by, and the names' spelling and case",
        )
    elif charged and not intake.points.rows:
        cause, remedy = "the table has no rows", "check the file"
    else:
        return
    raise ValueError(
        f"{cause}, so nothing was spent (confidential: {dropped_rows(intake)}): "
        f"{remedy}, or add --keep-going"
    )


def too_few(recipe: Recipe, release: Release, points: Points) -> str | None:
    """A warning if there are under half as many people as the release needs, and what would do."""
    # To count everyone is a whole pass over a large table.
    ample = recipe.algorithm.forecast(points.grid, recipe.parameters, points.rows).people_needed
    if not release.too_few and count_people(points, ample) >= ample:
        return None
    people = count_people(points, points.rows)
    who = "people" if points.by_person else "rows"
    warning = f"too few {who} for the release to mean much: there are {people:,}"
    needed = recipe.algorithm.forecast(points.grid, recipe.parameters, people).people_needed
    if 2 * people >= needed and not release.too_few:
        return None
    plan = planned(release.kind, recipe, people)
    warning += f", and it needs about {needed:,}"
    if plan.epsilon_needed is None or plan.enough:
        return f"{warning}; use more data{' or a smaller --outliers' if release.outliers else ''}"
    return f"{warning}; use more data, or --epsilon {plan.epsilon_needed:g} (weaker privacy)"


def _reason(intake: Intake, reason: Reason) -> str:
    if reason.fault == "unlisted":
        return "in no listed group"
    if reason.column is None:
        return "with no person id"
    name = (intake.domain.columns or ())[reason.column]
    if reason.fault == "missing":
        return f"with {name} missing or not a number"
    low, high = intake.domain.bounds[reason.column]
    return f"with {name} outside {low:.15g}:{high:.15g}"


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
