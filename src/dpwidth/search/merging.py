"""People whose rows are at the same points are inside the same slabs, so one can stand for all."""

from typing import NamedTuple

import numpy as np

from dpwidth.points.passes.extremes import Rows
from dpwidth.terms.arrays import Ints

# Any odd number serves. Hashes only bring likely equals together, and equality is then checked.
_MIXER = 0x5851F42D4C957F2D


class Merged(NamedTuple):
    """Rows of people numbered from 0. Person i stands for `counts[i]` of the original people."""

    points: Ints
    person: Ints
    counts: Ints

    @classmethod
    def of(cls, rows: Rows) -> "Merged":
        # People are numbered by their first rows, so that no seeded release depends on their ids.
        person = np.unique(_first_with(rows.person), return_inverse=True)[1].astype(np.int64)
        size = len(person)
        spot = first_equal(rows.points)
        if (spot == np.arange(size)).all():
            return cls(rows.points, person, np.ones(person.max(initial=-1) + 1, np.int64))
        # Each person's distinct points, in order.
        pairs = np.sort(person * size + spot)
        person, spot = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        leader = _first_alike(person, spot)
        leads = leader == np.arange(len(leader))
        kept = leads[person]
        numbers, counts = np.cumsum(leads) - 1, np.bincount(leader, minlength=len(leader))
        return cls(rows.points[spot[kept]], numbers[person[kept]], counts[leads])


def first_equal(points: Ints) -> Ints:
    """For each point, the place of an equal one; nearly always the first."""
    hashes = np.zeros(len(points), np.int64)
    for column in points.T:
        hashes = _mixed(hashes + column)
    first = _first_with(hashes)
    return np.where((points == points[first]).all(axis=1), first, np.arange(len(points)))


def _first_alike(person: Ints, spot: Ints) -> Ints:
    """For each person, one with the same spots who is their own answer. Both arrays are sorted."""
    sizes = np.bincount(person)
    starts = np.cumsum(sizes) - sizes
    first = _first_with(np.add.reduceat(_mixed(_mixed(spot + 1)), starts))
    first = np.where(sizes == sizes[first], first, np.arange(len(sizes)))
    theirs = spot[np.arange(len(spot)) + (starts[first] - starts)[person]]
    return np.where(np.logical_and.reduceat(spot == theirs, starts), first, np.arange(len(sizes)))


def _first_with(hashes: Ints) -> Ints:
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    return first[kind]


def _mixed(values: Ints) -> Ints:
    product = values * _MIXER
    return product ^ (product >> 29)
