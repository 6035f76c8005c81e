"""The properties of a release's features on a map."""

from typing import Any

from dpwidth.present import counting, words
from dpwidth.releases import Release
from dpwidth.releases.counted import Counted
from dpwidth.releases.printing import listed, measured_names

# They are in metres on the plane, or say what format the release's own JSON has.
_LEFT_OUT = ("low", "high", "format", "format_version", "lonlat", "in_group")


def scalars(release: Release) -> dict[str, Any]:
    """The release's single numbers and words. Map tools have no columns for lists."""
    counted = {"counted": counting.label(release)} if isinstance(release, Counted) else {}
    return {
        name: value
        for name, value in release.to_dict().items()
        if name not in _LEFT_OUT and isinstance(value, int | float | str)
    } | {"units": _units(release), **counted}


def guaranteed(release: Release, most: int) -> dict[str, Any]:
    """The scalars of a shape that leaves out at most `most` people, with that promise in words."""
    names = words.names(release) if release.domain.plane is None else ("longitude", "latitude")
    bounds = " and ".join(
        f"{name} {low:.15g} to {high:.15g}"
        for name, (low, high) in zip(names, release.bounds, strict=True)
    )
    who = "people have a row" if release.by_person else "rows are"
    promise = f"at most {most:,} {who} outside this {release.kind} but within {bounds}"
    if release.min_coverage is not None:
        promise += f", and {words.held(release, most, 'it')} within those bounds"
    if release.in_group:
        promise += f". That is of the {words.who(release)} counted in this group"
    return scalars(release) | {
        "guarantee": f"Except with probability {release.beta:.15g}, {promise}."
    }


def _units(release: Release) -> str:
    if release.domain.plane is not None:
        return "metres"
    if release.domain.system is not None:
        return release.domain.system.units
    if release.scale is not None:
        return words.units(release)
    return listed(measured_names(release.domain)) if release.log else "the columns' own"
