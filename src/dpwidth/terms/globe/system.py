"""The projected coordinate system of columns that are easting and northing already.

Rows and lengths stay in its own units. It serves only to line other data up with them.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from dpwidth.terms.arrays import Column, Floats, Ranges
from dpwidth.terms.globe.projections import Projection, _apply, _offline, moves_between, projection

DEGREES = "OGC:CRS84"

# Whole countries are mapped in one UTM zone, so a system serves this far beyond its stated area.
_SPARE_DEGREES = 10
# Lines each way on which the bounds are surveyed.
_LINES = 17
_SYMBOLS = {"metre": "m", "kilometre": "km", "foot": "ft", "US survey foot": "US ft"}
_IN_DEGREES = (
    "if the columns are longitude and latitude, give --lonlat (lonlat=True in Python) and no crs"
)


@dataclass(frozen=True)
class ReferenceSystem:
    """A projected CRS, and public bounds in it, easting first whatever order it declares."""

    crs: str
    bounds: Ranges

    @classmethod
    def checked(cls, crs: Any, bounds: Ranges) -> Self:
        """The system that `crs` names, or an error if these cannot be bounds in it."""
        self = cls(as_text(crs), bounds)
        named = f"crs {self.crs[:60]!r}"
        if self.definition.is_geographic:
            raise ValueError(f"{named} is in degrees, not eastings and northings: {_IN_DEGREES}")
        projection(self.crs)
        # A system of the user's own may well have its origin among the rows.
        if self.definition.area_of_use and (np.abs(bounds).max(axis=1) <= (360, 90)).all():
            raise ValueError(
                f"the bounds look like degrees, but {named} is in {self.units}: {_IN_DEGREES}"
            )
        if fault := self._fault():
            swapped = not cls(self.crs, bounds[::-1])._fault()
            remedy = f"check the system, which is in {self.units}"
            raise ValueError(
                f"in {named} {fault}: "
                + (f"give easting first, then northing; or {remedy}" if swapped else remedy)
            )
        return self

    @cached_property
    def definition(self) -> Any:
        """The horizontal part, as a `pyproj.CRS`."""
        crs = _parsed(self.crs)
        return crs.sub_crs_list[0] if crs.is_compound else crs

    @property
    def name(self) -> str:
        """What to call it in a sentence, such as "OSGB36 / British National Grid"."""
        name = str(self.definition.name)
        return "the given projection" if name in ("unknown", "unnamed") else name

    @property
    def metres(self) -> float:
        """The length of its unit."""
        return float(self.definition.axis_info[0].unit_conversion_factor)

    @property
    def unit_name(self) -> str:
        """Such as "metre" or "US survey foot"."""
        return "metre" if self.metres == 1 else str(self.definition.axis_info[0].unit_name)

    @property
    def units(self) -> str:
        """Such as "metres" or "US survey feet"."""
        name = self.unit_name
        return name.replace("foot", "feet") if "foot" in name else f"{name}s"

    @property
    def unit(self) -> str:
        """What follows a length, such as "m" or "US ft"."""
        return _SYMBOLS.get(self.unit_name, self.unit_name)

    @cached_property
    def scale_range(self) -> tuple[float, float]:
        """The least and the most that a length within the bounds is, over that on the ground."""
        x, y = self._survey()
        # About ten metres, toward the middle so as to stay within the bounds.
        step = min(10 / self.metres, np.ptp(self.bounds, axis=1).min() / 2)
        dx, dy = (np.where(axis > axis.mean(), -step, step) for axis in (x, y))
        start = self._unprojected(x, y)
        moves = [
            moves_between(*start, *self._unprojected(*to)) for to in ((x + dx, y), (x, y + dy))
        ]
        ground = np.linalg.svd(np.nan_to_num(np.stack(moves, axis=-1)), compute_uv=False)
        scales = step * self.metres / ground[ground > 0]
        return float(scales.min()), float(scales.max())

    @property
    def distortion(self) -> float:
        """The most that a length is off, as a share of that on the ground, rounded up."""
        # The extra hundredth covers what lies between the survey's lines.
        worst = 1.01 * max(abs(scale - 1) for scale in self.scale_range) + 1e-7
        digits = 1 - math.floor(math.log10(worst))
        return round(math.ceil(worst * 10.0**digits) / 10.0**digits, digits)

    @property
    def projection(self) -> Projection:
        """Its formula alone, between metres and the degrees of its own datum."""
        return projection(self.crs)

    def to_degrees(self, places: Floats) -> Floats:
        """An (n, 2) array as WGS 84 longitude and latitude. NaN marks what has no image."""
        return np.column_stack(reprojected(self.crs, DEGREES, *places.T))

    def from_crs(self, crs: Any, places: Floats) -> Floats:
        """An (n, 2) array in another system or else in WGS 84 degrees, in this one, or NaN."""
        return np.column_stack(reprojected(crs or DEGREES, self.crs, *places.T))

    def _survey(self) -> list[Column]:
        lines = (np.linspace(*ends, _LINES) for ends in self.bounds)
        return [axis.ravel() for axis in np.meshgrid(*lines)]

    def _unprojected(self, x: Column, y: Column) -> tuple[Column, Column]:
        return self.projection.inverse(x * self.metres, y * self.metres)

    def _fault(self) -> str | None:
        places = self._survey()
        lon, lat = self._unprojected(*places)
        back = np.divide(self.projection.forward(lon, lat), self.metres)
        # The two sides of a world map are one meridian, so either may come back as the other.
        kept = (abs(back - places) * self.metres < 10).all(axis=0) | (abs(abs(lon) - 180) < 1e-6)
        if not kept.all():
            return "the bounds reach off the globe"
        if (area := self.definition.area_of_use) is None:
            return None
        span = area.east - area.west + 360 * (area.east < area.west) + 2 * _SPARE_DEGREES
        near = (area.south - _SPARE_DEGREES <= lat) & (lat <= area.north + _SPARE_DEGREES)
        if (near & ((lon - area.west + _SPARE_DEGREES) % 360 <= span)).any():
            return None
        middle = len(lon) // 2
        return (
            f"the bounds lie around longitude {lon[middle]:.0f}, latitude {lat[middle]:.0f}, far "
            f"from the area of {self.name}"
        )


def as_text(crs: Any) -> str:
    """A CRS that is given as text, as an EPSG number or as an object of pyproj."""
    if hasattr(crs, "to_wkt"):
        return str(crs.srs if hasattr(crs, "srs") else crs.to_wkt())
    if isinstance(crs, int | np.integer) and not isinstance(crs, bool):
        return f"EPSG:{crs}"
    if not isinstance(crs, str):
        raise TypeError(f"crs must be text such as 'EPSG:3035', not {type(crs).__name__}")
    return str(crs)


def reprojected(
    source: Any, target: str | None, x: Column, y: Column, z: Any = None
) -> list[Column]:
    """Coordinates in `target` or else in WGS 84 degrees, with the datum grids that are installed.

    Each row is moved on its own, and NaN marks what has no image. Only a geocentric source uses
    `z`, and there a point without one has no place.
    """
    target = target or DEGREES
    try:
        with _offline():
            crs = CRS.from_user_input(source)
            if crs.equals(_parsed(target), ignore_axis_order=True):
                return [x, y]
            z = (np.full_like(x, np.nan) if z is None else z) if crs.is_geocentric else None
            return list(_apply(_transformer(crs, target), x, y, third=z))
    except ProjError:
        wanted = "longitude and latitude" if target == DEGREES else repr(target[:60])
        raise ValueError(
            f"the points' coordinate system {str(source)[:60]!r} cannot be turned into {wanted}: "
            "give them their true CRS, such as EPSG:4326"
        ) from None


@lru_cache(maxsize=32)
def _transformer(source: CRS, target: str) -> Transformer:
    return Transformer.from_crs(source, _parsed(target), always_xy=True)


@lru_cache(maxsize=32)
def _parsed(name: str) -> Any:
    try:
        with _offline():
            return CRS.from_user_input(name)
    except ProjError:
        raise ValueError(
            f"crs {name[:60]!r} is not one that PROJ can use: name the system of the eastings and "
            "northings, such as EPSG:27700"
        ) from None
