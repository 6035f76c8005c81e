"""Hot spots by group: a scan for each, and one table of all their clusters."""

from typing import TYPE_CHECKING

from dpwidth.present import counting
from dpwidth.present.kinds.groups import GroupsPresenter
from dpwidth.present.kinds.hotspots import table_of

if TYPE_CHECKING:
    from dpwidth.present.district_tables import Table


class ScansPresenter(GroupsPresenter):
    tabular = True
    has_lengths = False

    def remarks(self) -> list[str]:
        return [
            *super().remarks(),
            "A p-value allows for chance, the privacy noise and the search within its group: at "
            "one rate everywhere, about one group in twenty has a cluster.",
        ]

    def table(self) -> "Table":
        whole = self.release
        groups = dict(zip(whole.by_columns, zip(*whole.labels, strict=True), strict=True))
        return table_of(whole, list(whole.values()), groups)

    def _subject(self) -> str:
        whole = self.release
        found = counting.several(sum(own.significant for own in whole.values()), "cluster")
        return (
            f"a scan for hot spots in {counting.several(len(whole), 'group')}{self._by()}: {found}"
        )
