"""The passes behind a region, against Shapely's own verdict on every row."""

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.surface import Sheet, Surface
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.points.passes.levels import Outside, units_by_level
from dpwidth.points.passes.shares import UNITS

from support import twins

GRID = twins.small_grid(2, 2**14, 1)
BOX = Window(np.full(2, -(2.0**13) - 1), np.eye(2) * (2**14 + 2))


def test_levels_and_marks_agree_with_the_polygons_on_a_rough_surface():
    rng = np.random.default_rng(0)
    tilted = Window(np.array([0.3, 0.2]), np.array([[0.4, 0.3], [-0.1, 0.2]]))
    lines = np.sort([0, *rng.uniform(size=20), 1])
    surface = Surface(
        tuple(Sheet(w, lines, lines**2, rng.uniform(size=(22, 22))) for w in (WHOLE, tilted))
    )
    rows, levels = rng.integers(-(2**13), 2**13 + 1, (30_000, 2)), np.array([0.8, 0.5, 0.3])
    points = twins.on_grid(GRID, rows)
    held = np.cumsum(units_by_level(points, surface, levels, BOX))
    for level, units in zip(levels, held, strict=False):
        area = ground.joined(shapely.transform(surface.above(level), BOX.outward))
        inside = shapely.intersects_xy(area, *rows.T)
        assert inside.sum() * UNITS == units
        assert (Outside.of(area)(points.blocks[0]) != inside).all()


def test_marks_agree_with_thin_tiny_and_hollow_areas_at_any_angle():
    rng = np.random.default_rng(1)
    for length, thickness in ((8000, 3), (8000, 0.4), (2, 1), (5000, 5000)):
        angle = rng.uniform(0, np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        frame = [[length], [thickness]] * turn
        ring = shapely.Point(0, 0).buffer(0.8) - shapely.box(-0.3, -0.3, 0.3, 0.3)
        area = shapely.transform(ring, lambda places, frame=frame: places @ frame)
        rows = (rng.uniform(-1, 1, (20_000, 2)) @ frame).round().astype(int)
        inside = shapely.intersects_xy(area, *rows.T)
        assert 0 < inside.mean() < 1
        assert (Outside.of(area)(twins.on_grid(GRID, rows).blocks[0]) != inside).all()
