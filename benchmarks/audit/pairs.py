"""Neighbouring tables, each pair placed so that one person moves many steps of a release at once.

Every table lies within [-1, 1] in each column. A pair is made for an adjacency: under "replace" the
person moves, unless the docstring says otherwise, and under "add-remove" table 0 lacks them.
"""

from typing import NamedTuple

import numpy as np
import shapely

#: The people at each of the twins' two spots, and the spots.
TWIN, WEST, EAST = 150, -0.9, 0.9
#: The sides of the rectangle that the roamer leaves.
SIDES = np.array([0.002, 0.1])
#: The length of the ledge, and the distance between people in the queue.
LEDGE, SPACING = 0.1, 1 / 16
#: The length of the crowd that the straggler is far from, and where its sentinel stands.
CROWD, SENTINEL = 0.9e-3, 1.45e-3
#: Districts with one of the villages each.
HALVES = (shapely.box(-1, -1, 0, 1), shapely.box(0, -1, 1, 1))
#: A population of twelve equal towns in a row, and the two that have outbreaks.
TOWNS = np.column_stack([np.linspace(WEST, EAST, 12), np.zeros(12), np.full(12, 1000)])
OUTBREAKS = TOWNS[[0, -1], :2]


class Table(NamedTuple):
    """Rows and their people's ids. Without ids each row is a person."""

    points: np.ndarray
    person: np.ndarray | None = None

    @property
    def ids(self):
        return np.arange(len(self.points)) if self.person is None else self.person

    @property
    def weights(self):
        """Each row's share of its person."""
        return 1 / np.bincount(self.ids)[self.ids]

    @property
    def people(self):
        return len(np.unique(self.ids))

    def outside(self, shape):
        """How many people have a row outside a released shape."""
        return len(np.unique(self.ids[~shape.contains(self.points)]))

    def held(self, shape):
        """How many people a released shape holds, each spread evenly over their rows."""
        return self.weights[shape.contains(self.points)].sum()


def stacked(tables):
    """The points, groups and ids of one table that has each of these as a group."""
    by = np.repeat(np.arange(len(tables)), [len(table.points) for table in tables])
    ids = np.concatenate([table.ids for table in tables]) * len(tables) + by
    return (
        np.vstack([table.points for table in tables]),
        by,
        None if tables[0].person is None else ids,
    )


class Pair(NamedTuple):
    """Two tables, and the rows of the person in whom they differ, on each."""

    tables: tuple[Table, Table]
    rows: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, rest, first, second, person=None):
        """Everyone else with their ids, and that person's rows. If `first` is None, no rows."""
        rest = np.asarray(rest, float).reshape(len(rest), -1)
        rows = [np.reshape([] if x is None else x, (-1, rest.shape[1])) for x in (first, second)]
        ids = [
            None if person is None else np.append(person, np.full(len(own), max(person) + 1))
            for own in rows
        ]
        return cls(tuple(map(Table, (np.vstack([rest, own]) for own in rows), ids)), tuple(rows))

    def in_two_groups(self, coin):
        """As `stacked`, with one table as both groups. Only the person has rows in both."""
        table = self.tables[coin]
        points, by, person = stacked([Table(table.points, table.ids)] * 2)
        own = np.arange(len(table.points)) >= len(table.points) - len(self.rows[coin])
        return points, by, np.where(np.tile(own, 2), -1, person)


def _moving(adjacency, rows):
    return rows if adjacency == "replace" else None


def twins(adjacency):
    """The person evens two clusters. That changes how many a thin slab leaves out, where it goes,
    and the certificate."""
    rest = np.repeat([WEST, EAST], [TWIN + 1, TWIN])
    return Pair.of(rest, _moving(adjacency, WEST), EAST)


def rivals(adjacency):
    """The person decides which of two clusters is the larger, and so which half a shape holds.
    They have ids, since only then has the share a certificate of its own."""
    return Pair.of(np.repeat([WEST, EAST], 300), _moving(adjacency, WEST), EAST, np.arange(600))


def ledge(adjacency, level):
    """A cluster, and as many people on a short ledge. With the person in the cluster, a slab as
    wide as the ledge leaves out one more than `level`, and a thinner one no more than that."""
    rest = np.append(np.full(level, WEST), EAST - LEDGE * (np.arange(level + 1) % 2))
    return Pair.of(rest, _moving(adjacency, EAST), WEST)


def roamer(adjacency):
    """Everyone has a row at each corner of a thin rectangle. The person has rows far from it, which
    every side and the certificate must leave out."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * SIDES
    rest, person = np.tile(corners, (200, 1)), np.repeat(np.arange(200), 4)
    far = [[WEST, WEST], [WEST, EAST], [EAST, EAST]]
    return Pair.of(rest, _moving(adjacency, corners), far, person)


def straggler(adjacency):
    """A slab can hold 99% of table 0 without the sentinel, who stands just off the crowd. Once the
    person is added far away, it cannot. It is for "add-remove".

    A few of the crowd have one row in 64 far away too. They swell `max_outside`, so that
    `min_coverage` comes from its own certificate.
    """
    crowd = np.append(np.tile([0, CROWD], 48)[:95], SENTINEL)
    strays = np.tile(np.append(np.zeros(63), EAST), 4)
    person = np.append(np.arange(96), np.repeat(96 + np.arange(4), 64))
    return Pair.of(np.append(crowd, strays), None, WEST, person)


def queue(adjacency):
    """People stand in single file, and the person heads the queue. Peeling then stops one place
    sooner. It is for "add-remove"."""
    places = np.arange(-14, 15).clip(min=0)
    rest = np.column_stack([(places + 0.25) * SPACING, np.zeros(len(places))])
    return Pair.of(rest, None, [15.25 * SPACING, 0])


def fringe(adjacency, people):
    """The person stands off a ring of people, where an outline may or may not reach for nobody."""
    turns = np.linspace(0, 2 * np.pi, people, endpoint=False)
    ring = 0.3 * np.column_stack([np.cos(turns), np.sin(turns)])
    return Pair.of(ring, _moving(adjacency, [-0.43, 0]), [0.43, 0])


def patient(adjacency, columns):
    """The person's last column is far above a cloud. They move the ranks of its tails, and the
    certificate. Under "replace" they come from far below it."""
    rest = np.random.default_rng(0).uniform(-0.3, 0.3, (200, columns))
    up = np.eye(columns)[-1]
    return Pair.of(rest, _moving(adjacency, WEST * up), EAST * up)


def villages(adjacency):
    """The person is in one of two villages, which a map counts in different cells."""
    spots = [[-0.6, -0.3], [0.7, 0.4]]
    return Pair.of(np.repeat(spots, 6, axis=0), _moving(adjacency, spots[0]), spots[1])


def hermit(adjacency):
    """The person, who is added under either adjacency, has three rows near a hamlet of six. They
    are in one cell of a map."""
    spot = np.array([0.3, 0.6])
    return Pair.of([spot] * 6, None, spot + 0.01 * np.eye(3, 2), np.arange(6))


def outbreaks(adjacency):
    """The person is a case in one of two outbreaks, which are so plain that a scan reports both."""
    rest = TOWNS[:, :2].repeat([60, *[5] * 10, 60], axis=0)
    return Pair.of(rest, _moving(adjacency, OUTBREAKS[0]), OUTBREAKS[1])


def extremes(adjacency):
    """Everyone is on one bound of a column or the other, so all histograms count the same piles.
    The person, who is added under either adjacency, joins the smaller."""
    return Pair.of(np.repeat([-1, 1], [150, 40]), None, 1)
