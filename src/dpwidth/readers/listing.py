"""Which listed group each row is in.

In a file, text is matched as text. In a frame, one cell can change the type of all the others, so a
cell is matched by the rule for ids: 7, 7.0 and "007" are one group. With several columns, each is
matched to its own list.
"""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, Cells, Ids
from dpwidth.readers.cutting import CutPlacer
from dpwidth.readers.dates.placing import PeriodPlacer
from dpwidth.readers.id_keys import one_by_one, places_of, refuse_rounded_labels, rounded_keys
from dpwidth.readers.ids import spelling
from dpwidth.readers.matching import Matcher, is_fraction, plain
from dpwidth.readers.roles import in_role
from dpwidth.readers.unplaced import Unplaced
from dpwidth.terms.by import column_of
from dpwidth.terms.cuts import Cut
from dpwidth.terms.grouping import Grouping, Name
from dpwidth.terms.periods import Period


class Grouped(NamedTuple):
    """What `by_group` hands to a call in place of the points."""

    points: Any
    #: For each column of the grouping, its name or its value in each row.
    sources: tuple[Any, ...]
    grouping: Grouping

    @property
    def keyed(self) -> dict[str, Any]:
        """The sources, by what messages call them."""
        is_list, columns = self.grouping.is_list, self.grouping.columns
        return {
            in_role(f"by[{place}]" if is_list else "by", columns[place]): source
            for place, source in enumerate(self.sources)
        }


class Listing:
    """The lists of groups, and what is seen of the cells. It raises if a group is listed twice.

    Args:
        in_file: Whether the rows come from files, or else from a frame.
        keep_going: Whether to go on where the rows were probably misread.
        command: Whether messages offer the command's flags, or else keywords.
    """

    def __init__(
        self, grouping: Grouping, *, in_file: bool, keep_going: bool = False, command: bool = False
    ) -> None:
        self._grouping, self._keep_going = grouping, keep_going
        self._placers: list[Any] = []
        for column, names in zip(grouping.columns, grouping.lists, strict=True):
            name = "" if column_of(column) is None else f" {column_of(column)!r}"
            placer: Any
            if isinstance(column, Period):
                label = f"the column of dates{name}"
                placer = PeriodPlacer(column, label, keep_going=keep_going, command=command)
            elif isinstance(column, Cut):
                placer = CutPlacer(column, f"the column to cut{name}", command=command)
            else:
                placer = (_InFile if in_file else _InFrame)(names, f"the column of groups{name}")
            self._placers.append(placer)

    @property
    def labels(self) -> list[str]:
        """The columns to read from a file."""
        return [in_role(column_of(column), column) for column in self._grouping.columns]

    @property
    def values(self) -> dict[str, Sequence[str]]:
        """What a file's columns of names are compared with."""
        pairs = zip(self.labels, self._placers, strict=True)
        return {label: each.matcher.values for label, each in pairs if isinstance(each, _InFile)}

    @property
    def seen(self) -> list[Any]:
        """What is noted of each column's cells, which fills as they are placed."""
        return [placer.seen for placer in self._placers]

    def placed(self, batch: Batch) -> Batch:
        """A batch with a label for each column, with the groups' places instead."""
        group, *others = (p.places(c) for p, c in zip(self._placers, batch.labels, strict=True))
        for places, size in zip(others, self._grouping.shape[1:], strict=True):
            group = np.where((group < 0) | (places < 0), np.int32(-1), group * size + places)
        return batch._replace(labels=(), group=group)

    def update(self, seen: Sequence[Any]) -> None:
        """Add what a copy has `seen` of other rows."""
        for ours, theirs in zip(self.seen, seen, strict=True):
            ours.update(theirs)

    def refuse_misreading(self) -> None:
        """Once all rows are placed, raise if they were probably misread."""
        for placer in () if self._keep_going else self._placers:
            placer.refuse_misreading()

    @property
    def unplaced(self) -> list[Unplaced]:
        """The columns in which some rows have no date or no number."""
        return [seen for seen in self.seen if isinstance(seen, Unplaced) and seen.flawed]

    def warn_of_unread(self) -> None:
        """Tell a program's author of cells that were not understood, before the charge."""
        for seen in self.unplaced:
            if seen.unread:
                warnings.warn(f"confidential, do not publish: {seen.note()}", stacklevel=2)


class _InFrame:
    """It raises if a row could be in two of the groups, or an empty cell in a named one."""

    def __init__(self, names: Sequence[Name], column: str) -> None:
        self.seen = set[None]()
        found = one_by_one(names)
        # The keys of cells that may be a listed number, rounded.
        self._rounded, self._column = rounded_keys(names), column
        # Each listed key's place, and that of the group that takes the rows with an empty cell.
        self._places: dict[int, int] = {}
        self._blank = -1
        for place, (name, key) in enumerate(zip(names, found.keys.tolist(), strict=True)):
            if not found.missing[place]:
                first = self._places.setdefault(key, place)
            elif name is None or not plain(str(name)):
                first = self._blank = place if self._blank < 0 else self._blank
            else:
                raise ValueError(
                    f"the group {name!r} cannot be told from an empty cell, since loaders turn one "
                    "into the other: rename it in the column and the list, or list None for both"
                )
            if first != place:
                raise _listed_twice(names[first], name)

    def places(self, cells: Ids) -> NDArray[np.int32]:
        refuse_rounded_labels(cells, self._rounded, self._column)
        places = places_of(cells, self._places)
        places[cells.missing] = self._blank
        return places

    def refuse_misreading(self) -> None:
        """A frame's cells match in any spelling."""


class _InFile:
    def __init__(self, names: Sequence[Name], column: str) -> None:
        texts = ["" if name is None else str(name) for name in names]
        self.matcher = Matcher(texts, [isinstance(name, str) for name in names], column)
        self.seen = self.matcher.sightings
        if both := self.matcher.overlap():
            raise _listed_twice(*(names[place] for place in both))

    def places(self, cells: Cells) -> NDArray[np.int32]:
        if both := self.matcher.confused(cells):
            raise ValueError(
                f"{self.matcher.column} has cells that are not text, in which {both[0]!r} and "
                f"{both[1]!r} are one value: store the column as text, or list one of the two"
            )
        return self.matcher.places(cells)

    def refuse_misreading(self) -> None:
        """Raise if unlisted cells look like a group that has no rows, or are its name respelled."""
        if not (near := self.matcher.near_miss(_is_respelled)):
            return
        name, cell = near
        if self.matcher.has_matched(name):
            raise ValueError(
                f"the group {name!r} is also written another way, so nothing was spent "
                f"(confidential: some rows have {cell!r}): write it one way, or list both"
            )
        raise ValueError(
            f"no row is in the group {name!r}, so nothing was spent (confidential: some have "
            f"{cell!r}): list it as the table writes it, or add --keep-going"
        )


def _is_respelled(name: str, cell: str) -> bool:
    """One person's empty cell makes a writer save 7.0 for everyone else in that file or block."""
    return spelling(name) is not None and spelling(name) == spelling(cell) and not is_fraction(name)


def placed(batches: Iterable[Batch], listing: Listing | None) -> Iterable[Batch]:
    """The batches with each row's group, if there is a list."""
    return batches if listing is None else map(listing.placed, batches)


def _listed_twice(earlier: Any, name: Any) -> ValueError:
    if repr(earlier) == repr(name):
        return ValueError(f"the group {name!r} is listed twice: list each once")
    return ValueError(
        f"the group {name!r} is listed twice, since {earlier!r} is read alike: list one of them, "
        "or rename one in the column and the list"
    )
