"""The mask that `within` gives: the user's polygons, or the land of the atlas."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.atlas import atlas
from dpwidth.geometry.degrees import DEGREES
from dpwidth.geometry.districts import Districts
from dpwidth.geometry.mask import LAND, Mask
from dpwidth.readers.vectors import Wanted, features_of, naming
from dpwidth.terms.bounds import Domain

#: The atlas's coast is often 1 or 2 km from the true one, which is a hundredth of a map this long.
LEAST_LAND_METRES = 200_000


def mask_from(value: Any, domain: Domain) -> Mask:
    """From "land", a path, GeoPandas data, a Shapely polygon or several, or a `Mask`."""
    with naming("within"):
        ground.check_planar(domain, "a mask")
        if isinstance(value, Mask):
            if value.domain is not None and replace(value.domain, columns=domain.columns) != domain:
                raise ValueError("this mask was made for other bounds: give its polygons again")
            return value
        if isinstance(value, str) and value == LAND:
            return Mask(_land(domain), LAND, domain)
        given = value if isinstance(value, Districts) else features_of(value, Wanted(fields=()))
        areas = Districts(given.shapes, given.crs, noun="polygon").on_plane(domain)
        return Mask(ground.joined(shapely.union_all(areas)), None, domain)


def _land(domain: Domain) -> Any:
    if not domain.on_earth:
        raise ValueError('"land" needs a place on Earth: give lonlat or crs, or your own polygons')
    metres = np.ptp(domain.box, axis=1).max() * (domain.system.metres if domain.system else 1)
    if metres < LEAST_LAND_METRES:
        raise ValueError(
            f"the atlas's coast may be 2 km off, which is too coarse for bounds of "
            f"{metres / 1000:,.0f} km: give your own polygons, or bounds of at least "
            f"{LEAST_LAND_METRES // 1000} km"
        )
    parts = Districts(atlas().land, DEGREES).on_plane(domain, rough=True, may_miss=True)
    if (land := ground.joined(parts)).is_empty:
        raise ValueError("the atlas has no land within the bounds: check them")
    return land
