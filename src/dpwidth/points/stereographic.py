"""Rows onto the default plane, several times as fast as PROJ puts them there.

The formulas are those of the oblique stereographic projection of an ellipsoid, by way of the
conformal latitude. They use only sums, products and quotients, which every machine rounds alike.
"""

import math

import numpy as np

from dpwidth.native import kernel
from dpwidth.terms.arrays import Column
from dpwidth.terms.globe.plane import Plane

# WGS 84: the equator's radius, the flattening, and the square of the eccentricity.
_RADIUS, _FLATTENING = 6_378_137.0, 1 / 298.257223563
_SQUARE = _FLATTENING * (2 - _FLATTENING)
# Power series in x², highest term first, each to the last bit within its range: sin(x)/x and cos(x)
# up to π/2, and atanh(x)/x up to the eccentricity.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(11)))
_ATANH = tuple(1 / (2 * k + 1) for k in reversed(range(7)))
_RADIANS = math.pi / 180
# A release places points by PROJ, which differs by nanometres. From this side up, in metres, that
# is a thousandth of a step of the grid.
_LEAST_SIDE = 1000


def serves(plane: Plane) -> bool:
    """Whether `admitted` can stand for `plane.admitted`."""
    return plane.stereographic is not None and np.ptp(plane.box, axis=1).max() >= _LEAST_SIDE


def admitted(plane: Plane, lon: Column, lat: Column) -> list[Column]:
    """Rows on the plane. A value that is missing or out of bounds stays so, in its column."""
    assert plane.stereographic is not None
    x, y = np.array(lon), np.array(lat)
    bounds = float(plane.west), float(plane.east), float(plane.south), float(plane.north)
    _project(x, y, bounds, plane.box, *plane.stereographic)
    return [x, y]


@kernel
def _project(
    x: Column,
    y: Column,
    bounds: tuple[float, float, float, float],
    box: tuple[tuple[float, float], ...],
    parallel: float,
    meridian: float,
    scale: float,
) -> None:
    """Turn degrees into metres in place. The loop compiles to vector instructions."""
    west, east, south, north = bounds
    sine, cosine, unit = _conformal(parallel)
    size = 2 * scale * _RADIUS * unit / math.sqrt(1 - _SQUARE * _sine_cosine(parallel)[0] ** 2)
    middle_sine, middle_cosine = sine / unit, cosine / unit
    meridian += 360 * round(((west + east) / 2 - meridian) / 360)
    for row in range(len(x)):
        lon, lat = x[row], y[row]
        turned = lon + (360 if lon < west else -360 if lon > east else 0)
        has_lon = (lon >= -180) & (lon <= 360) & (west <= turned) & (turned <= east)
        has_lat = (south <= lat) & (lat <= north)
        half_sine, half_cosine = _sine_cosine(((turned if has_lon else west) - meridian) / 2)
        sine, cosine, unit = _conformal(lat if has_lat else south)
        toward = cosine * (1 - 2 * half_sine * half_sine)
        factor = size / (unit + middle_sine * sine + middle_cosine * toward)
        x[row] = _kept(factor * cosine * 2 * half_sine * half_cosine, box[0], has_lon, lon)
        y[row] = _kept(factor * (middle_cosine * sine - middle_sine * toward), box[1], has_lat, lat)


@kernel
def _kept(place: float, ends: tuple[float, float], is_within: bool, read: float) -> float:
    low, high = ends
    dropped = 2 * high - low if abs(read) < math.inf else math.nan
    return min(max(place, low), high) if is_within else dropped


@kernel
def _conformal(lat: float) -> tuple[float, float, float]:
    """(s, c, r), where s/r and c/r are the sine and cosine of the conformal latitude."""
    sine, cosine = _sine_cosine(lat)
    shift = _SQUARE * sine * _series(_ATANH, _SQUARE * sine * sine)
    square = shift * shift
    sinh = shift * (1 + square * (1 / 6 + square * (1 / 120)))
    cosh = 1 + square * (1 / 2 + square * (1 / 24 + square * (1 / 720)))
    return sine * cosh - sinh, cosine, cosh - sine * sinh


@kernel
def _sine_cosine(degrees: float) -> tuple[float, float]:
    angle = degrees * _RADIANS
    return angle * _series(_SINE, angle * angle), _series(_COSINE, angle * angle)


@kernel
def _series(terms: tuple[float, ...], value: float) -> float:
    total = 0.0
    for term in terms:
        total = total * value + term
    return total
