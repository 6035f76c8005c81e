"""The public parameters of a release, as a table."""

from typing import NamedTuple

from dpwidth.present import words
from dpwidth.present.presenter import presenter
from dpwidth.releases import Release

# The kinds that a call of another name makes.
_CALLS = {"fattening": "fatten", "description": "describe", "density": "describe"}


class Row(NamedTuple):
    about: str
    #: The keyword, which is also the flag.
    keyword: str
    values: list[str]


def rows(release: Release) -> list[Row]:
    parts = presenter(release).parts()
    one = parts[0].release if parts else release
    bounds = [
        f"{name}: {low!r} to {high!r}"
        for name, (low, high) in zip(words.names(release), _whole(release.bounds), strict=True)
    ]
    unit = "all rows with the same id" if release.by_person else "each row by itself"
    if release.person is not None:
        unit = f"all rows with the same “{release.person}”"
    found = [
        Row("What was released", "", [f"dpwidth {_CALLS.get(one.kind, one.kind)}"]),
        Row("Columns and their bounds", "bounds", bounds),
        Row("Privacy loss, ε", "epsilon", [f"{release.epsilon:.15g}"]),
        Row("Which changes are hidden", "adjacency", [release.adjacency]),
        Row("Unit of privacy", "person", [unit]),
        Row("Chance that a promise fails", "beta", [f"{release.beta:.15g}"]),
        Row("Allowance on lengths", "gamma", [f"{release.gamma:.15g}"]),
    ]
    filtered = ["not recorded"] if release.version is None else [*release.where] or ["none"]
    found.append(Row("Columns by which the command chose rows", "where", filtered))
    if one.coverage is None:
        found.append(Row("People the best fit may ignore", "outliers", [f"{release.outliers}"]))
    else:
        found.append(Row("Share of people to hold", "coverage", [f"{one.coverage:.15g}"]))
    if release.scale is not None:
        pairs = zip(words.names(release), release.scale, strict=True)
        found.append(Row("Unit of each column", "scale", [f"{n}: {u:.15g}" for n, u in pairs]))
    if release.domain.plane is not None:
        found.append(Row("Projection of the degrees", "lonlat, crs", [release.domain.plane.crs]))
    if (system := release.domain.system) is not None:
        about = [system.crs, f"{system.name}, in {system.units}"]
        found.append(Row("System of the eastings and northings", "crs", about))
    if (method := getattr(one, "method", "default")) != "default":
        found.append(Row("Method", "method", [method]))
    if by := getattr(release, "by", None):
        found.append(Row("Column of the groups", "by", [by]))
    if parts:
        found.append(Row("Groups", "groups", [part.title for part in parts]))
    return found


def _whole(bounds: tuple[tuple[float, float], ...]) -> list[list[float]]:
    """The same numbers, to be written without a needless decimal point."""
    return [[int(x) if x.is_integer() and abs(x) < 1e15 else x for x in pair] for pair in bounds]
