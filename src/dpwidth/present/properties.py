"""The properties of a release's features on a map."""

from typing import Any

from dpwidth.releases import Release

# They are in metres on the plane, or say what format the release's own JSON has.
_LEFT_OUT = ("low", "high", "format", "format_version", "lonlat")


def scalars(release: Release) -> dict[str, Any]:
    """The release's single numbers and words. Map tools have no columns for lists."""
    return {
        name: value
        for name, value in release.to_dict().items()
        if name not in _LEFT_OUT and isinstance(value, int | float | str)
    } | {"units": "metres"}


def guaranteed(release: Release, most: int) -> dict[str, Any]:
    """The scalars of a shape that leaves out at most `most` people, with that promise in words."""
    (west, east), (south, north) = release.bounds
    who = "people have a row" if release.by_person else "rows are"
    return scalars(release) | {
        "guarantee": f"Except with probability {release.beta:.15g}, at most "
        f"{most:,} {who} outside this {release.kind} but within longitude "
        f"{west:.15g} to {east:.15g} and latitude {south:.15g} to {north:.15g}."
    }
