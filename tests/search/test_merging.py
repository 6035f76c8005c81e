"""Merged people stand for the same sets of points, as often as the table has them."""

from collections import Counter

import numpy as np
import pytest

from dpwidth.points.passes.extremes import Rows
from dpwidth.search import merging


def sets_of(points, person):
    return [frozenset(map(tuple, points[person == each].tolist())) for each in np.unique(person)]


@pytest.mark.parametrize("colliding", [False, True])
@pytest.mark.parametrize("people", [1, 40, 10**9])
@pytest.mark.parametrize(("size", "values"), [(0, 2), (1, 2), (90, 2), (90, 4), (90, 2**27)])
def test_merging_keeps_every_persons_points(size, values, people, colliding, monkeypatch):
    if colliding:
        monkeypatch.setattr(merging, "_mixed", lambda values: values & 1)
    rng = np.random.default_rng(size)
    points, person = rng.integers(0, values, (size, 2)), rng.integers(-people, 0, size)
    merged = merging.Merged.of(Rows(points, person, np.arange(size)))
    found = Counter()
    for each, count in zip(sets_of(merged.points, merged.person), merged.counts, strict=True):
        found[each] += count
    assert found == Counter(sets_of(points, person))
    assert np.array_equal(np.unique(merged.person), np.arange(len(merged.counts)))
    assert colliding or len(found) == len(merged.counts)
