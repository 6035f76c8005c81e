"""Balls that stand for many rows each. An interval that holds a ball holds all of its rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.passes.extremes import Rows
from dpwidth.search.merging import first_equal
from dpwidth.terms.arrays import Floats, Ints


class Spots(NamedTuple):
    """Each ball's offset from the search's centre, that offset's length, and its own radius.

    A radius of 0 marks a point with so many people that every interval that fits must hold it.
    """

    offsets: Floats
    distances: Floats
    radii: Floats

    @classmethod
    def at(cls, offsets: Ints, radius: float = 0.0) -> "Spots":
        floats = offsets.astype(np.float64, order="C")
        return cls(floats, np.linalg.norm(floats, axis=1), np.full(len(floats), radius))

    @classmethod
    def around(cls, points: Ints, centre: Ints) -> "Spots":
        """One ball that holds these points, with a radius that is rounded up and never 0."""
        middle = points.sum(axis=0) // len(points)
        radius = float(np.linalg.norm(points - middle, axis=1).max())
        return cls.at(middle[None] - centre, radius + 2.0**-10)

    @staticmethod
    def join(parts: Sequence["Spots"]) -> "Spots":
        return Spots(*map(np.concatenate, zip(*parts, strict=True)))


def numbered(person: Ints) -> Ints:
    """The same people, numbered from 0 in order."""
    return np.unique(person, return_inverse=True)[1].astype(np.int64)


def tied(rows: Rows, depth: int) -> tuple[Ints, NDArray[np.bool_]]:
    """Points that `depth` or more people share, and which rows lie at one of them."""
    twin, size = first_equal(rows.points), len(rows.points)
    visits = np.sort(numbered(rows.person) * size + twin)
    visits = visits[np.diff(visits, prepend=-1) > 0]
    shared = np.bincount(visits % size, minlength=size) >= depth
    return rows.points[shared], shared[twin]
