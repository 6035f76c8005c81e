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
# A sum of many noises passes so many standard deviations with about that chance.
_DEVIATIONS = 2
#: No count, noise or population comes near this, and sums of their squares stay floats.
LARGEST = 1e15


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
    #: The people at risk in each district, if they were given. They are public.
    population: Floats | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.domain.dimension != 2:
            raise ValueError("a choropleth needs two columns")
        if not self.counts.shape == self.noisy.shape == (len(self.districts),) != (0,):
            raise ValueError("a choropleth needs its two counts for each district")
        sizes = abs(self.noisy).max(), self.counts.max(), self.noise
        if self.counts.min() < 0 or self.noise <= 0 or max(sizes) > LARGEST:
            raise ValueError("a choropleth's counts and noise cannot be negative or endless")
        if (people := self.population) is not None and not (
            people.shape == self.counts.shape and people.min() >= 0 and 0 < people.max() < LARGEST
        ):
            raise ValueError("a choropleth's population needs a number for each district")

    @property
    def margin(self) -> float:
        """The noise is larger than this, either way, with probability at most 5%."""
        if self.by_person:
            return self.noise * -math.log(_MISS)
        # Pr[|Z| > a] = 2ρ^(a + 1) / (1 + ρ), for ρ = exp(-1/noise).
        return math.ceil(self.noise * -math.log(_MISS * (1 + math.exp(-1 / self.noise)) / 2)) - 1

    @cached_property
    def low(self) -> Floats:
        """The lower end of each district's 95% interval, which is widened to hold its estimate."""
        return _frozen(np.clip(self.noisy - self.margin, 0, self.counts))

    @cached_property
    def high(self) -> Floats:
        """The upper end of each district's 95% interval."""
        return _frozen(np.maximum(self.noisy + self.margin, self.counts))

    @property
    def rate(self) -> Floats | None:
        """With a `population`, each count over its district's people: NaN where there are none."""
        return self._per_person(self.counts)

    @property
    def rate_low(self) -> Floats | None:
        """The lower end of each rate's 95% interval."""
        return self._per_person(self.low)

    @property
    def rate_high(self) -> Floats | None:
        """The upper end of each rate's 95% interval."""
        return self._per_person(self.high)

    @property
    def mean_rate(self) -> float | None:
        """The rate of all the districts that have people."""
        return None if self.population is None else self._cases[0] / float(self.population.sum())

    @property
    def relative_risk(self) -> Floats | None:
        """Each rate over `mean_rate`."""
        return self._relative(self.counts, 0)

    @property
    def relative_risk_low(self) -> Floats | None:
        """The lower end of its interval of about 95%, which allows for the noise in `mean_rate`."""
        return self._relative(np.minimum(self.noisy, self.counts + self.margin), -1)

    @property
    def relative_risk_high(self) -> Floats | None:
        """The upper end. If the interval holds 1, noise cannot tell the district from the mean."""
        return self._relative(np.maximum(self.noisy, self.counts - self.margin), 1)

    @cached_property
    def _cases(self) -> tuple[float, float]:
        """The cases in districts that have people, and twice the deviation of their noise."""
        assert self.population is not None
        peopled, each = self.population > 0, 2 * self.noise**2
        # `count_error` is several deviations, so the count is used only where it is clearly better.
        others = self.count_error**2 / _DEVIATIONS**2 + each * (1 + np.count_nonzero(~peopled))
        variance, cases = min(
            (each * np.count_nonzero(peopled), self.noisy[peopled].sum()),
            (others, self.count - self.elsewhere - self.noisy[~peopled].sum()),
        )
        return max(float(cases), 1), _DEVIATIONS * math.sqrt(variance)

    def _per_person(self, counts: Floats) -> Floats | None:
        if self.population is None:
            return None
        return np.asarray(counts / np.where(self.population > 0, self.population, np.nan))

    def _relative(self, counts: Floats, side: int) -> Floats | None:
        if self.population is None:
            return None
        cases, doubt = self._cases
        margin = np.hypot(self.margin, (np.maximum(self.noisy, 0) + self.margin) * doubt / cases)
        return self._per_person(
            np.maximum(counts + side * margin, 0) * self.population.sum() / cases
        )

    @property
    def _format_version(self) -> int:
        return 3


def _frozen(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
