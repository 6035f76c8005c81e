"""The pass behind a region, against Shapely's own verdict on every row."""

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.surface import Sheet, Surface
from dpwidth.geometry.window import WHOLE, Window
from dpwidth.points.passes.levels import first_level

from support import twins

GRID = twins.small_grid(2, 2**14, 1)
BOX = Window(np.full(2, -(2.0**13) - 1), np.eye(2) * (2**14 + 2))


def test_levels_agree_with_the_polygons_on_a_rough_surface():
    rng = np.random.default_rng(0)
    tilted = Window(np.array([0.3, 0.2]), np.array([[0.4, 0.3], [-0.1, 0.2]]))
    lines = np.sort([0, *rng.uniform(size=20), 1])
    surface = Surface(
        tuple(Sheet(w, lines, lines**2, rng.uniform(size=(22, 22))) for w in (WHOLE, tilted))
    )
    rows, levels = rng.integers(-(2**13), 2**13 + 1, (30_000, 2)), np.array([0.8, 0.5, 0.3])
    [block] = twins.on_grid(GRID, rows).blocks
    sheets = [(sheet.window.within(BOX).frame, *sheet[1:]) for sheet in surface.sheets]
    bins = first_level(sheets, levels, block)
    for index, level in enumerate(levels):
        area = ground.joined(shapely.transform(surface.above(level), BOX.outward))
        inside = shapely.intersects_xy(area, *rows.T)
        assert ((bins <= index) == inside).all()
