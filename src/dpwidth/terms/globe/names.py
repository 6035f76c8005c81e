"""What the names of two columns say about longitude and latitude, or easting and northing."""

from collections.abc import Sequence

_LONGITUDE = ("longitude", "lon", "long", "lng")
_LATITUDE = ("latitude", "lat")
_EASTING = ("easting", "eastings", "east")
_NORTHING = ("northing", "northings", "north")


def names_geometry(names: Sequence[str] | None) -> bool:
    """Whether bounds with these names mean a geometry's coordinates, rather than two attributes."""
    if names is None:
        return True
    plain = [name.strip().casefold() for name in names]
    return len(plain) == 2 and plain[0] in _LONGITUDE and plain[1] in _LATITUDE


def names_projected_geometry(names: Sequence[str] | None) -> bool:
    """As `names_geometry`, for bounds in eastings and northings."""
    plain = [name.strip().casefold() for name in names or "xy"]
    return plain == ["x", "y"] or (
        len(plain) == 2 and plain[0] in _EASTING and plain[1] in _NORTHING
    )


def are_swapped(names: Sequence[str]) -> bool:
    """Whether two columns' names, such as pickup_lat and pickup_lon, put latitude first."""
    return _reversed(names, _LONGITUDE, _LATITUDE)


def put_northing_first(names: Sequence[str]) -> bool:
    """Whether two columns' names do. Not x and y, since in many countries x is the northing."""
    return _reversed(names, _EASTING, _NORTHING)


def name_degrees(names: Sequence[str]) -> bool:
    """Whether two columns' names speak of longitude and latitude, in either order."""
    return all(_words(name) & {*_LONGITUDE, *_LATITUDE} for name in names)


def _reversed(names: Sequence[str], across: Sequence[str], up: Sequence[str]) -> bool:
    first, second = map(_words, names)
    return bool(first & {*up} and not first & {*across}) or bool(
        second & {*across} and not second & {*up}
    )


def _words(name: str) -> set[str]:
    return set("".join(c if c.isalpha() else " " for c in name.casefold()).split())
