"""Each pass against a sort in Python integers, however the rows are cut into blocks."""

import numpy as np
import pytest

from dpwidth.points.passes.extremes import NO_FLOOR, every_row, extremes
from dpwidth.points.passes.outermost import Gauge, outermost
from dpwidth.points.passes.shares import count_people

from support.twins import on_grid, small_grid

cuts = pytest.mark.parametrize("blocks", [1, 7])
people = pytest.mark.parametrize("people", [None, 3, 40])


def data(half, people, blocks, count=600, dimension=3):
    rng = np.random.default_rng(count)
    rows = rng.integers(-half, half + 1, (count, dimension))
    rows[:2] = np.array([[half], [-half]])[:count]
    person = None if people is None else rng.integers(0, people, count) * -(2**55)
    points = on_grid(small_grid(dimension, 2 * half, 2**32), rows, person, blocks)
    return points, rows, list(range(count)) if person is None else person.tolist()


def best_rows(scores, person, floor, depth):
    """The number of each person's best row above the floor, best first, earlier rows on ties."""
    firsts = {}
    for row in sorted(range(len(scores)), key=lambda row: -scores[row]):
        if scores[row] > floor:
            firsts.setdefault(person[row], row)
    return list(firsts.values())[:depth]


@cuts
@people
@pytest.mark.parametrize(("half", "dimension"), [(2, 2), (2**27, 6)])
@pytest.mark.parametrize("depth", [1, 9, 1000])
def test_extremes_are_exact_up_to_the_largest_products(half, dimension, depth, people, blocks):
    points, rows, person = data(half, people, blocks, dimension=dimension)
    directions = np.array([[2**32] * 6, [2**32, 0, 1, -1, 5, 1 - 2**32]] * 2)[:, :dimension].copy()
    floors = np.array([[NO_FLOOR] * 2] * 2 + [[0, 2**32], [-(2**32), 0]])
    found = extremes(points, directions, floors, depth)
    for direction, pair, sides in zip(directions, floors.tolist(), found, strict=True):
        heights = rows.astype(object) @ direction.astype(object)
        for scores, floor, side in zip((heights, -heights), pair, sides, strict=True):
            expected = best_rows(scores, person, floor, depth)
            assert side.number.tolist() == expected
            assert side.person.tolist() == [person[row] for row in expected]
            assert (side.points == rows[expected]).all()


GAUGE = Gauge(
    np.array([1.0, 0, -2]), np.array([[1.0, 2, 0], [0, 1, 0], [3, 0, 1]]), np.array([[5, -1, 2]])
)


@cuts
@people
def test_the_outermost_are_the_farthest_rows_and_people_and_the_ends(people, blocks):
    points, rows, person = data(6, people, blocks)
    squares = np.square((rows - GAUGE.centre) @ GAUGE.metric.T).sum(axis=1)
    heights = rows @ GAUGE.directions[0]
    far, others = outermost(points, lambda _: GAUGE, 10, 4)
    assert far.number.tolist() == best_rows(squares, range(600), -1, 10)
    expected = best_rows(squares, person, -1, 10) if people else []
    expected += best_rows(heights, person, -99, 4) + best_rows(-heights, person, -99, 4)
    assert others.number.tolist() == expected


@cuts
@people
@pytest.mark.parametrize("sample", [1, 30, 100])
def test_a_poor_sample_never_skips_a_farther_row(sample, people, blocks, monkeypatch):
    monkeypatch.setattr("dpwidth.points.passes.outermost._SAMPLE", sample)
    _, rows, person = data(6, people, blocks)
    rows[:: -(-600 // sample)] *= 9
    points = on_grid(small_grid(3, 108, 2**32), rows, people and np.array(person), blocks)
    squares = np.square((rows - GAUGE.centre) @ GAUGE.metric.T).sum(axis=1)
    far = outermost(points, lambda _: GAUGE, 50, 0)[0].number.tolist()
    assert far
    assert far == best_rows(squares, range(600), -1, 50)[: len(far)]


@cuts
@people
@pytest.mark.parametrize("limit", [2, 39, 10**6])
def test_people_are_counted_once_across_blocks(limit, people, blocks):
    points, _, person = data(6, people, blocks)
    assert count_people(points, limit) == min(len(set(person)), limit)


@people
def test_no_rows_give_empty_passes(people):
    points, _, _ = data(6, people, blocks=2, count=0)
    [sides] = extremes(points, np.array([[1, 2, 3]]), np.full((1, 2), NO_FLOOR), 4)
    found = (*sides, *outermost(points, lambda _: GAUGE, 4, 4), every_row(points))
    assert [rows.points.shape for rows in found] == [(0, 3)] * 5
    assert count_people(points, 9) == 0
