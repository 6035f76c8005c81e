"""The kernels' partial sort against a plain one."""

import numpy as np
import pytest

from dpwidth.search.slab.problem import Problem
from dpwidth.search.slab.ranking import rank_people
from dpwidth.search.slab.scratch import Scratch

KEYS = {
    "even": lambda rng, size: rng.uniform(-1e9, 1e9, size),
    "skewed": lambda rng, size: rng.standard_cauchy(size) * 1e6,
    "tied": lambda rng, size: rng.integers(0, 1 + size // 5, size) * 1e3,
    "close": lambda rng, size: 2.0**60 + rng.integers(0, 9, size) * 256,
    "equal": lambda rng, size: np.zeros(size),
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("size", [0, 1, 13, 33, 700])
def test_the_highest_people_come_first_and_once(kind, size):
    rng = np.random.default_rng(size)
    work = Scratch.of(Problem(None, None, np.arange(size), np.ones(size, int), None, 0, 0))
    for depth in (1, 20, 400, 1000):
        for person in (np.arange(size), rng.integers(0, 1 + size // 2, size)):
            keys, highest = KEYS[kind](rng, size), {}
            for key, owner in sorted(zip(keys.tolist(), person.tolist(), strict=True)):
                highest[owner] = key
            work.keys[:size], work.owners[:size] = keys, person
            rank_people(work, 0, size, depth)
            best, who = work.best[0, : work.found[0]], work.who[0, : work.found[0]]
            assert np.array_equal(best, sorted(highest.values(), reverse=True)[:depth])
            assert np.array_equal(best, [highest[owner] for owner in who])
            assert np.array_equal(work.rank[0, who], np.arange(len(who)))


def test_a_list_ends_once_it_stands_for_enough_people():
    work = Scratch.of(Problem(None, None, np.arange(4), np.array([5, 1, 3, 2]), None, 0, 0))
    for depth, found in [(1, 1), (2, 1), (3, 2), (5, 2), (6, 3), (7, 4), (99, 4)]:
        work.keys[:4], work.owners[:4] = range(4), range(4)
        rank_people(work, 1, 4, depth)
        assert work.before[1, : work.found[1] + 1].tolist() == [0, 2, 5, 6, 11][: found + 1]
