"""Rates and relative risks of areas with a public population: in words, colours and columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpwidth.present import counting
from dpwidth.present.fills import Fills
from dpwidth.releases.views import show_of
from dpwidth.terms.arrays import Floats, Ints

#: Rates in files are for so many people, so that a column means the same in every release.
IN_FILES = 100_000
#: How a title names what is drawn.
SHOWN_AS = {"risk": "Relative risks", "rate": "Rates"}
# From this mean rate up, words and pictures give rates per 1,000.
_COMMON = 0.005
# A risk of 0 has no logarithm.
_LEAST_RISK = 0.01
# The chance that one interval misses, and about the most that any area is named by luck.
_MISS, _LUCK = 0.05, 0.01


@dataclass(frozen=True, kw_only=True)
class Risks:
    """The areas of a choropleth or a heat map. NaN stands where nobody lives."""

    release: Any
    #: What one is called.
    thing: str
    areas: Any
    risk: Floats
    low: Floats
    high: Floats
    #: What the intervals allow for.
    allowed: str = "the privacy noise only"
    names: Sequence[str] | None = None
    #: The ends of each rate's interval, if they are not those of its risk.
    rates: tuple[Floats, Floats] | None = None

    def fills(self, title: str = "", per: int | None = None) -> Fills:
        """As a relative risk or as a rate, whichever the release is shown as."""
        shared: dict[str, Any] = {"areas": self.areas, "title": title, "names": self.names}
        release, mean = self.release, self.release.mean_rate
        if show_of(release) == "rate":
            per = per or self.per
            low, high = self.rates or (self.low * mean, self.high * mean)
            return Fills(
                label=f"{counting.things(release)} per {per:,} people{counting.limit(release)}",
                values=self.risk * mean * per,
                low=low * per,
                high=high * per,
                missing="no population",
                **shared,
            )
        clear = (self.low > 1) | (self.high < 1)
        return Fills(
            label=f"relative risk ({counting.label(release)})",
            values=np.where(clear, np.maximum(self.risk, _LEAST_RISK), np.nan),
            low=self.low,
            high=self.high,
            relative=True,
            marked=self.low > 1,
            mark="above the mean",
            missing="within the noise of the mean" + ", or no population" * self._has_empty,
            **shared,
        )

    @property
    def per(self) -> int:
        return 1000 if self.release.mean_rate >= _COMMON else IN_FILES

    def mean(self) -> str:
        rate = figure(self.release.mean_rate * self.per)
        return f"{rate} {counting.things(self.release)} per {self.per:,} people"

    def lines(self) -> list[str]:
        above, below = np.count_nonzero(self.low > 1), np.count_nonzero(self.high < 1)
        areas = counting.several(len(self.risk), self.thing)
        return [
            f"The mean rate is {self.mean()}. Allowing for {self.allowed}, the rate is "
            f"higher in {above:,} of {areas}, and lower in {below:,}."
        ]

    def remarks(self) -> list[str]:
        if show_of(self.release) != "risk":
            return []
        whose = "its group's mean" if self.release.in_group else f"the mean, {self.mean()}"
        return [
            f"A relative risk is a rate over {whose}.",
            f"It is grey if its 95% interval holds 1. That allows for {self.allowed}, and "
            f"for one {self.thing} at a time, so luck alone colours some.",
        ]

    def highest(self, most: int) -> Ints:
        """Those with the highest low ends, but for any that noise could have put above the mean."""
        # Of many places at the mean, some would pass their own interval by luck.
        widening = math.log(len(self.risk) / _LUCK) / math.log(1 / _MISS)
        sure = self.high - (self.high - self.low) * (1 + widening) / 2
        above = np.flatnonzero(sure > 1)
        return above[np.argsort(-self.low[above], kind="stable")[:most]]

    def stated(self, at: int) -> str:
        return ranged(self.risk[at], self.low[at], self.high[at], 2)

    @property
    def _has_empty(self) -> bool:
        return bool(np.isnan(self.risk).any())


def ranged(value: float, low: float, high: float, decimals: int) -> str:
    """A value with its interval, rounded outward."""
    if np.isnan(value):
        return "no population"
    low, high = np.floor(low * 10**decimals), np.ceil(high * 10**decimals)
    ends = " to ".join(f"{end / 10**decimals:,.{decimals}f}" for end in (low, high))
    return f"{value:,.{decimals}f} ({ends})"


def figure(value: float) -> str:
    """To three digits, and written out."""
    return f"{float(f'{value:.3g}'):,.12g}"
