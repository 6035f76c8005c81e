"""The paper's scores, against a brute force that shares no arithmetic with them."""

import math
import random
from fractions import Fraction as F
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dpwidth
from dpwidth.geometry.cover import coordinate_bound, cover, frame, guesses, least_width
from dpwidth.paper import score
from dpwidth.search.paper.heights import Heights
from dpwidth.search.paper.interval import IntervalScores
from dpwidth.search.paper.questions import offset_fits
from dpwidth.search.paper.region import region_fits, region_score

COVERS = {dimension: cover(dimension, F(1, 3)) for dimension in (1, 2, 3, 4)}


def product(u, v):
    return sum(x * y for x, y in zip(u, v, strict=True))


def feasible(rows):
    """Whether some μ has row[0] + row[1:]·μ >= 0 for every row, by Fourier and Motzkin."""
    while rows and len(rows[0]) > 1:
        rising, falling = [r for r in rows if r[-1] > 0], [r for r in rows if r[-1] < 0]
        if len(rows[0]) == 2 and rising and falling:
            rising = [min(rising, key=lambda r: F(r[0], r[1]))]
        rows = [r[:-1] for r in rows if r[-1] == 0] + [
            [y * r[-1] - x * f[-1] for x, y in zip(r[:-1], f[:-1], strict=True)]
            for r in rising
            for f in falling
        ]
    return all(r[0] >= 0 for r in rows)


def whole(row):
    scale = math.lcm(*(x.denominator for x in row))
    return [int(x * scale) for x in row]


def brute_force(points, w, a, region):
    """The largest subset for which Chan's linear program has a solution in the region."""
    walls = [
        whole([-sign * end, *(sign * (i == j) for i in range(len(region)))])
        for j, ends in enumerate(region)
        for sign, end in zip((1, -1), ends, strict=True)
        if end is not None
    ]
    basis, rows = frame(a), {}
    for p, q in permutations(range(len(points)), 2):
        gap = [x - y for x, y in zip(points[p], points[q], strict=True)]
        rows[p, q] = whole([1 - product(gap, a) / w, *(-product(gap, u) for u in basis)])
    for size in range(len(points), 0, -1):
        for subset in combinations(range(len(points)), size):
            if feasible(walls + [rows[pair] for pair in permutations(subset, 2)]):
                return size
    return 0


def random_region(rng, free):
    if rng.random() < 0.15:
        return [(None, None)] * free
    single = rng.random() < 0.15
    region = []
    for _ in range(free):
        low, high = sorted(F(rng.randint(-8, 8), rng.choice([1, 2, 3])) for _ in range(2))
        kinds = [(low, high), (low, high), (None, high), (low, None), (None, None), (low, low)]
        region.append((low, low) if single else rng.choice(kinds))
    return region


def random_case(rng, dimension, most):
    """Mostly on grids so coarse that points repeat, line up and sit on the hyperplanes."""
    steps = rng.choice([1, 2, 3, 4, 2**32])
    points = [
        tuple(F(rng.randint(0, steps), steps) for _ in range(dimension))
        for _ in range(rng.choice([rng.randint(0, most), most]))
    ]
    axis = tuple(F(rng.choice([1, -1]) * (i == 0)) for i in range(dimension))
    a = rng.choice([axis, rng.choice(COVERS[dimension])])
    return points, F(1, rng.choice([1, 2, 3, 4, 8, 50])), a, random_region(rng, dimension - 1)


@pytest.mark.parametrize(("dimension", "most", "cases"), [(2, 7, 400), (3, 6, 250), (4, 5, 8)])
def test_region_scores_equal_brute_force(dimension, most, cases):
    rng, short = random.Random(dimension), 0
    for _ in range(cases):
        points, w, a, region = case = random_case(rng, dimension, most)
        expected, heights = brute_force(*case), Heights.of(points, w, a)
        assert score(*case) == region_score(heights, region) == expected, case
        assert region_fits(heights, region, len(points) - expected)
        assert not region_fits(heights, region, len(points) - expected - 1)
        short += expected < len(points)
    assert short > cases / 4


def test_one_table_serves_every_interval():
    rng = random.Random(0)
    for _ in range(20):
        heights = Heights.of(*random_case(rng, 2, 25)[:3])
        table = IntervalScores(heights)
        for region in (random_region(rng, 1) for _ in range(10)):
            assert table.score(region) == region_score(heights, region)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_score_at_a_point(dimension):
    rng = random.Random(0)
    for _ in range(100):
        points, w, a, _ = random_case(rng, dimension, 8)
        mu = [F(rng.randint(-6, 6), 3) for _ in a[1:]]
        heights = [
            product(p, a) / w + product(mu, [product(p, u) for u in frame(a)]) for p in points
        ]
        expected = max((sum(z <= h <= z + 1 for h in heights) for z in heights), default=0)
        assert Heights.of(points, w, a).score_at(mu) == expected
        assert score(points, w, a, [(m, m) for m in mu]) == expected


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.data(), st.integers(2, 3), st.integers(0, 2**32))
def test_sensitivity_is_one(data, dimension, seed):
    point = st.tuples(*[st.sampled_from([F(i, 4) for i in range(5)])] * dimension)
    common, one, other = data.draw(st.tuples(st.lists(point, max_size=7), point, point))
    question = random_case(random.Random(seed), dimension, 0)[1:]
    scores = [score(rows, *question) for rows in (common, [*common, one], [*common, other])]
    # So n - score moves by at most 1 too, whether a row is added, removed or replaced.
    assert {scores[1] - scores[0], scores[2] - scores[0]} <= {0, 1}


def test_offset_score_equals_brute_force():
    rng = random.Random(0)
    for _ in range(300):
        values = [F(rng.randint(0, 12), 2) for _ in range(rng.randint(0, 8))]
        low, high = sorted(rng.randint(-4, 14) for _ in range(2))
        best = max(sum(c <= 2 * v <= c + 2 for v in values) for c in range(low, high + 1))
        fits, cell = offset_fits(values, F(1)), [(F(low, 2), F(high, 2))]
        assert fits(cell, len(values) - best)
        assert not fits(cell, len(values) - best - 1)


@pytest.mark.parametrize("dimension", [1, 2, 3, 4])
@pytest.mark.parametrize("gamma", [F(1, 3), F(1, 12)])
def test_cover_is_close_to_every_direction_and_has_exact_frames(dimension, gamma):
    directions = cover(dimension, gamma)
    units = np.random.default_rng(0).normal(size=(3000, dimension))
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    assert np.abs(units @ np.array(directions, float).T).max(axis=1).min() >= 1 / (1 + gamma)
    axis = tuple(F(i == 0) for i in range(dimension))
    assert axis in directions
    for a in [*directions[::7], tuple(-x for x in axis)]:
        basis = [a, *frame(a)]
        assert [[product(u, v) for u in basis] for v in basis] == np.eye(dimension).tolist()
        assert dimension != 2 or basis[1] == (-a[1], a[0])


def test_bounds_and_guesses():
    tau, gamma = F(1, 2**32), F(1, 60)
    bound = coordinate_bound(2, tau)
    assert (bound - 1) ** 2 < 27 * 2**192 <= bound**2
    widths = guesses(2, tau, gamma)
    assert widths[0] <= least_width(2, tau) < widths[1]
    assert widths[-1] == 1
    assert all(1 < widths[i + 1] / widths[i] <= 1 + gamma for i in range(len(widths) - 1))


def test_no_triangle_on_a_grid_is_thinner_than_the_least_width():
    nodes = [complex(i, j) / 4 for i in range(5) for j in range(5)]
    widths = {
        abs(((q - p).conjugate() * (r - p)).imag) / max(abs(q - p), abs(r - p), abs(r - q))
        for p, q, r in combinations(nodes, 3)
    }
    assert min(widths - {0}) >= least_width(2, F(1, 4))


def test_score_takes_arrays_and_infinite_ends():
    points = np.array([(0, 0), (2**61, 2**61), (2**62, 2**62), (0, 9)])
    assert score(points, 1, (1, 0), [(-math.inf, math.inf)]) == 3
    assert score(points, 0.5, np.array([1, 0]), [(0, math.inf)]) == 2


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"a": (1, 1)}, ValueError, "a must have length"),
        ({"a": (0.6, 0.81)}, ValueError, "a must have length"),
        ({"a": 1}, TypeError, "a must be a sequence"),
        ({"w": 0}, ValueError, "w must be above 0"),
        ({"w": "1"}, TypeError, "w takes"),
        ({"points": [(1, 2, 3)]}, ValueError, "row of points"),
        ({"points": [(1, math.nan)]}, ValueError, "finite"),
        ({"region": [(1, 0)]}, ValueError, "empty side"),
        ({"region": [(0, 1), (0, 1)]}, ValueError, "region must hold 1"),
        ({"region": (0, 1)}, TypeError, "side of region"),
    ],
)
def test_score_names_a_bad_argument(change, error, words):
    with pytest.raises(error, match=words):
        score(**{"points": [(0, 0)], "w": 1, "a": (1, 0)} | change)


@pytest.mark.parametrize("kind", ["floats", "ties", "nearly level", "huge", "tiny"])
def test_pruning_by_floats_changes_no_score(kind):
    rng, ends = np.random.default_rng(len(kind)), random.Random(0)
    for _ in range(8):
        rows = rng.integers(0, 6, (30, 2)).tolist()
        points = {
            "floats": rng.normal(size=(30, 2)).tolist(),
            "ties": [(F(x, 3), F(y, 3)) for x, y in rows],
            "nearly level": [(F(x, 3), 1 + F(y, 10**16)) for x, y in rows],
            "huge": [(x, y * 10**400) for x, y in rows],
            "tiny": [(x, F(y, 10**400)) for x, y in rows],
        }[kind]
        heights = Heights.of([tuple(map(F, row)) for row in points], F(1, 3), (F(1), F(0)))
        for region in ([(None, None)], random_region(ends, 1), [(F(10**16), F(10**999))]):
            assert score(points, F(1, 3), (1, 0), region) == region_score(heights, region)


@pytest.mark.parametrize("library", [pd, pl])
def test_score_takes_a_frame_and_a_releases_direction(library):
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (2000, 2)) * [1, 0.01] @ [[0.6, 0.8], [-0.8, 0.6]]
    found = dpwidth.slab(points, [(-2, 2)] * 2, 1, seed=0)
    frame = library.DataFrame({"x": points[:, 0], "y": points[:, 1]})
    heights = np.sort(points @ found.direction)
    along = (np.searchsorted(heights, heights + found.width) - np.arange(2000)).max()
    assert score(frame, found.width, found.direction, [(0, 0)]) == along
    assert score(frame, 0.02, -found.direction) == 2000
    assert 1000 < score(frame, 0.01, found.direction) < 1150
