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
        points = np.array(geometries, object)
        # A MultiPoint or a collection of one point is that point.
        is_group = shapely.get_type_id(points) >= shapely.GeometryType.MULTIPOINT
        sole = is_group & (shapely.get_num_geometries(points) == 1)
        points[sole] = shapely.get_geometry(points[sole], 0)
        points[shapely.is_empty(points)] = None
        return to_lonlat(crs, shapely.get_x(points), shapely.get_y(points), shapely.get_z(points))


def lonlat_of_wkb(stored: Any, crs: Any) -> list[Column]:
    """As `lonlat_of`, for an Arrow column of WKB."""
    import shapely

    cells = np.fromiter(stored.to_pylist(), object, len(stored))
    with np.errstate(all="ignore"):
        try:
            geometries = shapely.from_wkb(cells, on_invalid="ignore")
        except NotImplementedError:
            # Shapely refuses a whole array for one curve in it.
            geometries = np.fromiter(map(_uncurved, cells), object, len(cells))
    return lonlat_of(geometries, crs)


def _uncurved(cell: bytes | None) -> Any:
    import shapely

    try:
        return shapely.from_wkb(cell, on_invalid="ignore")
    except NotImplementedError:
        return None
