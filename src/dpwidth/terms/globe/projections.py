"""All use of PROJ. It never reaches the network, whatever PROJ_NETWORK says."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from pyproj import CRS, Geod, Transformer, network
from pyproj.exceptions import ProjError

from dpwidth.terms.arrays import Column, Floats

EARTH = Geod(ellps="WGS84")

_SWITCH = threading.RLock()


class Projection:
    """WGS 84 degrees to metres and back, by a CRS's formula alone. NaN marks what has no image.

    There is no datum shift: it would barely change a length, and would make the plane depend on
    which grid files a machine has.
    """

    # It is applied to the rows, so none of its methods can be replaced by assignment.
    __slots__ = ("_degrees", "_meridian", "_metres", "_transformer")

    def __init__(self, crs: Any) -> None:
        base = crs.geodetic_crs
        meridian = base.prime_meridian
        self._meridian = math.degrees(meridian.longitude * meridian.unit_conversion_factor)
        self._degrees = round(math.degrees(base.axis_info[0].unit_conversion_factor), 12)
        self._metres = crs.axis_info[0].unit_conversion_factor
        self._transformer = Transformer.from_crs(base, crs, always_xy=True)

    def forward(self, lon: Column, lat: Column) -> tuple[Column, Column]:
        x, y = _apply(
            self._transformer, (lon - self._meridian) / self._degrees, lat / self._degrees
        )
        return x * self._metres, y * self._metres

    def inverse(self, x: Column, y: Column) -> tuple[Column, Column]:
        lon, lat = _apply(self._transformer, x / self._metres, y / self._metres, "INVERSE")
        lon, lat = lon * self._degrees + self._meridian, lat * self._degrees
        if (lost := np.isnan(lat)).any():
            # Rounding can make PROJ take the arcsine of more than 1 within a metre of a pole.
            for pole in (-90.0, 90.0):
                pole_x, pole_y = self.forward(np.zeros(1), np.array([pole]))
                near = lost & (abs(x - pole_x) < 1) & (abs(y - pole_y) < 1)
                lon[near], lat[near] = 0, pole
        return lon, lat


@lru_cache(maxsize=32)
def projection(name: str) -> Projection:
    """The projection that an EPSG code, a PROJ string or WKT names."""
    remedy = "name a map projection, such as EPSG:3035"
    try:
        with _offline():
            crs: Any = CRS.from_user_input(name)
            while inner := crs.sub_crs_list or ([crs.source_crs] if crs.is_bound else []):
                crs = inner[0]
            if not crs.is_projected:
                raise ValueError(f"crs {name[:60]!r} is not a plane to measure on: {remedy}")
            return Projection(crs)
    except ProjError:
        raise ValueError(f"crs {name[:60]!r} is not one that PROJ can use: {remedy}") from None


def metres_between(lon: Column, lat: Column, other_lon: Column, other_lat: Column) -> Column:
    """The length of the shortest way between each two places."""
    return np.asarray(EARTH.inv(*_spared(lon, lat, other_lon, other_lat))[2][:-2])


def moves_between(lon: Column, lat: Column, other_lon: Column, other_lat: Column) -> Floats:
    """The shortest way between each two places, as a row of metres east and north at its start."""
    azimuth, _, metres = EARTH.inv(*_spared(lon, lat, other_lon, other_lat))
    turn = np.radians(azimuth)
    return np.column_stack([metres * np.sin(turn), metres * np.cos(turn)])[:-2]


def _spared(*columns: Column) -> Any:
    """Copies with two rows to spare: pyproj takes one row for a scalar, and NumPy then warns."""
    return [np.append(column, [0.0, 0.0]) for column in columns]


def _apply(
    transformer: Transformer,
    first: Column,
    second: Column,
    direction: str = "FORWARD",
    third: Column | None = None,
) -> tuple[Column, Column]:
    x, y = _spared(first, second)
    z = None if third is None else _spared(third)[0]
    x, y, *_ = transformer.transform(x, y, zz=z, direction=direction, inplace=True)
    shown = np.isfinite(x) & np.isfinite(y)
    return np.where(shown, x, np.nan)[:-2], np.where(shown, y, np.nan)[:-2]


@contextmanager
def _offline() -> Iterator[None]:
    switch: Any = network
    with _SWITCH:
        was_on = switch.is_network_enabled()
        switch.set_network_enabled(False)
        try:
            yield
        finally:
            switch.set_network_enabled(was_on)
