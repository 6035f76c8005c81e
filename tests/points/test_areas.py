"""The raster that places rows among polygons, against Shapely's own verdict on every row."""

import numpy as np
import pytest
import shapely

from dpwidth.points.passes.areas import FirstArea
from dpwidth.points.store import Block


def first_areas(areas, rows):
    """Each row's bin, once it is seen to be Shapely's."""
    inside = [shapely.intersects_xy(area, *rows.T) for area in areas]
    expected = np.argmax([*inside, np.ones(len(rows), bool)], axis=0)
    block = Block(np.ascontiguousarray(rows.T, np.int32), None)
    assert (FirstArea.of(shapely.to_wkb(areas))(block) == expected).all()
    return expected


@pytest.mark.parametrize(("length", "thickness"), [(8000, 3), (8000, 0.4), (2, 1), (5000, 5000)])
def test_an_area_may_be_thin_tiny_and_hollow_at_any_angle(length, thickness):
    rng = np.random.default_rng(length)
    angle = rng.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    frame = [[length], [thickness]] * turn
    ring = shapely.Point(0, 0).buffer(0.8) - shapely.box(-0.3, -0.3, 0.3, 0.3)
    area = shapely.transform(ring, lambda places: places @ frame)
    assert set(first_areas([area], (rng.uniform(-1, 1, (20_000, 2)) @ frame).round())) == {0, 1}


@pytest.mark.parametrize("count", [2, 7, 127, 128])
@pytest.mark.parametrize("reach", [300, 2**27])
def test_a_row_is_in_the_first_of_the_areas_that_overlap_there(reach, count):
    """From 128 areas on, a bin no longer fits in a byte."""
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
