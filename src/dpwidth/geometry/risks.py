"""A heat map's relative risks, in zones that are large enough to tell them from noise."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.sketch import RING, Sketch
from dpwidth.geometry.tiling import Tiling, span
from dpwidth.terms.arrays import Floats, Ints

# A zone is quartered if an average quarter's risk would have a standard deviation under this.
_CLEAR = 0.35
# But not if it has less than this share of the population, so that zones are a few hundred at most.
_LEAST_SHARE = 1 / 100
# Standard deviations in an interval of 95%.
_Z = 1.96


class Risks(NamedTuple):
    """Arrays over zones. The last three are NaN where nobody lives.

    `low` and `high` are a score interval of about 95% for each zone by itself. It allows for the
    privacy noise and for Poisson chance, so it holds 1 where those explain the zone's count. About
    one zone in twenty is outside by luck: `hotspots` allows for the search.
    """

    #: Valid MultiPolygons on the plane, within the bounds and the mask.
    areas: Any
    people: Floats
    population: Floats
    relative_risk: Floats
    low: Floats
    high: Floats


def risks_of(sketch: Sketch, noisy: Floats, population: Floats) -> Risks:
    """The zones go by the population and the scales of the noise, and not by the last counts."""
    expected = population * (sketch.people.sum() / population.sum())
    variance = 2 * sketch.noise**2
    zones = Tiling(_zones(sketch.tiling, expected, variance))
    firsts = sketch.tiling.starts.searchsorted(zones.starts)
    people, population, expected, noisy, variance = (
        np.add.reduceat(each, firsts)
        for each in (sketch.people, population, expected, noisy, variance)
    )
    middle, reach = noisy + _Z**2 / 2, _Z * np.sqrt(variance + np.maximum(noisy + _Z**2 / 4, 0))
    low, high = np.maximum(middle - reach, 0), np.maximum(middle + reach, 0)
    expected = np.where(expected > 0, expected, np.nan)
    areas = _areas(sketch, zones)
    found = (
        areas,
        people,
        population,
        people.clip(low, high) / expected,
        low / expected,
        high / expected,
    )
    return Risks(*(each[~shapely.is_empty(areas)] for each in found))


def _zones(tiling: Tiling, expected: Floats, variance: Floats) -> Ints:
    sums = np.pad(np.cumsum([expected, variance], axis=1), ((0, 0), (1, 0)))
    zones = Tiling.whole(int(tiling.edges[-1] // span(0)))
    while True:
        ends = tiling.edges.searchsorted(zones.edges)
        mean, noise = np.diff(sums[:, ends]) / 4
        cut = (np.diff(ends) > 1) & (mean + noise < (_CLEAR * mean) ** 2)
        cut &= 4 * mean > _LEAST_SHARE * sums[0, -1]
        if not cut.any():
            return zones.depths
        zones, _ = zones.cut(cut.astype(np.int64))


def _areas(sketch: Sketch, zones: Tiling) -> Any:
    areas = np.empty(len(zones), object)
    [allowed] = ground.whole(sketch.domain) if sketch.land is None else [sketch.land.area]
    for square, window in reversed(list(enumerate(sketch.windows))):
        own, frame = zones.squares == square, window.within(sketch.box)
        corners = frame.outward(zones.lows[own, None] + zones.sides[own, None, None] * RING)
        areas[own] = shapely.intersection(shapely.polygons(corners), allowed)
        if square:
            allowed -= shapely.Polygon(frame.outward(RING))
    return ground.mended(areas)
