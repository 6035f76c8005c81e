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
    members = getattr(release, "members", None)
    one: Any = members[0].release if members else release
    if not hasattr(one, "mean_rate"):
        raise ValueError("show is for a choropleth or a heat map")
    if show != "count" and one.mean_rate is None:
        raise ValueError(f"a {show} needs a release that was made with a population")
    return _copy(release, show)


def unviewed(release: R) -> R:
    """The release as it is presented by default."""
    return release if asked_show(release) is None else _copy(release, None)


def asked_show(release: Any) -> str | None:
    """What `viewed` was given."""
    show: str | None = vars(release).get("_show")
    return show


def show_of(release: Any) -> str:
    """What one choropleth or heat map is coloured by."""
    return asked_show(release) or SHOWS[-1 if release.mean_rate is None else 0]


def _copy(release: R, show: str | None) -> R:
    copy = object.__new__(type(release))
    # The groups by name are cached, and would be the originals.
    vars(copy).update({n: own for n, own in vars(release).items() if n != "_releases"}, _show=show)
    if members := getattr(release, "members", None):
        vars(copy)["members"] = tuple(m._replace(release=_copy(m.release, show)) for m in members)
    return copy
