"""Passes that skip a block's interior against Python integers over all of its rows."""

from dataclasses import replace

import numpy as np
import pytest

from dpwidth.points.passes import extremes as passes
from dpwidth.points.passes.outermost import Gauge, outermost

from support.twins import on_grid, small_grid

HALF = 2**27


def cloud(seed, dimension, people=None, blocks=1, count=6000):
    """Turned Gaussian rows, from round to one step thick, with the interiors of a first pass."""
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
    spreads = 2.0 ** rng.choice([0, 3, 12, 23], dimension)
    centre = rng.uniform(-HALF / 4, HALF / 4, dimension)
    rows = np.rint(rng.normal(size=(count, dimension)) * spreads @ turn + centre).astype(np.int64)
    person = None if people is None else rng.integers(0, people, count)
    points = on_grid(small_grid(dimension, 2 * HALF, 2**32), rows, person, blocks)
    gauge = Gauge(centre, turn / spreads[:, None], np.rint(turn * 2**32).astype(np.int64))
    directions = np.vstack([gauge.directions, rng.integers(-(2**32), 2**32, (3, dimension))])
    return points, rows, gauge, directions


def heights_of(rows, direction):
    return rows.astype(object) @ direction.astype(object)


@pytest.fixture
def scanned(monkeypatch):
    """How many rows each call of the exact kernel was given."""
    sizes, beyond = [], passes._beyond

    def counted(axes, *others):
        sizes.append(axes.shape[1])
        return beyond(axes, *others)

    monkeypatch.setattr(passes, "_beyond", counted)
    return sizes


SPOILED = {
    "as it is": lambda gauge: gauge,
    "flat": lambda gauge: gauge._replace(metric=gauge.metric[[0] * len(gauge.metric)]),
    "huge": lambda gauge: gauge._replace(metric=gauge.metric * 2.0**90),
    "tiny": lambda gauge: gauge._replace(metric=gauge.metric * 2.0**-12),
    "far off": lambda gauge: gauge._replace(centre=gauge.centre + 2.0**24),
}


@pytest.mark.parametrize("spoiled", SPOILED)
@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
def test_a_interiors_ends_hold_all_of_its_rows(dimension, spoiled):
    checked = 0
    for seed in range(6):
        points, rows, gauge, directions = cloud(seed, dimension)
        outermost(points, lambda _, gauge=gauge: SPOILED[spoiled](gauge), 1, 0)
        for interior in points.blocks[0].interiors:
            assert np.array_equal(interior.axes.T, rows[interior.rim])
            inner = np.delete(rows, interior.rim, axis=0)
            for direction in directions:
                heights = heights_of(inner, direction)
                for factor in (1, 0, 0.5, -1, 2.0**900, np.nan):
                    low, high = interior._replace(inverse=interior.inverse * factor).ends(direction)
                    assert low <= heights.min()
                    assert heights.max() <= high
            checked += 1
    assert checked >= 3


def test_a_row_on_the_very_edge_is_held_where_floats_round():
    rng = np.random.default_rng(0)
    points, _, gauge, _ = cloud(0, 1)
    outermost(points, lambda _: gauge, 1, 0)
    [interior] = points.blocks[0].interiors
    for _ in range(500):
        row, x = rng.integers(HALF // 2, HALF), rng.integers(2**31, 2**32, 1)
        centre, metric = rng.uniform(0, HALF / 4, 1), rng.uniform(0.1, 1, (1, 1))
        square = float(metric[0, 0] * (row - centre[0])) ** 2
        edged = interior._replace(centre=centre, metric=metric, square=square, inverse=1 / metric)
        assert 0 <= edged.ends(x)[1] - int(row) * int(x[0]) < 2**24


@pytest.mark.parametrize("blocks", [1, 3])
@pytest.mark.parametrize("people", [None, 5, 2000])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_extremes_are_the_same_with_interiors(dimension, people, blocks, scanned):
    for seed in range(4):
        points, rows, gauge, directions = cloud(seed, dimension, people, blocks)
        bare = replace(points, blocks=tuple(map(replace, points.blocks)))
        outermost(points, lambda _, gauge=gauge: gauge, 1, 0)
        for depth, rank in [(1, None), (3, None), (50, None), (9, 2), (9, 30), (900, 500)]:
            floors = np.full((len(directions), 2), passes.NO_FLOOR)
            if rank:
                ranked = np.sort(directions @ rows.T)
                floors = np.column_stack([ranked[:, -rank], -ranked[:, rank]])
            found, expected = (
                [[side.number.tolist() for side in sides] for sides in pairs]
                for pairs in (passes.extremes(p, directions, floors, depth) for p in (points, bare))
            )
            assert found == expected
        assert not any(block.interiors for block in bare.blocks)
    if people != 5:
        assert min(scanned) < 200


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_rows_beyond_a_band_are_exact_on_both_sides_of_a_interiors_ends(dimension, scanned):
    for seed in range(4):
        points, rows, gauge, directions = cloud(seed, dimension)
        outermost(points, lambda _, gauge=gauge: gauge, 1, 0)
        [block] = points.blocks
        for direction in directions:
            heights = heights_of(rows, direction)
            ranked, (first, last) = sorted(heights), block.interiors[0].ends(direction)
            for low in (ranked[0], first, first + 1, ranked[300]):
                for high in (ranked[-1], last, last - 1, ranked[-300]):
                    scanned.clear()
                    found = passes.block_beyond(direction.tolist(), low, high, block)
                    assert np.array_equal(found, np.flatnonzero((heights < low) | (heights > high)))
                    assert (scanned[0] < len(rows)) == (low <= first and last <= high)


def test_moved_rows_leave_their_interior_behind():
    points, _, gauge, _ = cloud(0, 2)
    outermost(points, lambda _: gauge, 1, 0)
    assert points.blocks[0].interiors
    assert not points.moved(points.grid, lambda block: -block.axes).blocks[0].interiors
