"""Every store parts its rows among groups as a plain loop over people does."""

from collections import defaultdict

import dask
import numpy as np
import pytest
from distributed import Client

from dpwidth import SourceChangedError
from dpwidth.points import disk, store
from dpwidth.points.batches import Batch, Ids
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Reason, take_in_batches
from dpwidth.points.passes.homes import at_home, own_group
from dpwidth.terms.bounds import Domain

from support.clusters import local_cluster

ROWS, GROUPS = 600, 5
DOMAIN = Domain.checked([(0, ROWS)])
_rng = np.random.default_rng(0)
PERSON = _rng.integers(-(2**63), 2**63, 200)[_rng.integers(200, size=ROWS)]
# Group 3 is empty, and -1 is unlisted.
GROUP = _rng.choice([-1, 0, 1, 2, 4], ROWS, p=[0.1, 0.5, 0.3, 0.09, 0.01]).astype(np.int32)


def batches(by_person, group=GROUP):
    ids = Ids(PERSON, np.zeros(ROWS, bool)) if by_person else None
    whole = Batch([np.arange(ROWS)], ids, group=group)
    return [whole.rows(slice(*ends)) for ends in [(0, 7), (7, 7), (7, 300), (300, ROWS)]]


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(processes=False) as cluster:
        yield cluster


@pytest.fixture(params=["memory", "disk", "cluster"])
def take_in(request, monkeypatch):
    monkeypatch.setattr(store, "_ENOUGH_ROWS", 20)
    if request.param == "cluster":
        with Client(request.getfixturevalue("cluster")):
            yield lambda by_person: take_in_parts(
                DOMAIN,
                lambda i: ([batches(by_person)[i]], None),
                [(i,) for i in range(4)],
                by_person,
            )[0]
    else:
        monkeypatch.setattr(disk, "MOST_BYTES", 2**29 if request.param == "memory" else 500)
        yield lambda by_person: take_in_batches(batches(by_person), DOMAIN)


def rows_in(points):
    """Each row's number in the table, which is its coordinate. It checks the blocks' numbers."""
    blocks = points.fold(lambda block: block, list)
    sizes = [len(block) for block in blocks]
    assert ([b.first for b in blocks], points.rows) == ([0, *np.cumsum(sizes[:-1])], sum(sizes))
    rows = np.hstack([block.axes for block in blocks])[0] * float(points.grid.step) + ROWS / 2
    rows = rows.round().astype(int).tolist()
    if points.by_person:
        assert np.concatenate([block.person for block in blocks]).tolist() == PERSON[rows].tolist()
    return rows


def test_without_people_each_row_is_in_its_own_group(take_in):
    intake = take_in(False)
    assert intake.dropped == {Reason("unlisted"): (GROUP < 0).sum()}
    found = map(rows_in, intake.points.parted(GROUPS, own_group))
    assert list(found) == [np.flatnonzero(group == GROUP).tolist() for group in range(GROUPS)]


def test_a_person_keeps_their_rows_in_the_picked_group(take_in):
    def pick(sizes):
        return np.arange(len(sizes)) % sizes

    people = defaultdict(set)
    for row in np.flatnonzero(GROUP >= 0):
        people[PERSON[row]].add(GROUP[row])
    rovers = [who for who, groups in people.items() if len(groups) > 1]
    picks = dict(zip(rovers, pick([len(people[who]) for who in rovers]), strict=True))
    home = {who: sorted(groups)[picks.get(who, 0)] for who, groups in people.items()}
    expected = [
        [row for row in range(ROWS) if GROUP[row] == group == home.get(PERSON[row])]
        for group in range(GROUPS)
    ]
    assert list(map(rows_in, at_home(take_in(True).points, GROUPS, pick))) == expected


def test_a_partition_that_comes_back_with_other_groups_stops_the_run():
    readings = iter([GROUP, np.where(GROUP == 4, 3, GROUP)])

    def intake():
        read = batches(False, next(readings))
        return take_in_parts(DOMAIN, lambda: (read, None), [()], False)[0].points

    with dask.config.set(scheduler="sync"):
        first, second = intake(), intake()
        object.__setattr__(first, "parts", second.parts)
        with pytest.raises(SourceChangedError):
            next(at_home(first, GROUPS, None))
