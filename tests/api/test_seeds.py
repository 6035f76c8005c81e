"""One seed gives one release. Without a seed, nothing shares noise.

Two independent slabs of no rows have the same direction with probability under 2^-30.
"""

import multiprocessing
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dpwidth

SQUARE = [(0, 1), (0, 1)]
POINTS = np.random.default_rng(0).uniform(size=(2000, 2)) * [1, 0.01]
IDS = [f"person {row % 1500}" for row in range(2000)]


def fresh_direction(_=None):
    return tuple(dpwidth.slab([], SQUARE, 1).direction)


def test_one_seed_gives_one_release_in_any_thread():
    with ThreadPoolExecutor(3) as pool:
        a, b, c, d = pool.map(lambda seed: dpwidth.slab(POINTS, SQUARE, 1, seed=seed), [0, 0, 0, 1])
    assert a == b == c != d
    assert a.seeded


def test_one_seed_gives_one_release_in_another_process(tmp_path):
    np.savez(tmp_path / "rows.npz", points=POINTS, ids=IDS)
    script = (
        "import numpy, dpwidth; rows = numpy.load('rows.npz');"
        f"print(dpwidth.slab(rows['points'], {SQUARE}, 1, person=rows['ids'], seed=7).to_json())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123", "NUMBA_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    here = dpwidth.slab(POINTS, SQUARE, 1, person=IDS, seed=7)
    assert printed.decode().splitlines() == here.to_json().splitlines()


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box, dpwidth.diameter])
def test_one_seed_gives_one_release_whatever_people_are_called(call):
    rng = np.random.default_rng(1)
    points, ids = rng.normal(0.5, 0.1, (3000, 2)).round(3), rng.integers(0, 1000, 3000)
    for seed in range(3):
        renamed = rng.permutation(1000)[ids]
        first, second = (call(points, SQUARE, 1, person=x, seed=seed) for x in (ids, renamed))
        assert first == second


def test_global_seeds_and_earlier_seeded_calls_do_not_fix_the_noise():
    directions = set()
    for _ in range(3):
        random.seed(0)
        np.random.seed(0)
        dpwidth.slab([], SQUARE, 1, seed=0)
        directions.add(fresh_direction())
        assert random.random() == random.Random(0).random()
        assert np.random.random() == np.random.RandomState(0).random()
    assert len(directions) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_processes_never_share_noise():
    before = fresh_direction()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        children = pool.map_async(fresh_direction, range(4), chunksize=1).get(timeout=120)
    assert len({before, *children, fresh_direction()}) == 6
