"""Longitude and latitude, and the public plane on which their lengths are measured in metres.

The plane depends on the bounds and on `crs` alone, and a row's place on it on that row alone.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from dpwidth.terms.arrays import Column
from dpwidth.terms.globe.ground import Ground
from dpwidth.terms.globe.projections import EARTH, Projection, metres_between, projection

Pair = tuple[float, float]

#: How far the bounds may reach from their centre, in metres. The distortion there is 5%.
FARTHEST = 4_000_000
#: The least size of the bounds, in degrees: about a metre.
SMALLEST = 1e-5

_MEAN_RADIUS = 6_371_000
# Lines of longitude and of latitude on which the plane is surveyed.
_LINES = 65
# Between those lines an edge of the bounds bulges by less than a fifth of this share of the box.
_PADDING = 0.01
# Enough to shrink a step of the probes to under a metre, even where the scale is 10,000.
_HALVINGS = 34


@dataclass(frozen=True)
class Plane:
    """A map of the bounds in metres. `west` is in [-180, 180), and `east` may pass 180."""

    west: float
    east: float
    south: float
    north: float
    crs: str

    @classmethod
    def checked(cls, longitudes: Pair, latitudes: Pair, crs: Any = None) -> Self:
        """The plane that `crs` names, or else the stereographic one that suits the bounds best."""
        area = _checked_area(longitudes, latitudes)
        if crs is None:
            return cls(*area, _stereographic(*area, longitudes))
        if hasattr(crs, "to_wkt"):
            crs = crs.srs if hasattr(crs, "srs") else crs.to_wkt()
        elif isinstance(crs, int | np.integer) and not isinstance(crs, bool):
            crs = f"EPSG:{crs}"
        elif not isinstance(crs, str):
            raise TypeError(f"crs must be text such as 'EPSG:3035', not {type(crs).__name__}")
        plane = cls(*area, crs)
        if not plane._is_whole():
            raise ValueError(
                f"crs {crs[:60]!r} cannot map all of the bounds in one piece: narrow the bounds, "
                "or name a projection made for that part of the globe"
            )
        return plane

    @property
    def projection(self) -> Projection:
        return projection(self.crs)

    @cached_property
    def stereographic(self) -> tuple[float, float, float] | None:
        """The latitude, longitude and scale of the centre, if this is the bounds' default plane."""
        area = self.west, self.east, self.south, self.north
        try:
            if self.crs != _stereographic(*area, area[:2]):
                return None
        except ValueError:
            return None
        parallel, meridian, scale = (float(term.split("=")[1]) for term in self.crs.split()[1:4])
        return parallel, meridian, scale

    @cached_property
    def ground(self) -> Ground:
        """What shapes on the plane measure on the ground."""
        return Ground(self)

    @cached_property
    def box(self) -> tuple[Pair, ...]:
        """A box on the plane that holds the bounds."""
        x, y = self.projection.forward(*self._survey())
        pad = _PADDING * max(np.ptp(x), np.ptp(y))
        return tuple((float(axis.min() - pad), float(axis.max() + pad)) for axis in (x, y))

    @cached_property
    def distortion(self) -> float:
        """The most that a length on the plane is off, as a share of the length on the ground."""
        lon, lat = self._survey()
        # Central differences over about ten metres, kept inside the bounds and off the poles.
        up = min(1e-4, (self.north - self.south) / 4)
        lat = lat.clip(self.south + 2 * up, self.north - 2 * up)
        across = np.minimum(1e-4 / np.cos(np.radians(lat)), min(10, (self.east - self.west) / 4))
        lon = lon.clip(self.west + 2 * across, self.east - 2 * across)
        rates = [
            self._stretch((lon - across, lat), (lon + across, lat)),
            self._stretch((lon, lat - up), (lon, lat + up)),
        ]
        scales = np.linalg.svd(np.stack(rates, axis=-1), compute_uv=False)
        # The extra hundredth covers what lies between the probes' lines.
        worst = 1.01 * float(abs(scales - 1).max()) + 1e-7
        digits = 1 - math.floor(math.log10(worst))
        return round(math.ceil(worst * 10.0**digits) / 10.0**digits, digits)

    def admitted(self, lon: Column, lat: Column) -> list[Column]:
        """Rows on the plane. A value that is missing or out of bounds stays so, in its column."""
        lon = self._unwrapped(lon)
        within = [
            (self.west <= lon) & (lon <= self.east),
            (self.south <= lat) & (lat <= self.north),
        ]
        mapped = self.projection.forward(
            np.where(within[0], lon, self.west), np.where(within[1], lat, self.south)
        )
        return [
            np.where(
                kept, axis.clip(low, high), np.where(np.isfinite(read), 2 * high - low, np.nan)
            )
            for axis, read, kept, (low, high) in zip(
                mapped, (lon, lat), within, self.box, strict=True
            )
        ]

    def forward(self, lon: Column, lat: Column) -> list[Column]:
        """Any places on the plane, within the bounds or not. NaN for one that it does not show."""
        real = (lon >= -180) & (lon <= 360) & (abs(lat) <= 90)
        lon, lat = np.where(real, self._unwrapped(lon), np.nan), np.where(real, lat, np.nan)
        x, y = self.projection.forward(lon, lat)
        # Far from home, some projections fold the globe back over the bounds.
        away = (lon < self.west) | (lon > self.east) | (lat < self.south) | (lat > self.north)
        real[away] = self._maps_back(lon[away], lat[away])
        return [np.where(real, x, np.nan), np.where(real, y, np.nan)]

    def bearing(self, at: Any, along: Any) -> float | None:
        """The compass bearing, from 0 to 180, of the plane's unit vector `along` at the point `at`.

        It is None if that point is off the map.
        """
        lon, lat = self.projection.inverse(*np.array([at, np.add(at, along)], np.float64).T)
        azimuth = float(EARTH.inv(lon[0], lat[0], lon[1], lat[1])[0])
        return round(azimuth, 4) % 180 if math.isfinite(azimuth) else None

    def _unwrapped(self, lon: Column) -> Column:
        """Longitudes from -180 to 360, turned to lie between `west` and `east` where they can."""
        real = (lon >= -180) & (lon <= 360)
        turns = np.where(lon < self.west, 360, np.where(lon > self.east, -360, 0))
        return np.where(real | ~np.isfinite(lon), lon + turns, 1000.0)

    def _survey(self, lines: int = _LINES) -> tuple[Column, Column]:
        lon, lat = np.meshgrid(
            np.linspace(self.west, self.east, lines), np.linspace(self.south, self.north, lines)
        )
        return lon.ravel(), lat.ravel()

    def _stretch(self, start: tuple[Column, Column], end: tuple[Column, Column]) -> Column:
        """The move on the plane for each metre on the ground from `start` to `end`, one a row."""
        move = np.subtract(self.projection.forward(*end), self.projection.forward(*start))
        return np.asarray(move / metres_between(*start, *end)).T

    def _maps_back(self, lon: Column, lat: Column) -> Any:
        """Which places come back from the plane to within a metre."""
        back = self.projection.inverse(*self.projection.forward(lon, lat))
        return metres_between(lon, lat, *back) < 1

    def _is_whole(self) -> bool:
        """Whether the plane shows all of the bounds, with no tear and inside `box`."""
        if not self._maps_back(*self._survey()).all():
            return False
        # The probes can step over a place where the plane runs off toward infinity.
        finer = self.projection.forward(*self._survey(4 * _LINES - 3))
        if not all(
            low <= x.min() and x.max() <= high
            for x, (low, high) in zip(finer, self.box, strict=True)
        ):
            return False
        places = np.reshape(self._survey(), (2, _LINES, _LINES))
        lines = np.concatenate([places, places.swapaxes(1, 2)], axis=1)
        return not self._is_torn(lines[..., :-1].reshape(2, -1), lines[..., 1:].reshape(2, -1))

    def _is_torn(self, start: Any, end: Any) -> bool:
        """Halve each step again and again, keeping the half that is longer on the plane.

        A step across a tear stays long.
        """
        ends = np.array([[*places, *self.projection.forward(*places)] for places in (start, end)])
        for _ in range(_HALVINGS):
            places = ends[:, :2].mean(axis=0)
            middle = np.array([*places, *self.projection.forward(*places)])
            first, second = (np.hypot(*(side - middle)[2:]) for side in ends)
            ends = np.where(first > second, [ends[0], middle], [middle, ends[1]])
        return not (np.hypot(*(ends[0] - ends[1])[2:]) < 1).all()


def _checked_area(longitudes: Pair, latitudes: Pair) -> tuple[float, float, float, float]:
    (west, east), (south, north) = longitudes, latitudes
    if south < -90 or north > 90:
        swapped = max(abs(west), abs(east)) <= 90 and south >= -180 and north <= 360
        raise ValueError(
            f"bounds for latitude are {south:g} to {north:g}, but latitude runs from -90 to 90: "
            + (
                "longitude and latitude look the wrong way round; give longitude first"
                if swapped
                else "give degrees, longitude first"
            )
        )
    if min(west, east) < -180 or max(west, east) > 360 or abs(east - west) > 360:
        raise ValueError(
            f"bounds for longitude are {west:g} to {east:g}: give degrees from -180 to 180, or "
            "from 0 to 360, with the west end first"
        )
    if west >= 180:
        west, east = west - 360, east - 360 if east >= west else east
    elif east < west:
        east += 360
    if min(east - west, north - south) < SMALLEST:
        raise ValueError(f"bounds must span at least {SMALLEST:.5f} degrees each way: widen them")
    return west, east, south, north


def _stereographic(west: float, east: float, south: float, north: float, typed: Pair) -> str:
    """The plane whose centre is nearest to the farthest corner, scaled to halve the worst error."""
    stretches = [(south, north), (north, 90), (-90, south)]
    centres = np.concatenate([np.linspace(*ends, 201) for ends in stretches]).round(6)
    centre, edge = np.radians(centres)[:, None], np.radians(np.linspace(south, north, _LINES))
    half = math.sin(math.radians(east - west) / 4) ** 2
    haversines = (np.sin((edge - centre) / 2) ** 2 + np.cos(centre) * np.cos(edge) * half).max(
        axis=1
    )
    best = int(haversines.argmin())
    haversine = min(1.0, float(haversines[best]))
    reach = 2 * math.asin(math.sqrt(haversine)) * _MEAN_RADIUS
    if reach > FARTHEST:
        crossing = f" (longitude {typed[0]:g} to {typed[1]:g} runs east across the antimeridian)"
        raise ValueError(
            f"bounds reach {reach / 1000:,.0f} km from their centre"
            f"{crossing if typed[0] > typed[1] else ''}, and one plane serves {FARTHEST // 1000:,} "
            "km: narrow them, or name a projection with --crs (crs= in Python)"
        )
    # The scale at the farthest corner is 1 / (1 - haversine) times that at the centre.
    scale = 2 * (1 - haversine) / (2 - haversine)
    meridian = math.remainder((west + east) / 2, 360)
    return (
        f"+proj=stere +lat_0={centres[best]:.9g} +lon_0={meridian:.9g} +k_0={scale:.7f} "
        "+datum=WGS84 +units=m"
    )
