"""Heat maps by group. With a population they are drawn as risks or rates, on one scale."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dpwidth.present.fills import Fills
from dpwidth.present.kinds.groups import GroupsPresenter, label
from dpwidth.present.kinds.heatmap import HeatmapPresenter
from dpwidth.present.presenter import MOST_PANELS
from dpwidth.present.risks import Risks
from dpwidth.releases.views import show_of
from dpwidth.terms.grouping import Key


class HeatmapsPresenter(GroupsPresenter):
    def shared(self) -> tuple[list[str], list[str]]:
        # The remarks on colours belong under the picture.
        return GroupsPresenter(self.release).shared()

    def remarks(self) -> list[str]:
        return super().remarks() + next((own.remarks() for own in self._risks.values()), [])

    def fills(self) -> list[Fills]:
        if not self._risks:
            return []
        per = max(own.per for own in self._risks.values())
        drawn = {key: own.fills(label(key), per) for key, own in self._risks.items()}
        one = next(iter(drawn.values()))
        blank = replace(
            one, values=np.full(len(one.areas), np.nan), marked=None, low=None, high=None
        )
        return [
            drawn.get(key) or replace(blank, title=f"{label(key)}: too few to show")
            for key in list(self.release)[:MOST_PANELS]
        ]

    @cached_property
    def _risks(self) -> dict[Key, Risks]:
        shown = list(self.release.items())[:MOST_PANELS]
        found = {key: HeatmapPresenter(own).risks for key, own in shown if show_of(own) != "count"}
        return {key: own for key, own in found.items() if own is not None}
