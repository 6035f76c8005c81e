"""A choropleth in words, as coloured districts, and as a table."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from dpwidth.present import counting
from dpwidth.present.count_tables import areas_of, table_of
from dpwidth.present.district_names import names_of
from dpwidth.present.district_tables import Table
from dpwidth.present.fills import Fills
from dpwidth.present.presenter import Listing, Presenter
from dpwidth.present.risks import SHOWN_AS, Risks, ranged
from dpwidth.releases import Choropleth
from dpwidth.releases.views import show_of
from dpwidth.terms.arrays import Floats, Ints

#: The most districts that are named in the sentences, and that a table in a report lists.
MOST_NAMED, MOST_LISTED = 5, 300
# The most chance that any empty district of a release is named among its largest.
_LUCK = 0.01


class ChoroplethPresenter(Presenter[Choropleth]):
    grouped = "choropleths"
    tabular = True
    has_lengths = False

    def found(self) -> list[str]:
        counts = self.release
        heading = "No district's count stands out from the noise."
        if most := self.most(MOST_NAMED):
            heading = "The most, with 95% intervals for the privacy noise:"
        lines = [f"{self._subject()}.", heading, *most, *self.missed(), *self._highest()]
        # A group's sentences and its whole's say these once for all.
        return (
            lines
            if counts.in_group
            else [*lines, *self.outside(), *counting.explained(counts), self.intervals()]
        )

    def promises(self) -> list[str]:
        return [f"{self.short_promise()}."]

    def title(self) -> str:
        if (show := show_of(self.release)) == "count":
            return f"A{self._subject()[1:]}"
        return f"{SHOWN_AS[show]} from {self._subject()}"

    def short_promise(self) -> str:
        counts = self.release
        capped = ", after the cap," * (counting.is_capped(counts) and counts.counting == "rows")
        return (
            f"the count of all {counting.things(counts)} within the bounds{capped} is off by at "
            f"most {counts.count_error:,}"
        )

    def remarks(self) -> list[str]:
        counts = self.release
        lines = [*([] if counts.in_group else counting.explained(counts)), self.intervals()]
        return lines + (self.risks.remarks() if self.risks else [])

    def fills(self) -> list[Fills]:
        if self.risks and show_of(self.release) != "count":
            return [self.risks.fills()]
        return [self.filled(counting.label(self.release))]

    def listings(self) -> list[Listing]:
        counts: Any = self.release
        table, risks = listed([counts], [counting.things(counts).title()]), self.risks
        if risks is not None:
            table.header.extend(["Population", f"Per {risks.per:,}", "Relative risk"])
            rates = np.column_stack([counts.rate, counts.rate_low, counts.rate_high]) * risks.per
            for row, at in zip(table.rows, largest(counts.counts, MOST_LISTED), strict=True):
                rate = ranged(rates[at, 0], rates[at, 1], rates[at, 2], 1)
                row += [f"{counts.population[at]:,.0f}", rate, risks.stated(at)]
        return [table]

    def table(self) -> Table:
        return table_of(self.release, [self.release])

    @cached_property
    def risks(self) -> Risks | None:
        counts: Any = self.release
        if counts.population is None:
            return None
        return Risks(
            release=counts,
            thing="district",
            areas=areas_of(counts.districts, counts.domain),
            risk=counts.relative_risk,
            low=counts.relative_risk_low,
            high=counts.relative_risk_high,
            names=names_of(counts.districts),
            rates=(counts.rate_low, counts.rate_high),
        )

    def filled(self, label: str, title: str = "") -> Fills:
        counts = self.release
        areas = areas_of(counts.districts, counts.domain)
        return Fills(
            label=label,
            areas=areas,
            values=counts.counts,
            title=title,
            names=names_of(counts.districts),
            low=counts.low,
            high=counts.high,
        )

    def most(self, named: int) -> list[str]:
        """A line for each of the largest districts, but for those that may be only noise."""
        counts, clear = self.release, self.clear()
        names, chosen = names_of(counts.districts), clear[largest(counts.counts[clear], named)]
        return ended([f"  {names[at]}: {estimate(counts, at)}" for at in chosen])

    def clear(self) -> Ints:
        """The districts whose raw count is more than noise would give the luckiest empty one."""
        counts = self.release
        return np.flatnonzero(counts.noisy > counts.noise * math.log(len(counts.noisy) / _LUCK))

    def missed(self) -> list[str]:
        """Those who are in no district, if the noise does not explain them."""
        counts = self.release
        if counts.elsewhere <= 2 * counts.margin:
            return []
        return [f"About {counts.elsewhere:,} more are within the bounds but in no district."]

    def outside(self) -> list[str]:
        counts = self.release
        if not (out := shapely.is_empty(areas_of(counts.districts, counts.domain)).sum()):
            return []
        return [f"Outside the bounds, and so not counted: {counting.several(out, 'district')}."]

    def intervals(self) -> str:
        counts = self.release
        which = "count after the cap" if counting.is_capped(counts) else "count"
        return (
            f"A district's {which} has a 95% interval of ±{math.ceil(counts.margin):,}, for the "
            "privacy noise only."
        )

    def _highest(self) -> list[str]:
        if (risks := self.risks) is None:
            return []
        names = names_of(self.release.districts)
        named = ended([f"  {names[at]}: {risks.stated(at)}" for at in risks.highest(MOST_NAMED)])
        return [*risks.lines(), *["The surest high relative risks:"] * bool(named), *named]

    def _subject(self) -> str:
        counts = self.release
        districts = counting.several(len(counts.districts), "district")
        things, limit = counting.things(counts), counting.limit(counts)
        if counts.assigned:
            things, limit = things + limit, ""
        within = max(0, counts.count - counts.elsewhere * bool(self.missed()))
        return f"about {within:,} {things} in {districts}{limit}"


def listed(each: Sequence[Choropleth], headings: Sequence[str], most: int = MOST_LISTED) -> Listing:
    """A column for each release, and a row for each district, or for the largest."""
    names = names_of(each[0].districts)
    chosen = largest(np.sum([own.counts for own in each], axis=0), most)
    which = "Districts"
    if len(chosen) < len(names):
        which = f"The largest {len(chosen):,} of {len(names):,} districts (a .csv file has all)"
    return Listing(
        f"{which}: estimated {counting.label(each[0])}, with 95% intervals for the privacy noise",
        ["District", *headings],
        [[names[at], *(estimate(own, at) for own in each)] for at in chosen],
    )


def estimate(counts: Choropleth, at: int) -> str:
    return f"{counts.counts[at]:,.0f} ({counting.span(counts.low[at], counts.high[at])})"


def largest(values: Floats, most: int) -> Ints:
    """The places of so many of the largest values, the largest first."""
    return np.argsort(np.negative(values), kind="stable")[:most]


def ended(items: Sequence[str]) -> list[str]:
    """The lines of a list, which also read as one sentence."""
    return [item + (";" if place + 1 < len(items) else ".") for place, item in enumerate(items)]
