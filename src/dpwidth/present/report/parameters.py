"""The public parameters of a release, as a table."""

from typing import NamedTuple

from dpwidth.present import public, words
from dpwidth.present.presenter import presenter
from dpwidth.releases import Distribution, Groups, Hotspots, Release, printing
from dpwidth.releases.counted import Counted
from dpwidth.releases.interval import Reference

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
    ]
    filtered = ["not recorded"] if release.version is None else [*release.where] or ["none"]
    found.append(Row("Columns by which the command chose rows", "where", filtered))
    if isinstance(one, Distribution):
        if one.whole is not None:
            whole = [words.names(one)[place] for place in one.whole]
            found.append(Row("Columns of whole numbers", "whole", whole))
    elif not isinstance(one, Hotspots):
        found += _of_counts(one) if isinstance(one, Counted) else _of_shapes(one, release.outliers)
    found += map(Row._make, public.inputs(one))
    if release.log:
        logged = [words.names(release)[place] for place in release.domain.log]
        found.append(Row("Columns taken as natural logarithms", "log", logged))
    if release.scale is not None:
        pairs = zip(printing.measured_names(release.domain), release.scale, strict=True)
        found.append(Row("Unit of each column", "scale", [f"{n}: {u:.15g}" for n, u in pairs]))
    if release.domain.plane is not None:
        found.append(Row("Projection of the degrees", "lonlat, crs", [release.domain.plane.crs]))
    if (system := release.domain.system) is not None:
        about = [system.crs, f"{system.name}, in {system.units}"]
        found.append(Row("System of the eastings and northings", "crs", about))
    if (method := getattr(one, "method", "default")) != "default":
        found.append(Row("Method", "method", [method]))
    if isinstance(release, Groups) and release.by is not None:
        found.append(Row("Column of the groups", "by", list(release.by_columns)))
    if parts:
        found.append(Row("Groups", "groups", [part.title for part in parts]))
    return found


def _of_counts(one: Counted) -> list[Row]:
    found = []
    if one.by_person and not one.assigned:
        found.append(Row("What is counted", "counting", [one.counting]))
        found.append(Row("The most that one person adds", "cap", [f"{one.cap:,}"]))
    if (districts := getattr(one, "districts", None)) is not None:
        given = f"{len(districts):,}, which are published as they were given"
        found.append(Row("Districts", "districts", [given]))
    return found


def _of_shapes(one: Release, outliers: int) -> list[Row]:
    share = Row("People the best fit may ignore", "outliers", [f"{outliers}"])
    if one.coverage is not None:
        share = Row("Share of people to hold", "coverage", [f"{one.coverage:.15g}"])
    if isinstance(one, Reference):
        return [share]
    return [Row("Allowance on lengths", "gamma", [f"{one.gamma:.15g}"]), share]


def _whole(bounds: tuple[tuple[float, float], ...]) -> list[list[float]]:
    """The same numbers, to be written without a needless decimal point."""
    return [[int(x) if x.is_integer() and abs(x) < 1e15 else x for x in pair] for pair in bounds]
