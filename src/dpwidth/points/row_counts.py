"""How many rows each person has, in bounded memory. It serves the data holder, never a release."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.store import Block, Points

#: Up to so many people all are counted. Of more, a share is known within 0.8% (one standard error).
MOST_PEOPLE = 2**12
# Those of SplitMix64, which takes no two keys to one.
_STIRS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


class RowCounts(NamedTuple):
    """A bottom-k sample: the people with the least scrambled keys, each with their exact count."""

    people: NDArray[np.uint64]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, keys: NDArray[np.int64] | None = None) -> "RowCounts":
        """From the key of each row."""
        scrambled = np.array(() if keys is None else keys, np.int64).view(np.uint64)
        for shift, factor in _STIRS:
            scrambled ^= scrambled >> np.uint64(shift)
            scrambled *= np.uint64(factor)
        people, rows = np.unique(scrambled, return_counts=True)
        # Copies, since a view would keep everyone in memory.
        return cls(people[:MOST_PEOPLE].copy(), rows[:MOST_PEOPLE].copy())

    @classmethod
    def joined(cls, parts: Sequence["RowCounts"]) -> "RowCounts":
        """Those of all the parts' rows together."""
        if not (parts := [part for part in parts if len(part.people)]):
            return cls.of()
        people = np.unique(np.concatenate([part.people for part in parts]))[:MOST_PEOPLE].copy()
        return cls(people, np.sum([part.rows_of(people) for part in parts], axis=0))

    def rows_of(self, people: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The counts of `people`, who must be the sample of some rows that include these."""
        rows = np.zeros(len(people), np.int64)
        _, theirs, ours = np.intersect1d(people, self.people, True, return_indices=True)
        rows[theirs] = self.rows[ours]
        return rows

    def outnumber(self, points: Points) -> bool:
        """Whether most people have more of these rows than of `points`. It takes up to one pass."""
        if not len(self.people):
            return False
        kept = points.fold(_of_block, RowCounts.joined)
        people = RowCounts.joined([self, kept]).people
        return 2 * int(np.count_nonzero(self.rows_of(people) > kept.rows_of(people))) > len(people)


def _of_block(block: Block) -> RowCounts:
    return RowCounts.of(block.person)
