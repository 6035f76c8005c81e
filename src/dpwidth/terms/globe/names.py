"""What the names of two columns say about longitude and latitude."""

from collections.abc import Sequence

_LONGITUDE = ("longitude", "lon", "long", "lng")
_LATITUDE = ("latitude", "lat")


def names_geometry(names: Sequence[str] | None) -> bool:
    """Whether bounds with these names mean a geometry's coordinates, rather than two attributes."""
    if names is None:
        return True
    plain = [name.strip().casefold() for name in names]
    return len(plain) == 2 and plain[0] in _LONGITUDE and plain[1] in _LATITUDE


def are_swapped(names: Sequence[str]) -> bool:
    """Whether two columns' names, such as pickup_lat and pickup_lon, put latitude first."""
    first, second = (
        set("".join(c if c.isalpha() else " " for c in name.casefold()).split()) for name in names
    )
    return bool(first & {*_LATITUDE} and not first & {*_LONGITUDE}) or bool(
        second & {*_LONGITUDE} and not second & {*_LATITUDE}
    )
