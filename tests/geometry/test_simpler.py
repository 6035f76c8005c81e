"""Simpler areas hold all that they stand for, and little more."""

import numpy as np
import pytest
import shapely

from dpwidth.geometry.grid import Grid
from dpwidth.geometry.simpler import rounded, simpler


def islands():
    """A wavy ring, a speck and a thread, with many vertices."""
    angles = np.linspace(0, 2 * np.pi, 4000, endpoint=False)
    wavy = (1 + 0.1 * np.sin(9 * angles)) * np.array([np.cos(angles), np.sin(angles)])
    ring = shapely.Polygon(wavy.T, [wavy.T / 2])
    thread = shapely.Polygon(wavy.T * [1, 1e-3] + [0, 1.5])
    area = shapely.MultiPolygon([ring, shapely.Polygon(wavy.T * 1e-4), thread])
    return shapely.transform(area, lambda places: places * 2**26)


def test_each_polygon_loses_vertices_and_no_point():
    area = islands()
    found = simpler(area, 0.01)
    assert found.is_valid
    assert found.covers(area)
    assert shapely.get_num_coordinates(found) < shapely.get_num_coordinates(area) / 10
    before, after = (np.sort(shapely.area(each.geoms)) for each in (area, found))
    assert (after < 1.015 * before).all()


@pytest.mark.parametrize(
    ("low", "side"), [(0, 1), (-3e5, 1e6), (1e6, 10), (0, 1e-50), (1e50, 1e50)]
)
def test_rounded_vertices_are_short_and_keep_the_margin(low, side):
    grid, area = Grid(((low, low + side),) * 2), simpler(islands(), 0.01)
    found = rounded(area, grid, side * 1e-6, side * 3e-5)
    in_steps = shapely.transform(found, lambda places: (places - grid.centre) / float(grid.step))
    assert found.is_valid
    assert in_steps.covers(area.buffer(2**28 * 1e-6))
    assert in_steps.area < 1.01 * area.area
    if 1 <= side <= 1e6:
        assert all(x == round(x, 5) for x in shapely.get_coordinates(found).ravel().tolist())
