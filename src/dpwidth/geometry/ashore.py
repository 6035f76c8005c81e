"""A heat map under a mask: its people moved onto the land, and counted there.

A cell with some land keeps its people, who lie on that land as its pixels would have them. A cell
with none gives them to the cell that has the nearest.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.district_counts import Counter, Counts
from dpwidth.geometry.land import land_of
from dpwidth.geometry.mask import Mask
from dpwidth.geometry.overlay import overlay
from dpwidth.geometry.sketch import Sketch
from dpwidth.geometry.tiling import Tiling
from dpwidth.geometry.window import WHOLE
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

# A smaller share of a cell than this is the work of rounding.
_SLIVER = 1e-12


def prepare_mask(mask: Mask, domain: Domain) -> None:
    """Before the charge: refuse a mask that is too thin, and load the kernels that it needs."""
    one = np.ones(1)
    on_land(Sketch(domain, [WHOLE], Tiling.whole(1), one, one, None, land_of(mask, domain)))


def on_land(sketch: Sketch) -> Floats:
    """The share of each cell's pixels' people that is on the land, or 0 if none to speak of."""
    assert sketch.land is not None
    shares = np.zeros(len(sketch.tiling) + 1)
    for pieces in overlay(sketch, np.array([sketch.land.area]), 0):
        np.add.at(shares, pieces.firsts, pieces.shares)
        np.subtract.at(shares, pieces.ends, pieces.shares)
    shares = shares.cumsum()[:-1]
    return np.where(shares > _SLIVER, shares, 0)


def moved_ashore(sketch: Sketch) -> Floats:
    """Each cell's people, once those of the cells without land have gone to the nearest."""
    assert sketch.land is not None
    landed = on_land(replace(sketch, people=np.ones(len(sketch.people)))) > 0
    adrift, homes = np.flatnonzero(~landed & (sketch.people > 0)), np.flatnonzero(landed)
    if not len(homes):
        return sketch.people
    shore = shapely.points(sketch.land.nearest(sketch.corners[adrift].mean(axis=1)))
    movers, found = shapely.STRtree(shapely.polygons(sketch.corners[homes])).query_nearest(shore)
    # Where a window's cell lies over one of the bounds', the later holds the place.
    targets = np.zeros(len(adrift), np.int64)
    np.maximum.at(targets, movers, homes[found])
    return np.asarray(
        sketch.people * landed + np.bincount(targets, sketch.people[adrift], len(landed))
    )


@dataclass(frozen=True)
class MaskedCounter:
    """The estimates are of the people on the land. The limits are still of the rows as they lie."""

    plain: Counter

    def counts(self, areas: Any) -> Counts:
        sketch, (_, error, low, high) = self.plain.sketch, self.plain.counts(areas)
        assert sketch.land is not None
        parts, owners = sketch.land.parts(areas)
        people = np.zeros(len(areas))
        before = np.append(0, sketch.people.cumsum())
        for pieces in overlay(sketch, parts, 0):
            shares = np.where(pieces.cut, pieces.shares / self._on_land[pieces.firsts], 1)
            own = np.minimum(shares, 1) * (before[pieces.ends] - before[pieces.firsts])
            people += np.bincount(owners[pieces.polygons], own, len(areas))
        return Counts(people, error, np.minimum(low, people), np.maximum(high, people))

    @cached_property
    def _on_land(self) -> Floats:
        return np.maximum(on_land(self.plain.sketch), _SLIVER)
