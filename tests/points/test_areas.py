"""The tree that places rows among polygons, against Shapely's own verdict on every row."""

import itertools
import pickle

import numpy as np
import pytest
import shapely

from dpwidth.points.passes.areas import FirstArea
from dpwidth.points.store import Block


def first_areas(areas, rows):
    """Each row's bin, once it is seen to be Shapely's."""
    inside = [shapely.intersects_xy(area, *rows.T) for area in shapely.transform(areas, np.rint)]
    expected = np.argmax([*inside, np.ones(len(rows), bool)], axis=0)
    block = Block(np.ascontiguousarray(rows.T, np.int32), None)
    assert (FirstArea.of(shapely.to_wkb(areas))(block) == expected).all()
    return expected


@pytest.mark.parametrize(("length", "thickness"), [(8000, 3), (8000, 1.5), (2, 1), (5000, 5000)])
def test_an_area_may_be_thin_tiny_and_hollow_at_any_angle(length, thickness):
    rng = np.random.default_rng(length)
    angle = rng.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    frame = [[length], [thickness]] * turn
    ring = shapely.Point(0, 0).buffer(0.8) - shapely.box(-0.3, -0.3, 0.3, 0.3)
    area = shapely.transform(ring, lambda places: places @ frame)
    assert set(first_areas([area], (rng.uniform(-1, 1, (20_000, 2)) @ frame).round())) == {0, 1}


@pytest.mark.parametrize("count", [2, 7, 128])
@pytest.mark.parametrize("reach", [300, 2**27])
def test_a_row_is_in_the_first_of_the_areas_that_overlap_there(reach, count):
    rng = np.random.default_rng(count)
    centres = shapely.points(rng.uniform(-reach, reach, (count, 2)) / 2)
    radii = rng.uniform(0.5, 1, count) * reach / count**0.25
    discs, holes = (shapely.buffer(centres, radii * size, quad_segs=2) for size in (1, 0.3))
    areas = shapely.difference(discs, holes)
    rows = rng.integers(-2 * reach, 2 * reach, (20_000, 2))
    assert (sum(shapely.intersects_xy(area, *rows.T) for area in areas) > 1).any()
    assert len(set(first_areas(areas, rows))) > max(2, count / 4)


def test_a_shared_edge_belongs_to_the_first_area_and_a_hidden_area_gets_nobody():
    west, east, hidden = shapely.box([-9, 0, 2], [-9, -9, 2], [0, 9, 4], [9, 9, 4])
    islands = shapely.MultiPolygon([shapely.box(11, 0, 12, 1), shapely.box(-12, 0, -11, 1)])
    rows = np.mgrid[-13:14, -13:14].reshape(2, -1).T
    bins = first_areas([west, east, hidden, islands], rows)
    assert np.bincount(bins).tolist() == [10 * 19, 9 * 19, 0, 8, 27**2 - 19**2 - 8]


def placed(areas, rows):
    return FirstArea.of(shapely.to_wkb(areas))(Block(np.ascontiguousarray(rows.T, np.int32), None))


def holds(ring, x, y):
    """The rule itself, in Python's integers: on the ring, or inside it an odd number of times."""
    odd = False
    for (ax, ay), (bx, by) in itertools.pairwise(ring):
        height = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
        if not height and min(ax, bx) <= x <= max(ax, bx) and min(ay, by) <= y <= max(ay, by):
            return True
        odd ^= (ay <= y) != (by <= y) and (height > 0) == (by > ay)
    return odd


@pytest.mark.parametrize("scale", [1, 3, 2**10, 2**25 - 1])
@pytest.mark.parametrize("seed", range(4))
def test_tangled_rings_are_judged_exactly_on_and_beside_their_edges(seed, scale):
    rng = np.random.default_rng(seed)
    rings = rng.integers(-8, 9, (5, 3 + 2 * seed, 2)) * scale
    rows = np.mgrid[-9:10, -9:10].reshape(2, -1).T * scale
    rows = np.concatenate([rows, rows + rng.integers(-1, 2, rows.shape)])
    closed = [[*ring, ring[0]] for ring in rings.tolist()]
    expected = [
        [*(holds(ring, *row) for ring in closed), True].index(True) for row in rows.tolist()
    ]
    assert placed(shapely.polygons(rings), rows).tolist() == expected


def test_crowded_wiggly_districts_need_the_tree_below_its_top():
    rng = np.random.default_rng(0)
    sizes = np.repeat([2**27, 2**17, 2**9], 40)[:, None]
    seeds = shapely.multipoints(rng.uniform(-1, 1, (120, 2)) * sizes)
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds))
    cells = shapely.clip_by_rect(cells, *np.array([-1, -1, 1, 1]) * 2**27)
    cells = shapely.segmentize(cells, shapely.length(cells) / 50)
    corners = shapely.get_coordinates(cells).round()
    rows = np.concatenate([corners, (rng.uniform(-1, 1, (50, 120, 2)) * sizes).reshape(-1, 2)])
    assert len(set(first_areas(cells, rows.round()))) >= 120


def test_many_edges_on_one_line_do_not_swell_the_tree():
    fan = shapely.polygons([[(0, 0), (2**27, 2**27 - 1), (-k, 2**20 * k)] for k in range(1, 100)])
    first_areas(fan, np.random.default_rng(0).integers(0, 2**27, (2000, 2)))
    assert len(pickle.dumps(FirstArea.of(shapely.to_wkb(fan)))) < 2**24


def test_an_area_is_the_union_of_its_polygons_however_they_are_given():
    box, rows = shapely.box(0, 0, 4, 4), np.array([[3, 3], [5, 5], [-7, 0], [9, 9], [20, 0]])
    overlapping = shapely.MultiPolygon([box, shapely.box(2, 2, 6, 6)])
    mixed = shapely.GeometryCollection([shapely.Point(9, 9), overlapping])
    vast = shapely.box(-1e30, -1e30, 10, 1e30)
    assert placed([shapely.Polygon(), mixed, vast], rows).tolist() == [1, 1, 2, 2, 3]
    assert placed([shapely.Polygon()], rows).tolist() == [1] * 5


def test_the_same_areas_are_indexed_once():
    wkb = [shapely.box(0, 0, 4, 4).wkb]
    assert FirstArea.of(wkb) is FirstArea.of(list(wkb))
