"""Which listed group each row is in.

A cell is matched to the list by the rule for ids, so that neither the column's type nor any other
row has a say in it: 7, 7.0 and "007" are one group.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import one_by_one, refuse_rounded_labels, rounded_keys
from dpwidth.terms.arrays import Ints
from dpwidth.terms.groups import Grouping


class Grouped(NamedTuple):
    """What `by_group` hands to a call in place of the points."""

    points: Any
    #: A column's name, or one group for each row.
    by: Any
    grouping: Grouping


class Listing(NamedTuple):
    """The listed groups' keys, rising, and their places in the list."""

    keys: Ints
    places: NDArray[np.int32]
    #: The place of the group that takes the rows with an empty cell, or -1.
    blank: int
    #: The keys of cells that may be a listed number, rounded, and the column as messages call it.
    rounded: Ints
    column: str

    @classmethod
    def of(cls, grouping: Grouping) -> Self:
        """It raises if a row could be in two of the groups."""
        names, found = grouping.names, one_by_one(grouping.names)
        places: dict[int | None, int] = {}
        for place, key in enumerate(found.keys.tolist()):
            if (first := places.setdefault(None if found.missing[place] else key, place)) != place:
                earlier, name = repr(names[first]), repr(names[place])
                also = "" if earlier == name else f", since {earlier} is read alike"
                raise ValueError(f"the group {name} is listed twice{also}: list each once")
        blank = places.pop(None, -1)
        keys = np.array(list(places), np.int64)
        order = np.argsort(keys)
        listed = np.array(list(places.values()), np.int32)[order]
        column = "the column of groups" + ("" if grouping.by is None else f" {grouping.by!r}")
        return cls(keys[order], listed, blank, rounded_keys(names), column)

    def placed(self, batch: Batch) -> Batch:
        """A batch whose one label names each row's group, with the groups' places instead."""
        [cells] = batch.labels
        refuse_rounded_labels(cells, self.rounded, self.column)
        places = np.full(len(cells.keys), -1, np.int32)
        if len(self.keys):
            nearest = np.searchsorted(self.keys[:-1], cells.keys)
            np.copyto(places, self.places[nearest], where=self.keys[nearest] == cells.keys)
        places[cells.missing] = self.blank
        return batch._replace(labels=(), group=places)


def placed(batches: Iterable[Batch], listing: Listing | None) -> Iterable[Batch]:
    """The batches with each row's group, if there is a list."""
    return batches if listing is None else map(listing.placed, batches)
