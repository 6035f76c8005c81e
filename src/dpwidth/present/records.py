"""A release's findings as a CSV file, with a line for each group."""

from typing import Any

from dpwidth.present import counting, digits, spreadsheet
from dpwidth.present.presenter import presenter
from dpwidth.releases import Groups, Release
from dpwidth.terms.fields import free_name


def csv(release: Release) -> bytes:
    """The columns of `by`, the findings as they are printed, the promises and the terms."""
    names = ("beta", "epsilon", "adjacency", "by_person", "seeded")
    terms = {name: getattr(release, name) for name in names}
    if not isinstance(release, Groups):
        lines = [_record(release) | terms]
    else:
        counted = {"counted": counting.label(release)}
        lines = [
            _record(own) | {"count": count, "count_error": error} | counted | terms
            for _, count, error, own in release.members
        ]
    columns = {name: [line[name] for line in lines] for name in lines[0]}
    by: dict[str, Any] = {}
    if isinstance(release, Groups):
        for name, labels in zip(release.by_columns, zip(*release.labels, strict=True), strict=True):
            by[free_name(name, [*columns, *by])] = labels
    return spreadsheet.header(by | columns) + spreadsheet.lines((by | columns).values())


def _record(release: Any) -> dict[str, Any]:
    """The cells of one that is `too_few` are empty, since noise would look like the rest."""
    found = presenter(release).record() | {
        "coverage": release.coverage,
        "min_coverage": digits.number(release.min_coverage, 0.001, -1),
        "max_outside": release.max_outside,
    }
    if release.too_few:
        found |= dict.fromkeys(found.keys() - {"column", "response", "coverage"})
    return found | {"too_few": release.too_few}
