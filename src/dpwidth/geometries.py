"""Point geometries as columns of longitude and latitude."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from dpwidth.columns import Column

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


def is_geoframe(points: Any) -> bool:
    """Whether `points` is a GeoDataFrame or a GeoSeries. It imports nothing."""
    geopandas = sys.modules.get("geopandas")
    return geopandas is not None and isinstance(
        points, geopandas.GeoDataFrame | geopandas.GeoSeries
    )


def frame_lonlat(frame: Any) -> list[Column]:
    """The longitude and latitude of a GeoDataFrame's or a GeoSeries' points."""
    if getattr(frame, "crs", None) is None:
        raise ValueError("points has no geometry with a CRS: give it one with set_crs")
    return lonlat_of(np.asarray(frame.geometry.array), frame.crs)


def lonlat_of(geometries: Any, crs: Any) -> list[Column]:
    """Shapely geometries in `crs` as WGS 84 degrees. Whatever is not one point is missing."""
    import shapely

    from dpwidth.projections import to_lonlat

    with np.errstate(all="ignore"):
        points = np.where(shapely.is_empty(geometries), np.array(None), geometries)
        return to_lonlat(crs, shapely.get_x(points), shapely.get_y(points))
