"""Each family of shapes puts a row in its first shape, by that row alone."""

from fractions import Fraction
from typing import get_args

import numpy as np
import pytest
import shapely

from dpwidth.core import menu
from dpwidth.core.families import outside_all, sorting
from dpwidth.geometry.convex import fan
from dpwidth.points.passes.cells import block_keys
from dpwidth.points.passes.polygons import rows_held
from dpwidth.points.store import Block

from support import twins
from support.losses import StandIn, run

GRID = twins.small_grid(2, 16, 3)
#: Every point of the grid, in no order. Many are on an edge of some shape.
ROWS = np.random.default_rng(0).permutation(np.indices((17, 17)).reshape(2, -1).T - 8)
X, Y = ROWS.T
SAME, UNIT = np.eye(3, 2), np.array([[1 / 8, 0], [0, 1 / 8], [0.5, 0.5]])
# One frame that floats round, and one in which they overflow.
AWKWARD = [
    np.array([[0.1, 0.3], [-0.3, 0.1], [0.7, 0.1]]),
    np.array([[1, 1], [1, -1], [0, 0]]) * 1e308,
]
SQUARE, LINES = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]]), np.array([0.0, 1])
DISC = shapely.set_precision(shapely.Point(0, 0).buffer(6), 1)
AREAS = [shapely.box(-2, -2, 1, 3), DISC - shapely.box(2, 0, 4, 3)]


def slope(frame):
    """The height is u, and stays level beyond the unit square."""
    sheet = frame, LINES, LINES, np.array([[0.0, 0], [1, 1]])
    return menu.LevelSets([sheet], np.array([0.75, 0.3]))


#: Each family, and which rows each of its shapes holds.
FAMILIES = {
    "slab": (menu.Slabs([((3, -1), -5, 4)]), [abs(3 * X - Y + 0.5) < 5]),
    "slabs": (
        menu.Slabs([((3, 0), -3, 3), ((1, 3), 0, 0)], np.array([[0, 6, 6], [2, 2, 9]])),
        [(abs(X) <= a) & (abs(X + 3 * Y) <= b) for a, b in [(1, 2), (3, 2), (3, 9)]],
    ),
    "half-spaces": (
        menu.HalfSpaces((1, 3), np.array([-4, 0, 0, 7])),
        [c >= X + 3 * Y for c in (-4, 0, 0, 7)],
    ),
    "polygons": (
        menu.Polygons(SAME, SQUARE, np.array([2.0, 5])),
        [abs(ROWS).max(axis=1) <= f for f in (2, 5)],
    ),
    "ellipsoids": (
        menu.Ellipsoids(np.array([1.0, 0]), np.array([[1.0, 1], [0, 2]]), np.array([2.0, 5])),
        [r**2 >= (X - 1 + Y) ** 2 + 4 * Y**2 for r in (2, 5)],
    ),
    "tree": (
        menu.Tree(np.array([[1.0, 1, -2], [0, 1, 3], [1, -2, 0]])),
        [(X + Y <= 2) & (Y <= -3), X + Y <= 2, X <= 2 * Y],
    ),
    "level sets": (slope(UNIT), [X > 2, X > -2]),
    "areas": (
        menu.Areas([area.wkb for area in AREAS]),
        [shapely.intersects_xy(area, X, Y) for area in AREAS],
    ),
    "rectangles": (
        menu.Rectangles(UNIT, 2, 4),
        [(i == X // 4) & (j == Y // 2) for i in (-1, 0) for j in range(-2, 2)],
    ),
}
IN_FLOATS = [
    family
    for frame in AWKWARD
    for family in (
        menu.Polygons(frame, fan(5), np.arange(9) / 5),
        menu.Ellipsoids(frame[2], frame[:2], np.arange(9) / 5),
        menu.Tree(frame.T[[0, 1, 0]]),
        slope(frame),
        menu.Rectangles(frame, 10, 10),
    )
]


def block_of(rows):
    return Block(np.ascontiguousarray(rows.T, np.int32), None)


def assert_by_row_alone(judge):
    together = judge(block_of(ROWS))
    assert together.tolist() == [judge(block_of(row[None]))[0] for row in ROWS]
    assert together.tolist() == judge(block_of(ROWS[::-1]))[::-1].tolist()
    assert not len(judge(block_of(ROWS[:0])))
    return together


def test_the_tests_know_every_family():
    assert {type(family) for family, _ in FAMILIES.values()} == set(get_args(menu.Family))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_row_is_in_the_first_shape_that_holds_it(name):
    family, holds = FAMILIES[name]
    shapes, bin_of = sorting(family, GRID)
    first = np.vstack([*holds, np.ones(len(ROWS), bool)]).argmax(axis=0)
    assert shapes == len(holds)
    assert np.array_equal(assert_by_row_alone(bin_of), first)
    assert np.array_equal(assert_by_row_alone(outside_all(family, GRID)), first == shapes)


@pytest.mark.parametrize("family", IN_FLOATS, ids=lambda family: type(family).__name__)
def test_where_floats_round_or_overflow_a_row_still_has_one_bin_of_its_own(family):
    shapes, bin_of = sorting(family, GRID)
    assert set(assert_by_row_alone(bin_of).tolist()) <= set(range(shapes + 1))


@pytest.mark.parametrize("frame", AWKWARD, ids=["rounding", "overflowing"])
def test_so_it_is_for_cells_and_for_candidate_polygons(frame):
    keys = assert_by_row_alone(lambda block: block_keys(np.array([frame, frame / 3]), block))
    found, _ = run(
        lambda table: table.partition_cells(Fraction(1), [frame, frame / 3]).histogram(
            np.array([1, 2]), np.array([1, 1])
        ),
        twins.on_grid(GRID, ROWS),
        StandIn(),
    )
    assert found.sum() == len(keys)

    def held(rows):
        shapes = np.array([[0.0, 0], [1, 0.1]]), np.array([fan(5)] * 2), np.arange(9) / 5
        return rows_held(twins.on_grid(GRID, rows), frame, *shapes)

    alone = np.array([held(row) for row in ROWS])
    assert set(alone.ravel().tolist()) == {0, 1}
    assert np.array_equal(held(ROWS), alone.sum(axis=0))


def test_so_it_is_for_areas_that_are_not_valid():
    """A prepared polygon may answer its first point by one method, and later ones by another."""
    overlapping = [
        shapely.MultiPolygon([shapely.box(k, -8, k + 5, 8), shapely.box(k + 1, -7, k + 4, 7)])
        for k in (-8, 0)
    ]
    _, bin_of = sorting(menu.Areas([area.wkb for area in overlapping]), GRID)
    assert set(assert_by_row_alone(bin_of).tolist()) == {0, 1, 2}


def test_a_family_that_looks_at_other_rows_is_caught():
    with pytest.raises(AssertionError):
        assert_by_row_alone(lambda block: block.axes[0] > np.median(block.axes[0]))
