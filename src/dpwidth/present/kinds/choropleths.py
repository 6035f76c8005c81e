"""Choropleths by group: one table of districts by groups, and the change between two of them."""

import math
from functools import cached_property

from dpwidth.present import counting
from dpwidth.present.changes import Changes
from dpwidth.present.count_tables import table_of
from dpwidth.present.district_tables import Table
from dpwidth.present.fills import Fills
from dpwidth.present.kinds.choropleth import MOST_LISTED, ChoroplethPresenter, listed
from dpwidth.present.kinds.groups import GroupsPresenter, label
from dpwidth.present.presenter import MOST_PANELS, Listing
from dpwidth.present.risks import SHOWN_AS
from dpwidth.releases.change import Compared, usual_change
from dpwidth.releases.views import asked_show, show_of
from dpwidth.terms.grouping import Key

# The most groups that the sentences and the tables of a report give.
_MOST_GROUPS = 24
# The groups in one table of a report, and the counts in all its tables.
_COLUMNS, _MOST_CELLS = 4, 1500
# Groups whose largest counts are this many times apart get separate scales, with these labels.
_APART, _SCALES = 20, ("", " (smaller groups)", " (smallest groups)")


class ChoroplethsPresenter(GroupsPresenter):
    tabular = True
    has_lengths = False

    def found(self) -> list[str]:
        whole, keys = self.release, self._keys(_MOST_GROUPS)
        members = {member.name: member for member in whole.members}
        lines = [*self._opening(), "Each group's total, and its largest district:"]
        for key in keys:
            [most] = ChoroplethPresenter(whole[key]).most(1) or ["none stands out from the noise."]
            lines.append(f"  {label(key)}: {self._size(members[key])}; {most.strip()}")
            if risks := ChoroplethPresenter(whole[key]).risks:
                lines += [f"    {line}" for line in risks.lines()]
        if len(keys) < len(whole):
            lines.append(f"  A .csv file has these and the {len(whole) - len(keys):,} others.")
        return lines + (self._changes.lines() if self._changes else [])

    def promises(self) -> list[str]:
        return self.shared()[1]

    def shared(self) -> tuple[list[str], list[str]]:
        changes = self._changes.lines() if self._changes else []
        return [*self._opening(), *changes], super().shared()[1]

    def title(self) -> str:
        whole, drawn = self.release, self._drawn()
        what = SHOWN_AS.get(show_of(self._first.release), counting.things(whole).title())
        title = f"{what} in {self._districts()}{self._by()}"
        if self._drawn_change is None:
            return title + f"; the first {len(drawn)} groups are shown" * (len(drawn) < len(whole))
        if not drawn:
            title = f"{counting.things(whole).title()} in {self._districts()}"
        cut = len(self._drawn_change.change.pairs) > MOST_PANELS
        return (
            f"{title}: change {self._drawn_change.span()}"
            + f"; the first {MOST_PANELS} are shown" * cut
        )

    def remarks(self) -> list[str]:
        changes = self._drawn_change.remarks() if self._drawn_change else []
        intervals = self._first.remarks() if self._drawn() else []
        return [*counting.explained(self.release), *intervals, *changes]

    def fills(self) -> list[Fills]:
        changes = self._drawn_change.fills() if self._drawn_change else []
        if show_of(self._first.release) == "count":
            return changes + self._counts()
        risks = {key: ChoroplethPresenter(self.release[key]).risks for key in self._drawn()}
        per = max((own.per for own in risks.values() if own), default=None)
        return changes + [own.fills(label(key), per) for key, own in risks.items() if own]

    def _counts(self) -> list[Fills]:
        whole, keys = self.release, self._drawn()
        peaks = {key: whole[key].counts.max() for key in keys}
        # Noise alone is not worth a scale.
        clear = [max(1, peaks[key]) for key in keys if len(ChoroplethPresenter(whole[key]).clear())]
        top, least = max(clear, default=1), min(clear, default=1)
        scales = {
            key: min(len(_SCALES) - 1, int(max(0, math.log(top / max(peak, least), _APART))))
            for key, peak in peaks.items()
        }
        return [
            ChoroplethPresenter(whole[key]).filled(
                counting.label(whole) + _SCALES[scales[key]], label(key)
            )
            for key in sorted(keys, key=scales.__getitem__)
        ]

    def listings(self) -> list[Listing]:
        keys = self._keys(_MOST_GROUPS)
        most = min(MOST_LISTED, _MOST_CELLS // len(keys))
        tables = self._changes.listings() if self._changes else []
        for start in range(0, len(keys), _COLUMNS):
            own = keys[start : start + _COLUMNS]
            tables.append(listed([self.release[key] for key in own], list(map(label, own)), most))
        return tables

    def table(self) -> Table:
        whole = self.release
        groups = dict(zip(whole.by_columns, zip(*whole.labels, strict=True), strict=True))
        more = self._changes.fields() if self._changes else {}
        return table_of(whole, list(whole.values()), groups, more)

    @cached_property
    def _changes(self) -> Changes | None:
        whole = self.release
        change = whole.chosen if isinstance(whole, Compared) else usual_change(whole)
        return None if change is None else Changes(change)

    @property
    def _drawn_change(self) -> Changes | None:
        """To ask for risks, rates or counts is to ask for the groups' own maps."""
        whole = self.release
        return None if asked_show(whole) and not isinstance(whole, Compared) else self._changes

    @property
    def _first(self) -> ChoroplethPresenter:
        return ChoroplethPresenter(next(iter(self.release.values())))

    def _keys(self, most: int) -> list[Key]:
        """All the groups if they are so few, or else the first of those that are compared."""
        if len(self.release) <= most or self._changes is None:
            return list(self.release)[:most]
        return [key for pair in self._changes.change.pairs for key in pair][:most]

    def _drawn(self) -> list[Key]:
        """The groups whose counts are drawn. A chosen change, or that of two periods, is alone."""
        if self._drawn_change is None:
            return list(self.release)[:MOST_PANELS]
        whole, pairs = self.release, len(self._drawn_change.change.pairs)
        alone = isinstance(whole, Compared) or (whole.periods and len(whole) == 2 * pairs)
        return [] if alone or len(whole) + pairs > MOST_PANELS else list(whole)

    def _opening(self) -> list[str]:
        whole, first = self.release, self._first
        groups = counting.several(len(whole), "group")
        lines = [
            f"counts of {counting.things(whole)} in {self._districts()} and {groups}{self._by()}.",
            *counting.explained(whole),
            *first.outside(),
        ]
        missed = [own.elsewhere for own in whole.values() if ChoroplethPresenter(own).missed()]
        if missed:
            lines.append(f"The totals include about {sum(missed):,} that are in no district.")
        return [*lines, first.intervals()]

    def _districts(self) -> str:
        return counting.several(len(self._first.release.districts), "district")
