"""Awkward rows on shrunken grids, and planted faults that more than one check must catch."""

import numpy as np
import pytest

from dpwidth.search.score import Profile

from support import twins
from support.steering import SETTINGS

#: Dimension, steps and reach.
GRIDS = [(1, 32, 3), (2, 4, 2), (2, 32, 16), (3, 16, 4), (4, 8, 1)]
settings = pytest.mark.parametrize("setting", SETTINGS)
grids = pytest.mark.parametrize("size", GRIDS, ids=str)


def cases(size):
    """Each kind of awkward rows, as rows and as people: (grid, rows, person, rng)."""
    grid, rng = twins.small_grid(*size), np.random.default_rng(size)
    for kind in twins.KINDS:
        rows = twins.awkward_rows(kind, grid, 24, rng)
        for person in (None, rng.integers(0, 10, len(rows))):
            yield grid, rows, person, rng


def count_twice(monkeypatch):
    """A fault: a person who is outside on both sides counts as two."""
    runs = Profile.runs

    def twice(self, *terms):
        return runs(self._replace(bottoms=[(h, ~person) for h, person in self.bottoms]), *terms)

    monkeypatch.setattr(Profile, "runs", twice)
