"""Outlines and densities: two views of planar data, each within a released box."""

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
    """A convex polygon within `box`, with its `vertices` in counter-clockwise order.

    With probability at least 1 - `beta`, at most `max_outside` people have a point that is within
    the bounds but outside the polygon; and with a `coverage`, it holds at least `min_coverage`.
    """

    kind = "outline"
    headline = ("vertices", "max_outside")

    #: Of shape (k, 2), on the plane: in metres with `lonlat`, and logarithms with `log`.
    vertices: Floats
    max_outside: int
    #: The thinnest rectangle around the polygon. It has the polygon's promise, and none about its
    #: sides; for that use `dpwidth.box`.
    box: Box

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2 or self.box.domain != self.domain:
            raise ValueError("an outline needs two columns, and a box with the same bounds")
        if self.vertices.shape[1:] != (2,) or len(np.unique(self.vertices, axis=0)) < 3:
            raise ValueError("an outline needs at least three vertices, of two coordinates each")

    @property
    def geometry(self) -> Any:
        """A Shapely Polygon on the plane. `to_geopandas` gives it in the columns' own units."""
        from shapely import Polygon

        return Polygon(self.vertices)

    @property
    def area(self) -> float:
        """In the plane's units, so with `log` on the log scale; or with `lonlat` the m² on the
        ground and within the bounds."""
        from shapely import Polygon

        if (plane := self.domain.plane) is not None:
            return plane.ground.area(self.geometry & plane.ground.footprint)
        # Shapely's products must be floats, even where the area is too large or small to be one.
        size = float(np.ptp(self.vertices, axis=0).max())
        return float(Polygon((self.vertices - self.vertices[0]) / size).area) * size * size

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the polygon. A row with a missing value does not."""
        from dpwidth.geometry.convex import normals

        first, second = self._coordinates(points)
        inside = np.isfinite(first) & np.isfinite(second)
        with np.errstate(all="ignore"):
            for start, outward in zip(self.vertices, normals(self.vertices), strict=True):
                inside &= project([first - start[0], second - start[1]], outward) <= 0
        return inside


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Density(Release):
    """Estimated numbers of people in equal cells of `box`, read off a heat map.

    `counts[i, j]` is the i-th cell along `box.axes[0]` and the j-th along `box.axes[1]`, from `low`
    to `high`. `noise` is about the standard deviation of the noise in a cell. In a release of
    format 1 the cells were counted directly, and a count may be negative.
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
