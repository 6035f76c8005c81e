"""Which listed group each row is in.

In a file, text is matched as text. In a frame, one cell can change the type of all the others, so a
cell is matched by the rule for ids: 7, 7.0 and "007" are one group.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from dpwidth.points.batches import Batch, Cells, Ids
from dpwidth.readers.id_keys import one_by_one, places_of, refuse_rounded_labels, rounded_keys
from dpwidth.readers.ids import spelling
from dpwidth.readers.matching import Matcher, is_fraction, plain
from dpwidth.terms.arrays import Ints
from dpwidth.terms.grouping import Grouping


class Grouped(NamedTuple):
    """What `by_group` hands to a call in place of the points."""

    points: Any
    #: A column's name, or one group for each row.
    by: Any
    grouping: Grouping


class Listing(NamedTuple):
    """The list of groups, for a frame."""

    #: Each listed key's place in the list.
    places: dict[int, int]
    #: The place of the group that takes the rows with an empty cell, or -1.
    blank: int
    #: The keys of cells that may be a listed number, rounded, and the column as messages call it.
    rounded: Ints
    column: str

    @classmethod
    def of(cls, grouping: Grouping) -> Self:
        """It raises if a row could be in two of the groups, or an empty cell in a named one."""
        names, found = grouping.names, one_by_one(grouping.names)
        places: dict[int, int] = {}
        blank = -1
        for place, (name, key) in enumerate(zip(names, found.keys.tolist(), strict=True)):
            if not found.missing[place]:
                first = places.setdefault(key, place)
            elif name is None or not plain(str(name)):
                first = blank = place if blank < 0 else blank
            else:
                raise ValueError(
                    f"the group {name!r} cannot be told from an empty cell, since loaders turn one "
                    "into the other: rename it in the column and the list, or list None for both"
                )
            if first != place:
                raise _listed_twice(names[first], name)
        return cls(places, blank, rounded_keys(names), _column(grouping))

    def placed(self, batch: Batch) -> Batch:
        """A batch whose one label names each row's group, with the groups' places instead."""
        [cells] = batch.labels
        assert isinstance(cells, Ids)
        refuse_rounded_labels(cells, self.rounded, self.column)
        places = places_of(cells, self.places)
        places[cells.missing] = self.blank
        return batch._replace(labels=(), group=places)


class FileListing:
    """The list of groups, for files. It raises if a group is listed twice."""

    def __init__(self, grouping: Grouping) -> None:
        names = ["" if name is None else str(name) for name in grouping.names]
        literal = [isinstance(name, str) for name in grouping.names]
        self.matcher = Matcher(names, literal, _column(grouping))
        if both := self.matcher.overlap():
            raise _listed_twice(*(grouping.names[place] for place in both))

    def placed(self, batch: Batch) -> Batch:
        """A batch whose one label names each row's group, with the groups' places instead."""
        [cells] = batch.labels
        assert isinstance(cells, Cells)
        if both := self.matcher.confused(cells):
            raise ValueError(
                f"{self.matcher.column} has cells that are not text, in which {both[0]!r} and "
                f"{both[1]!r} are one value: store the column as text, or list one of the two"
            )
        return batch._replace(labels=(), group=self.matcher.places(cells))

    def refuse_near_miss(self) -> None:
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


def placed(batches: Iterable[Batch], listing: Listing | FileListing | None) -> Iterable[Batch]:
    """The batches with each row's group, if there is a list."""
    return batches if listing is None else map(listing.placed, batches)


def _column(grouping: Grouping) -> str:
    return "the column of groups" + ("" if grouping.by is None else f" {grouping.by!r}")


def _listed_twice(earlier: Any, name: Any) -> ValueError:
    if repr(earlier) == repr(name):
        return ValueError(f"the group {name!r} is listed twice: list each once")
    return ValueError(
        f"the group {name!r} is listed twice, since {earlier!r} is read alike: list one of them, "
        "or rename one in the column and the list"
    )
