"""A change between groups in words, as coloured districts, and as columns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from dpwidth.present import counting
from dpwidth.present.count_tables import areas_of, numbers
from dpwidth.present.district_names import names_of
from dpwidth.present.fills import Fills
from dpwidth.present.kinds.choropleth import MOST_LISTED, ended, largest
from dpwidth.present.kinds.groups import label
from dpwidth.present.presenter import MOST_PANELS, Listing
from dpwidth.releases.change import Change
from dpwidth.terms.fields import Field
from dpwidth.terms.grouping import Key

_MOST_NAMED = 10


@dataclass(frozen=True)
class Changes:
    change: Change

    def span(self) -> str:
        """As in "from 2024-Q3 to 2024-Q4"."""
        before, after, _ = self._split(self.change.pairs[0])
        return f"from {before} to {after}"

    def lines(self) -> list[str]:
        change, margin = self.change, math.ceil(self.change.margin)
        rose, fell = ((change.marked & (sign * change.difference > 0)).sum() for sign in (1, -1))
        lines = [
            f"Change {self.span()}: {rose:,} of {change.difference.size:,} counts are higher and "
            f"{fell:,} lower by more than privacy noise can explain (±{margin:,})."
        ]
        names, named = names_of(self._districts), []
        for row, at in self._largest(_MOST_NAMED):
            within = self._split(change.pairs[row])[2]
            named.append(f"  {names[at]}{', ' * bool(within)}{within}: {self._stated(row, at)}")
        if rose + fell > len(named):
            lines.append(f"The largest {len(named)}:")
        return [*lines, *ended(named), *self.remarks()]

    def remarks(self) -> list[str]:
        capped = " after the cap" * counting.is_capped(self.change.groups)
        return [
            f"If no count{capped} had changed, at most one release in twenty would mark any.",
            "That allows for the privacy noise only, and not for chance in the events themselves.",
        ]

    def fills(self) -> list[Fills]:
        change, whole = self.change, self.change.groups
        rows = zip(
            change.pairs, *map(np.atleast_2d, (change.difference, change.marked)), strict=True
        )
        return [
            Fills(
                label=f"change in {counting.label(whole)}",
                areas=areas_of(self._districts, whole.domain),
                values=difference,
                title=self._split(pair)[2] or "Change",
                diverging=True,
                names=names_of(self._districts),
                marked=marked,
                mark=f"changed by more than privacy noise explains (±{math.ceil(change.margin):,})",
            )
            for (pair, difference, marked), _ in zip(rows, range(MOST_PANELS), strict=False)
        ]

    def listings(self) -> list[Listing]:
        change, names, rows = self.change, names_of(self._districts), []
        before, after, crossed = self._split(change.pairs[0])
        for row, at in self._largest(MOST_LISTED):
            pair = change.pairs[row]
            within = [self._split(pair)[2]] * bool(crossed)
            ends = [f"{change.groups[key].noisy[at]:z,.0f}" for key in pair]
            rows.append([names[at], *within, *ends, self._stated(row, at)])
        which, marked = "Changes", change.marked.sum()
        if len(rows) < marked:
            which = f"The largest {len(rows):,} of {marked:,} changes"
        title = (
            f"{which} that the privacy noise cannot explain: raw counts of "
            f"{counting.label(change.groups)}, with 95% intervals that hold all at once"
        )
        header = ["District", *["Group"] * bool(crossed), before, after, "Change"]
        return [Listing(title, header, rows)] * bool(rows)

    def fields(self) -> dict[str, Field]:
        """They are filled in the rows of the groups that come after, and empty in the others."""
        change, whole = self.change, self.change.groups
        places = {key: place for place, key in enumerate(whole)}
        rows = [places[after] for _, after in change.pairs]

        def spread(values: Any, empty: Any = np.nan) -> Any:
            table = np.full((len(whole), len(self._districts)), empty)
            table[rows] = values
            return table.ravel()

        before = self._split(change.pairs[0])[0]
        return {
            "change_from": Field("text", tuple(spread(before, None))),
            "change": numbers(whole, spread(change.difference)),
            "change_low": numbers(whole, spread(change.low), np.floor),
            "change_high": numbers(whole, spread(change.high), np.ceil),
            "change_marked": Field("bool", tuple(spread(change.marked, None))),
        }

    @property
    def _districts(self) -> Any:
        return self.change.groups.members[0].release.districts  # type: ignore[attr-defined]

    def _largest(self, most: int) -> list[tuple[int, int]]:
        """The pair and the district of each of the largest marked changes."""
        sizes, marked = abs(self.change.difference).ravel(), np.flatnonzero(self.change.marked)
        return [
            divmod(int(at), len(self._districts)) for at in marked[largest(sizes[marked], most)]
        ]

    def _stated(self, row: int, at: int) -> str:
        value, margin = np.atleast_2d(self.change.difference)[row, at], self.change.margin
        return f"{value:+,.0f} ({counting.span(value - margin, value + margin, '+')})"

    @staticmethod
    def _split(pair: tuple[Key, Key]) -> tuple[str, str, str]:
        """Labels for what differs, before and after, and for what the two have in common."""
        before, after = (key if isinstance(key, tuple) else (key,) for key in pair)
        names = list(zip(before, after, strict=True))
        first, second = zip(*(both for both in names if both[0] != both[1]), strict=True)
        return label(first), label(second), label(tuple(a for a, b in names if a == b))
