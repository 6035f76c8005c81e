"""All small tables, and all the ways in which one person can change them."""

import itertools
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.grid import Grid
from dpwidth.points.store import Block, MemoryPoints

#: Coordinates run from -4 to 4, and a direction's entries are -1, 0 or 1.
LINE, PLANE = (Grid(((-1.0, 1.0),) * size, 8, 1) for size in (1, 2))


class World(NamedTuple):
    """Every table of up to `most` people. Each is one of `persons`, which are tuples of rows."""

    grid: Grid
    persons: list
    most: int
    by_person: bool = True
    #: If there are groups, a row ends with the number of its group.
    groups: int | None = None
    #: Larger tables, which one more person joins too. Some losses are met only among many.
    crowds: tuple = ()

    def by_row(self):
        """The same without ids, and so without those who have several rows."""
        return self._replace(persons=[p for p in self.persons if len(p) == 1], by_person=False)

    def changes(self):
        """Each (account of `Loss`, table before, table after), the smallest tables first."""
        small = (
            rest
            for size in range(self.most)
            for rest in itertools.combinations_with_replacement(sorted(self.persons), size)
        )
        for rest in (*small, *map(tuple, self.crowds)):
            larger = [tuple(sorted([*rest, person])) for person in self.persons]
            yield from (("join", rest, table) for table in larger)
            yield from (("leave", table, rest) for table in larger)
            yield from (("replace", *pair) for pair in itertools.permutations(larger, 2))

    def points(self, table):
        """The rows in two blocks, so that a person with several is in both."""
        size = self.grid.dimension
        rows = [(number, *row) for number, person in enumerate(table) for row in person]
        rows = np.array(rows, np.int64).reshape(-1, 1 + size + bool(self.groups))
        blocks = [
            Block(
                np.ascontiguousarray(part[:, 1 : 1 + size].T, np.int32),
                part[:, 0].copy() if self.by_person else None,
                group=part[:, -1].astype(np.int32) if self.groups else None,
            )
            for part in (rows[::2], rows[1::2])
        ]
        return MemoryPoints.of(self.grid, blocks)


def on_line(*persons, most, crowds=()):
    """A world whose persons are lists of places on the line. In a crowd each has one place."""
    crowds = tuple([((x,),) for x in crowd] for crowd in crowds)
    return World(LINE, [tuple((x,) for x in places) for places in persons], most, crowds=crowds)
