"""The user's own public boundaries, to draw under a release."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dpwidth.geometry.degrees import cut_at_antimeridian
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

if TYPE_CHECKING:
    from dpwidth.terms.globe.system import ReferenceSystem

# In each layer of a file.
_MOST_FEATURES = 10**7
_ELSEWHERE = "none of the basemap lies within the bounds: check its place and its coordinate system"
_UNPLACED = "; it is reprojected only for a release that is made with --lonlat or --crs"
_FORMS = "a file of boundaries, a GeoPandas frame or series, Shapely geometries, or False for none"


def boundaries(basemap: Any, domain: Domain) -> NDArray[np.object_] | None:
    """The basemap's lines and polygons in the coordinates of the bounds; None for the default.

    On the globe they are WGS 84 degrees, from -180 to 180. The result is a basemap itself.
    """
    if basemap is None or basemap is True:
        return None
    if basemap is False or (isinstance(basemap, np.ndarray) and not basemap.size):
        return np.empty(0, object)
    if domain.dimension != 2:
        raise ValueError(f"a basemap needs a release of two columns, not {domain.dimension}")
    layers = _read(Path(basemap)) if isinstance(basemap, str | os.PathLike) else [_given(basemap)]
    found = np.concatenate([_placed(*layer, domain) for layer in layers])
    if not len(found):
        # Points are never drawn, so rows that are given by mistake cannot be published.
        raise ValueError("the basemap has no lines or polygons: give public boundaries")
    if domain.plane is None:
        (left, right), (bottom, top) = domain.bounds
        areas = [shapely.box(left, bottom, right, top)]
    else:
        from dpwidth.present.draping import windows

        areas = windows(domain.plane)
    if not any(shapely.intersects(shapely.envelope(found), area).any() for area in areas):
        raise ValueError(_ELSEWHERE if domain.on_earth else f"{_ELSEWHERE}{_UNPLACED}")
    return found


def _read(path: Path) -> list[tuple[Any, Any]]:
    """The geometries and the CRS of every layer in a file on this machine."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    from dpwidth.readers.vectors import layers_of, naming

    with naming("basemap"):
        layers = layers_of(path, _MOST_FEATURES)
        try:
            return [(np.array(own, object), crs and CRS(crs)) for own, crs, *_ in layers]
        except CRSError:
            raise ValueError(f"{path} names an unknown CRS: give it its true one") from None


def _given(basemap: Any) -> tuple[Any, Any]:
    given = getattr(basemap, "geometry", basemap)
    geometries = np.array(list(given) if np.iterable(given) else [given], object).ravel()
    if not shapely.is_valid_input(geometries).all():
        raise TypeError(f"basemap must be {_FORMS}, not {type(basemap).__name__}")
    return geometries, getattr(basemap, "crs", None)


def _placed(geometries: Any, crs: Any, domain: Domain) -> Any:
    parts = _drawable(geometries)
    if not domain.on_earth or not len(parts):
        return parts
    if domain.system is not None:
        return parts if crs is None else _projected(parts, crs, domain.system)
    return _in_degrees(parts, crs)


def _projected(parts: Any, crs: Any, system: "ReferenceSystem") -> Any:
    """Boundaries in another system, in that of the eastings and northings."""
    from dpwidth.present.surroundings import around

    if crs.equals(system.definition, ignore_axis_order=True):
        return parts
    # Far from home a projection tears or folds, so only what is near the bounds is moved.
    low, high = np.transpose(system.bounds)
    room = (high - low).max() / 2
    near = around(_in_degrees(parts, crs), system, np.array([low - room, high + room]))
    moved = shapely.transform(_drawable(near), partial(system.from_crs, None))
    places, owners = shapely.get_coordinates(moved, return_index=True)
    kept = np.delete(moved, owners[~np.isfinite(places).all(axis=1)])
    if not len(kept):
        raise ValueError(_ELSEWHERE)
    return kept


def _in_degrees(parts: Any, crs: Any) -> Any:
    if crs is not None:
        from dpwidth.terms.globe.system import reprojected

        parts = shapely.transform(parts, lambda xy: np.column_stack(reprojected(crs, None, *xy.T)))
    if not (abs(shapely.get_coordinates(parts) - [90, 0]) <= [270.001, 90.001]).all():
        raise ValueError(
            "the basemap's coordinates are not longitude and latitude: give it its true CRS"
        )
    if crs is not None and crs.is_projected:
        # What is one piece on a plane jumps by a turn where it crosses the antimeridian.
        parts = np.array([shapely.transform(part, _unwrapped) for part in parts])
    else:
        areas = shapely.get_dimensions(parts) == 2
        parts[areas] = cut_at_antimeridian(parts[areas])
    parts = shapely.make_valid(parts)
    beyond = abs(shapely.bounds(parts)[:, ::2]).max(axis=1) > 180
    turned = [shapely.transform(parts[beyond], partial(np.add, [lon, 0])) for lon in (-360, 0, 360)]
    cut = shapely.intersection(np.concatenate(turned), shapely.box(-180, -91, 180, 91))
    return _drawable(np.concatenate([parts[~beyond], cut]))


def _drawable(geometries: Any) -> Any:
    parts = shapely.get_parts(shapely.get_parts(geometries))
    return parts[(shapely.get_dimensions(parts) > 0) & ~shapely.is_empty(parts)]


def _unwrapped(places: Floats) -> Floats:
    """A line or a ring without jumps in longitude, unless it circles a pole."""
    turns = np.round((np.unwrap(places[:, 0], period=360) - places[:, 0]) / 360)
    lon = places[:, 0] + 360 * turns
    return places if np.ptp(lon) > 300 else np.column_stack([lon, places[:, 1]])
