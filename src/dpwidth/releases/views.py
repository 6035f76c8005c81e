"""What a map with a population is coloured by. The choice is no part of the release."""

from typing import Any, TypeVar

R = TypeVar("R")

#: The first is the default where there is a population.
SHOWS = ("risk", "rate", "count")


def viewed(release: R, show: str | None) -> R:
    """A copy that is presented so, with each of its groups. It is saved and compared as before."""
    if show is None:
        return release
    if show not in SHOWS:
        raise ValueError(f"show must be 'risk', 'rate' or 'count', not {show!r}")
    copy = object.__new__(type(release))
    # The groups by name are cached, and would be the originals.
    vars(copy).update({n: own for n, own in vars(release).items() if n != "_releases"}, _show=show)
    if members := getattr(release, "members", None):
        vars(copy)["members"] = tuple(m._replace(release=viewed(m.release, show)) for m in members)
    elif not hasattr(release, "mean_rate"):
        raise ValueError("show is for a choropleth or a heat map")
    elif show != "count" and release.mean_rate is None:
        raise ValueError(f"a {show} needs a release that was made with a population")
    return copy


def asked_show(release: Any) -> str | None:
    """What `viewed` was given."""
    return vars(release).get("_show")


def show_of(release: Any) -> str:
    """What one choropleth or heat map is coloured by."""
    return asked_show(release) or SHOWS[0 if getattr(release, "mean_rate", None) else -1]
