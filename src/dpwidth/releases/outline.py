"""Outlines and densities: two views of planar data, both made in the frame of a released box."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.base import Release
from dpwidth.releases.box import Box
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Outline(Release):
    """A convex polygon, with its `vertices` in counter-clockwise order, cut from `box`.

    With probability at least 1 - `beta`, at most `max_outside` people have a point that is within
    the bounds but outside the polygon.
    """

    kind = "outline"
    headline = ("vertices", "max_outside")

    vertices: Floats
    max_outside: int
    box: Box

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2 or self.box.domain != self.domain:
            raise ValueError("an outline needs two columns, and a box with the same bounds")
        if self.vertices.shape[1:] != (2,) or len(np.unique(self.vertices, axis=0)) < 3:
            raise ValueError("an outline needs at least three vertices, of two coordinates each")

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the polygon. A row with a missing value does not."""
        first, second = self._coordinates(points)
        inside = np.isfinite(first) & np.isfinite(second)
        with np.errstate(all="ignore"):
            for start, end in zip(self.vertices, np.roll(self.vertices, -1, axis=0), strict=True):
                along = (end - start) / math.hypot(*(end - start))
                inward = np.array([-along[1], along[0]])
                inside &= project([first - start[0], second - start[1]], inward) >= 0
        return inside


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Density(Release):
    """Noisy numbers of people in equal cells of `box`, each person at one random row of theirs.

    `counts[i, j]` is the i-th cell along `box.axes[0]` and the j-th along `box.axes[1]`, from `low`
    to `high`. The noise has mean 0 and standard deviation `noise`, so a count may be negative.
    """

    kind = "density"
    headline = ("counts", "noise")

    counts: NDArray[np.int64]
    noise: float
    box: Box

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2 or self.box.domain != self.domain:
            raise ValueError("a density needs two columns, and a box with the same bounds")
        if self.counts.ndim != 2 or not self.counts.size:
            raise ValueError("a density needs a table of counts")
