"""Names for noisy tables of known shapes. All draws are seeded."""

import numpy as np
import pytest
import shapely

from dpwidth.geometry.convex import fan
from dpwidth.geometry.likeness import likeness

DISC, SQUARE = shapely.Point(0, 0).buffer(1), shapely.box(-1, -1, 1, 1)
SHAPES = [
    ("rectangle", SQUARE),
    ("rectangle", shapely.Polygon(fan(4, 0.3))),
    ("ellipse", DISC),
    ("triangle", shapely.Polygon([(-1, -1), (1, -1), (0.6, 1)])),
    ("ring", DISC - shapely.Point(0, 0).buffer(0.4)),
    ("ring", DISC - shapely.Point(0, 0).buffer(0.95)),
    ("clusters", shapely.multipoints(0.8 * fan(3)).buffer(0.15)),
    ("irregular", SQUARE - shapely.box(0, 0, 1, 1)),
    ("irregular", shapely.box(-1, -0.3, 1, 0.3) | shapely.box(-0.3, -1, 0.3, 1)),
    ("irregular", DISC - shapely.Point(0.4, 0).buffer(0.8)),
]


def table(shape, people, noise):
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (30_000, 2))
    points = points[shapely.contains_xy(shape, *points.T)]
    counts = np.histogram2d(*points.T, 30, [(-1, 1)] * 2)[0] * people / len(points)
    return np.rint(rng.normal(counts, noise * (counts > 0))).astype(np.int64)


@pytest.mark.parametrize(("name", "shape"), SHAPES)
def test_a_shape_is_named_unless_noise_or_a_poor_box_leaves_a_doubt(name, shape):
    assert likeness(table(shape, 30_000, 6), 6, 30_000) == name
    assert likeness(table(shape, 1500, 6), 6, 1500) is None
    assert likeness(table(shape, 30_000, 6), 6, 50_000) is None


def test_a_hexagon_is_given_no_other_shapes_name():
    assert likeness(table(shapely.Polygon(fan(6)), 30_000, 6), 6, 30_000) in (None, "irregular")


@pytest.mark.parametrize("count", [0, -3])
def test_an_empty_table_has_no_name(count):
    assert likeness(np.full((20, 20), count), 1, 0) is None
