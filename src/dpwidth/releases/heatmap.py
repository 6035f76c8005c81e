"""The heat map: how many people are where, and all that can be read off it at no further cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dpwidth.geometry.tiling import Tiling
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.releases.counted import Counted
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import checked_count, exact

if TYPE_CHECKING:
    from dpwidth.geometry.ashore import MaskedCounter
    from dpwidth.geometry.district_counts import Counter, Counts
    from dpwidth.geometry.risks import Risks
    from dpwidth.geometry.sketch import Sketch

#: Numbers of people are released with this many decimals.
DECIMALS = 2
MOST_SAMPLED = 10**7
# No count or noise comes near this, and sums of their squares stay floats.
_LARGEST = 1e15
# An empty place keeps about this share of a map's ε for its last count, or more.
_LEFT_IF_EMPTY = 0.6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Heatmap(Counted):
    """Estimated `people` in cells that are small where people are many. They add up to `count`.

    A person counts once, spread evenly over their rows. With probability at least 1 - `beta`,
    `count` is within `count_error` of the number of people with a row within the bounds.
    `corners` and `density` say where each cell is and how crowded. The stored fields are as in
    docs/reference/saved.md.

    With `log`, the plane has the natural logarithms of those columns, so `corners`, `density`,
    `contours` and areas are on the log scale. `count_in` and `sample` use the columns' own units.
    """

    kind = "heatmap"
    headline = ("count", "count_error", "cells")
    public = ("within",)

    #: For thin data, a corner and two edges of the window around them, with the bounds as [0, 1]².
    window: Floats | None
    #: How often the bounds, or the window, were quartered to make each cell.
    depths: Ints
    people: Floats
    #: Each cell's last count, which is unbiased, and the scale of its Laplace noise.
    noisy: Floats
    noise: Floats
    #: If given, the step to which each column was rounded. Each row was counted at a random place
    #: in its rounding cell.
    precision: Floats | None = None
    #: The `Mask`, if one was given. `people`, and all that is read off them, are within it.
    within: Any = None
    #: The people at risk in each cell, if they were given. They are public.
    population: Floats | None = None
    #: With a population, the weights by which each cell's people lie in its 4 × 4 pixels.
    layout: Ints | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2:
            raise ValueError("a heat map needs two columns")
        if self.window is not None and not (
            self.window.shape == (3, 2)
            and abs(self.window).max() < _LARGEST
            and self._windows[1].area > _LARGEST**-2
        ):
            raise ValueError("a heat map's window needs a corner and two edges")
        if not Tiling(self.depths).covers(len(self._windows)):
            raise ValueError("a heat map's cells must cover its bounds")
        counts = (self.people, self.noisy, self.noise)
        if any(each.shape != self.depths.shape or abs(each).max() > _LARGEST for each in counts):
            raise ValueError("a heat map needs its three numbers for each cell")
        if min(self.people.min(), self.count, self.count_error) < 0 or self.noise.min() <= 0:
            raise ValueError("a heat map's people and noise cannot be negative")
        if self.precision is not None and (
            self.precision.shape != (2,) or self.precision.min() < 0
        ):
            raise ValueError("a heat map's precision needs a step for each column")
        if (self.population is not None or self.layout is not None) and not self._has_population():
            raise ValueError("a heat map's population needs a number and 16 weights for each cell")

    @property
    def cells(self) -> int:
        """How many cells there are."""
        return len(self.depths)

    @property
    def corners(self) -> Floats:
        """The corners of each cell on the plane, of shape (cells, 4, 2)."""
        return self.sketch.corners.copy()

    @property
    def density(self) -> Floats:
        """Each cell's people for each unit of area, or with `lonlat` each m² on the ground."""
        return self.people / self._areas

    @property
    def rate(self) -> Floats | None:
        """Each cell's people for each of its population, or NaN where that is 0.

        A cell has so few people that its own rate is mostly noise and chance: see `risks`.
        """
        if self.population is None:
            return None
        return self.people / np.where(self.population > 0, self.population, np.nan)

    @property
    def mean_rate(self) -> float | None:
        """The rate of the whole map."""
        return None if self.population is None else float(self.people.sum() / self.population.sum())

    @property
    def relative_risk(self) -> Floats | None:
        """Each cell's rate over `mean_rate`."""
        return None if (rate := self.rate) is None else rate / (self.mean_rate or np.nan)

    @cached_property
    def risks(self) -> "Risks | None":
        """With a population, relative risks and their intervals in zones large enough to read."""
        from dpwidth.geometry.risks import risks_of

        if self.population is None:
            return None
        return risks_of(self.sketch, self.noisy, self.population)

    def area_of(self, geometry: Any) -> float:
        """The area of a Shapely geometry on the plane, such as a contour.

        With `lonlat` it is in m² on the ground, which the geometry's own `area` is not.
        """
        plane = self.domain.plane
        return float(geometry.area) if plane is None else plane.ground.area(geometry)

    def contours(self, shares: Iterable[float] = (0.5, 0.95)) -> list[Any]:
        """For each share, the densest area that holds it: a Shapely MultiPolygon on the plane.

        The shares are of the smoothed map's people. For a promise about real ones, use `region`.
        A map that is `too_few` refuses, as it does `sample`.
        """
        self._check_enough("contours")
        if isinstance(shares, str) or not np.iterable(shares):
            raise TypeError("shares must be a list of shares, such as [0.5, 0.95]")
        wanted = np.array([float(exact(share, "each share")) for share in shares])
        if not ((wanted > 0) & (wanted < 1)).all():
            raise ValueError("each share must be above 0 and below 1: give 0.95 for 95%")
        return [self.sketch.densest(share) for share in wanted]

    def count_in(self, polygons: Any) -> "Counts":
        """The estimated people in each polygon, with its error. See `Counts`.

        The limits hold for a map that is `too_few` as well, and are then far apart.

        Args:
            polygons: A Shapely polygon or several, in the coordinates of the bounds; or a
                GeoPandas series or frame, or the path of a file, which with `lonlat` or `crs` may
                have any CRS. One with no geometry is refused, as are several that all miss the
                bounds.
        """
        import shapely

        from dpwidth.geometry.district_counts import Counts
        from dpwidth.readers.districts import districts_from

        single = isinstance(polygons, shapely.Geometry)
        districts = districts_from(polygons)
        areas = districts.on_plane(self.domain, rough=True, may_miss=single or not districts)
        found = self._counter.counts(areas)
        return Counts(*(float(each[0]) for each in found)) if single else found

    def sample(self, n: int | None = None, seed: int | None = None) -> Floats:
        """`n` synthetic points, by default `count`, in the coordinates of the bounds.

        They are drawn from the map alone, so they are as private as it is, with a seed too.
        """
        from dpwidth.geometry.synthetic import synthetic

        self._check_enough("synthetic points")
        n = self.count if n is None else checked_count(n, "n")
        if n > MOST_SAMPLED:
            raise ValueError(f"one call draws at most {MOST_SAMPLED:,} points, not {n:,}")
        source = np.random.default_rng(None if seed is None else checked_count(seed, "seed"))
        return synthetic(self.sketch, n, source)

    @cached_property
    def sketch(self) -> "Sketch":
        """The map's geometry, for the package's own use."""
        from dpwidth.geometry.land import land_of
        from dpwidth.geometry.sketch import Sketch

        land = None if self.within is None else land_of(self.within, self.domain)
        tiling = Tiling(self.depths)
        return Sketch(
            self.domain, self._windows, tiling, self.people, self.noise, self.layout, land
        )

    def counter(self) -> "Counter | MaskedCounter":
        """What `count_in` asks, for the package's own use."""
        from dpwidth.geometry.ashore import MaskedCounter
        from dpwidth.geometry.district_counts import Counter

        # The cap took less than one person from each of those who were over it.
        lost = (self.over_cap or 0) + self.over_cap_error if self.counting == "people" else 0
        least_noise = (2 if self.adjacency == "replace" else 1) * self.cap / self.epsilon
        # A description's map has only part of its ε, which shows in its emptiest cells.
        least_noise = max(least_noise, _LEFT_IF_EMPTY * float(self.noise.min()))
        # A map from dpwidth 0.1, which has no version, spent little on its coarser counts.
        has_coarser = self.version is not None
        rounding = 10.0**-DECIMALS
        made = Counter(self.sketch, self.noisy, rounding, self.beta, least_noise, has_coarser, lost)
        return made if self.within is None else MaskedCounter(made)

    @cached_property
    def _counter(self) -> "Counter | MaskedCounter":
        return self.counter()

    def _has_population(self) -> bool:
        return bool(
            self.population is not None
            and self.layout is not None
            and self.population.shape == self.depths.shape
            and self.layout.shape == (self.cells, 16)
            and self.population.min() >= 0
            and 0 < self.population.max() < np.inf
            and 0 < self.layout.min() <= self.layout.max() < _LARGEST
        )

    def _check_enough(self, wanted: str) -> None:
        if self.too_few:
            raise ValueError(
                f"this heat map has too few people, so its {wanted} would be noise: release one "
                "of more people or at a larger epsilon ('dpwidth plan' says how many it takes)"
            )

    @cached_property
    def _areas(self) -> Floats:
        import shapely

        if (plane := self.domain.plane) is None:
            return self.sketch.areas
        found = plane.ground.areas(shapely.polygons(self.sketch.corners))
        # A cell that is wholly off the map has no ground.
        return np.where(found > 0, found, self.sketch.areas)

    @property
    def _windows(self) -> list[Window]:
        return [WHOLE] if self.window is None else [WHOLE, Window(self.window[0], self.window[1:])]

    @property
    def _format_version(self) -> int:
        return 2
