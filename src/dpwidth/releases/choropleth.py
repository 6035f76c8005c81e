"""The choropleth: a count for each of some public districts, with its interval."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dpwidth.releases.counted import Counted
from dpwidth.terms.arrays import Floats

#: The most districts times groups.
MOST_COUNTS = 2_000_000
# The chance that an interval misses.
_MISS = 0.05
# No count or noise comes near this, and sums of their squares stay floats.
_LARGEST = 1e15


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choropleth(Counted):
    """Estimated `counts` in the order of `districts`, each with an interval from `low` to `high`.

    A row counts in the first district that holds it, on its edge too. Each interval holds its
    district's count, after any `cap`, with probability at least 95%. It allows for the privacy
    noise alone. With probability at least 1 - `beta`, `count` is within `count_error` of the number
    within the bounds: for "people" the true one, and for "rows" the one after the cap.
    """

    kind = "choropleth"
    headline = ("count", "count_error")
    public = ("districts",)

    #: The polygons as they were given, in `districts.shapes`, with their `crs` and `fields`.
    districts: Any
    #: They are never negative, and lean toward what the other districts and groups suggest.
    counts: Floats
    #: The raw counts, which are unbiased. Use these for sums and for tests.
    noisy: Floats
    #: The scale of their Laplace noise. Without ids it is discrete, in whole numbers.
    noise: float
    #: A noisy count of those who are within the bounds but in no district.
    elsewhere: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2:
            raise ValueError("a choropleth needs two columns")
        if not self.counts.shape == self.noisy.shape == (len(self.districts),) != (0,):
            raise ValueError("a choropleth needs its two counts for each district")
        sizes = abs(self.noisy).max(), self.counts.max(), self.noise
        if self.counts.min() < 0 or self.noise <= 0 or max(sizes) > _LARGEST:
            raise ValueError("a choropleth's counts and noise cannot be negative or endless")

    @property
    def margin(self) -> float:
        """The noise is larger than this, either way, with probability at most 5%."""
        if self.by_person:
            return self.noise * -math.log(_MISS)
        # Pr[|Z| > a] = 2ρ^(a + 1) / (1 + ρ), for ρ = exp(-1/noise).
        return math.ceil(self.noise * -math.log(_MISS * (1 + math.exp(-1 / self.noise)) / 2)) - 1

    @cached_property
    def low(self) -> Floats:
        """The lower end of each district's 95% interval."""
        return _frozen(np.maximum(self.noisy - self.margin, 0))

    @cached_property
    def high(self) -> Floats:
        """The upper end of each district's 95% interval."""
        return _frozen(np.maximum(self.noisy + self.margin, 0))

    @property
    def _format_version(self) -> int:
        return 3


def _frozen(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
