"""How many people a heat map puts in the user's own polygons, and how far off that may be."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.noise import reach
from dpwidth.geometry.sketch import PIXEL, PIXELS, RING, Sketch
from dpwidth.terms.arrays import Floats, Ints

# More than a row moves by rounding, as a share of the box's longest side.
_ROUNDING = 2**-24
# A cell that an edge cuts in half may have this share of its people on the unexpected side, as a
# standard deviation. It covers towns and streets; an even crowd has less.
_CLUMPING = 0.2
# Standard deviations in `error`.
_DEVIATIONS = 2


class Counts(NamedTuple):
    """Numbers of people within the bounds: arrays in the polygons' order, or floats for one.

    `people` is off by more than `error` for about one polygon in twenty. That rests on a model of
    how people lie within a cell, which fails more often if they are on lines or at a few spots.
    `low` and `high` rest on none: for each polygon, the truth is between them with probability at
    least 1 - `beta`. A person is spread over their rows in whole units, so their share of each
    cell is exact only to 2^-16.
    """

    people: Any
    error: Any
    low: Any
    high: Any


def counts_in(sketch: Sketch, noisy: Floats, rounding: float, beta: float, areas: Any) -> Counts:
    """The counts, from cells whose `noisy` numbers were rounded by at most `rounding`."""
    domain, cells = sketch.domain, shapely.STRtree(shapely.polygons(sketch.corners))
    side = np.ptp(domain.box, axis=1).max()
    slack = side * (_ROUNDING if domain.plane is None else ground.STRAY)
    bounds = ground.footprint(domain)
    beyond = ground.rectangle(domain).buffer(9 * side, join_style="mitre") - bounds
    rim = ~_covers(bounds, cells.geometries)

    def limit(chosen: Ints, sign: int) -> float:
        if not len(chosen):
            return 0.0
        margin = reach(sketch.noise[chosen], beta / 2) + rounding * len(chosen)
        return max(0.0, float(noisy[chosen].sum() + sign * margin))

    rows = []
    for area in areas:
        outer = area.buffer(2 * slack, join_style="mitre")
        touched = cells.query(outer, "intersects")
        outlines = cells.geometries[touched]
        whole = _covers((area | beyond).buffer(-slack, join_style="mitre"), outlines)
        # A cell has nobody where it reaches beyond the bounds.
        held = _covers(area, outlines) | (rim[touched] & _covers(outer | beyond, outlines))
        people, variance = _estimate(sketch, area, touched, outlines, ~held)
        low, high = min(limit(touched[whole], -1), people), max(limit(touched, 1), people)
        error = min(_DEVIATIONS * math.sqrt(variance), max(people - low, high - people))
        rows.append((people, error, low, high))
    return Counts(*np.reshape(rows, (-1, 4)).T)


def _covers(area: Any, outlines: Any) -> Any:
    shapely.prepare(area)
    return shapely.covers(area, outlines)


def _estimate(
    sketch: Sketch, area: Any, cells: Ints, outlines: Any, cut: Any
) -> tuple[float, float]:
    """The people that these cells have in the area, and a variance. Its edge is in those `cut`."""
    people, noise = sketch.people[cells], sketch.noise[cells]
    pieces = shapely.intersection(outlines[cut], area)
    shares = np.ones(len(cells))
    shares[cut] = np.minimum(shapely.area(pieces) / sketch.areas[cells[cut]], 1)
    peopled = people[cut] > 0
    shares[cut & (people > 0)] = _shares(sketch, cells[cut][peopled], pieces[peopled])
    doubtful = people + noise
    within = shares * (1 - shares) * (doubtful + (2 * _CLUMPING * doubtful) ** 2)
    return float(shares @ people), float((2 * (shares * noise) ** 2 + within).sum())


def _shares(sketch: Sketch, cells: Ints, pieces: Any) -> Floats:
    """The share of each cell's people that its piece holds."""
    corners = sketch.placed(cells, (PIXELS[:, None] + PIXEL * RING).reshape(-1, 2))
    pixels = shapely.polygons(corners.reshape(-1, len(PIXELS), 4, 2))
    shapely.prepare(pieces)
    parts = shapely.covers(pieces[:, None], pixels).astype(np.float64)
    cut = (parts == 0) & shapely.intersects(pieces[:, None], pixels)
    common = shapely.intersection(pieces[np.nonzero(cut)[0]], pixels[cut])
    parts[cut] = shapely.area(common) / np.maximum(shapely.area(pixels[cut]), 1e-300)
    held: Floats = (parts * sketch.pixels[cells]).sum(axis=1)
    return (held / sketch.people[cells]).clip(0, 1)
