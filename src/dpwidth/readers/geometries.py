"""Point geometries as columns of longitude and latitude."""

from typing import Any

import numpy as np

from dpwidth.readers.libraries import is_from
from dpwidth.terms.arrays import Column


def is_geoframe(points: Any) -> bool:
    """Whether `points` is a GeoDataFrame or a GeoSeries. It imports nothing."""
    return is_from(points, "geopandas", "GeoDataFrame", "GeoSeries")


def frame_lonlat(frame: Any) -> list[Column]:
    """The longitude and latitude of a GeoDataFrame's or a GeoSeries' points."""
    if getattr(frame, "crs", None) is None:
        raise ValueError("points has no geometry with a CRS: give it one with set_crs")
    return lonlat_of(np.asarray(frame.geometry.array), frame.crs)


def lonlat_of(geometries: Any, crs: Any) -> list[Column]:
    """Shapely geometries in `crs` as WGS 84 degrees. Whatever is not one point is missing."""
    import shapely

    from dpwidth.terms.globe.projections import to_lonlat

    with np.errstate(all="ignore"):
        points = np.where(shapely.is_empty(geometries), np.array(None), geometries)
        return to_lonlat(crs, shapely.get_x(points), shapely.get_y(points))
