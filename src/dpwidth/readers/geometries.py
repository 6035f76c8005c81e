"""Point geometries as columns of longitude and latitude, or of easting and northing."""

from typing import Any

import numpy as np

from dpwidth.readers.libraries import is_from
from dpwidth.terms.arrays import Column
from dpwidth.terms.bounds import Domain
from dpwidth.terms.globe.names import names_geometry, names_projected_geometry


def is_geoframe(points: Any) -> bool:
    """Whether `points` is a GeoDataFrame or a GeoSeries. It imports nothing."""
    return is_from(points, "geopandas", "GeoDataFrame", "GeoSeries")


def takes_geometry(frame: Any, domain: Domain) -> bool:
    """Whether the bounds are for a frame's geometries, and not for two of its other columns."""
    if domain.crs is None:
        return domain.plane is not None and names_geometry(domain.columns)
    has_neither = {*(domain.columns or ())}.isdisjoint(getattr(frame, "columns", ()))
    return has_neither or names_projected_geometry(domain.columns)


def frame_lonlat(frame: Any, target: str | None = None) -> list[Column]:
    """As `places_of`, for a GeoDataFrame or a GeoSeries. Without a CRS it is in `target`."""
    crs = getattr(frame, "crs", None) or target
    if crs is None or not hasattr(frame, "geometry"):
        raise ValueError("points has no geometry with a CRS: give it one with set_crs")
    return places_of(np.asarray(frame.geometry.array), crs, target)


def places_of(geometries: Any, crs: Any, target: str | None) -> list[Column]:
    """Shapely geometries in `crs`, in `target` or else in WGS 84 degrees.

    Whatever is not one point is missing.
    """
    import shapely

    from dpwidth.terms.globe.system import reprojected

    with np.errstate(all="ignore"):
        points = np.array(geometries, object)
        # A MultiPoint or a collection of one point is that point.
        is_group = shapely.get_type_id(points) >= shapely.GeometryType.MULTIPOINT
        sole = is_group & (shapely.get_num_geometries(points) == 1)
        points[sole] = shapely.get_geometry(points[sole], 0)
        points[shapely.is_empty(points)] = None
        return reprojected(
            crs, target, shapely.get_x(points), shapely.get_y(points), shapely.get_z(points)
        )


def places_of_wkb(stored: Any, crs: Any, target: str | None) -> list[Column]:
    """As `places_of`, for an Arrow column of WKB."""
    import shapely

    cells = np.fromiter(stored.to_pylist(), object, len(stored))
    with np.errstate(all="ignore"):
        try:
            geometries = shapely.from_wkb(cells, on_invalid="ignore")
        except NotImplementedError:
            # Shapely refuses a whole array for one curve in it.
            geometries = np.fromiter(map(_uncurved, cells), object, len(cells))
    return places_of(geometries, crs, target)


def _uncurved(cell: bytes | None) -> Any:
    import shapely

    try:
        return shapely.from_wkb(cell, on_invalid="ignore")
    except NotImplementedError:
        return None
