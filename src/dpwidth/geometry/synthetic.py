"""Synthetic points that follow a heat map."""

from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.ashore import on_land
from dpwidth.geometry.land import Land
from dpwidth.geometry.sketch import PIXEL, PIXELS, Sketch
from dpwidth.terms.arrays import Floats

# Points that fall beyond the bounds are drawn again this often, and after that moved onto them.
_REDRAWS = 20
# Points are placed this many at a time, so that little memory is needed beside the result.
_BATCH = 2**17


def synthetic(sketch: Sketch, n: int, source: "np.random.Generator") -> Floats:
    """`n` points in the coordinates of the bounds.

    The points are dealt out at even steps through the cells, so that each cell gets its share to
    within one point, and are then shuffled. A map with nobody in it gives points all over its
    bounds.
    """
    weights = sketch.pixels.ravel()
    if not weights.any():
        areas = sketch.areas if sketch.land is None else sketch.areas * on_land(sketch)
        weights = np.repeat(areas, len(PIXELS))
    before = np.cumsum(weights)
    # Each pixel, as often as it gets a point.
    dealt = np.diff(np.floor(before / before[-1] * n + source.random()).clip(0, n), prepend=0)
    drawn = np.repeat(np.arange(len(weights), dtype=np.int32), dealt.astype(np.int64))
    source.shuffle(drawn)
    [bounds] = ground.whole(sketch.domain)
    shapely.prepare(bounds)
    on_rim = ~shapely.covers(bounds, shapely.polygons(sketch.corners))
    points = np.empty((n, 2))
    for start in range(0, n, _BATCH):
        pixels = drawn[start : start + _BATCH]
        places = _placed(sketch, pixels, source)
        if sketch.land is not None:
            _bring_ashore(sketch, sketch.land, pixels // len(PIXELS), places, source)
        missing = np.flatnonzero(on_rim[pixels // len(PIXELS)] & (sketch.land is None))
        for _ in range(_REDRAWS):
            if not len(missing := missing[~ground.within_bounds(sketch.domain, places[missing])]):
                break
            again = before[:-1].searchsorted(source.random(len(missing)) * before[-1], "right")
            places[missing] = _placed(sketch, again, source)
        points[start : start + _BATCH] = _in_bounds(sketch, sketch.domain.unprojected(places))
    return points


def _bring_ashore(
    sketch: Sketch, land: Land, cells: Any, places: Floats, source: "np.random.Generator"
) -> None:
    """Draw the places that are off the land again in their cells: at last, evenly on its land."""
    missing = np.arange(len(places))
    for redraws in range(_REDRAWS + 1):
        missing = missing[~ground.covered(land.area, *places[missing].T)]
        if not len(missing):
            return
        if redraws < _REDRAWS:
            before = sketch.pixels[cells[missing]].cumsum(axis=1)
            pixels = (before[:, :-1] < source.random((len(missing), 1)) * before[:, -1:]).sum(
                axis=1
            )
            places[missing] = _placed(sketch, cells[missing] * len(PIXELS) + pixels, source)
    own, chosen = np.unique(cells[missing], return_inverse=True)
    outlines = ground.mended(shapely.polygons(sketch.corners[own]))
    places[missing] = land.scattered(outlines, chosen, source)


def _placed(sketch: Sketch, drawn: Any, source: "np.random.Generator") -> Floats:
    """A random place on the plane in each of these pixels."""
    cells, pixels = np.divmod(drawn, len(PIXELS))
    offsets = PIXELS[pixels] + PIXEL * source.random((len(drawn), 2))
    return sketch.placed(cells, offsets[:, None])[:, 0]


def _in_bounds(sketch: Sketch, points: Floats) -> Floats:
    """Points moved into the bounds, with longitudes written as the bounds write them."""
    if (plane := sketch.domain.plane) is None:
        return np.asarray(points.clip(*np.transpose(sketch.domain.bounds)))
    middle = (plane.west + plane.east) / 2
    points = np.nan_to_num(points, posinf=0, neginf=0)
    points[:, 0] = (points[:, 0] - middle + 180) % 360 - 180 + middle
    points = points.clip([plane.west, plane.south], [plane.east, plane.north])
    west, east = sketch.domain.bounds[0]
    points[:, 0] += west - plane.west
    if west > east:
        points[points[:, 0] > (180 if west <= 180 else 360), 0] -= 360
    return points
