"""GeoJSON of shapes that are set by hand, so that each meets its hard place on the globe."""

import json
from itertools import pairwise

import geopandas
import numpy as np
import pytest
import shapely

from dpwidth.present.geojson import dumps, to_geojson
from dpwidth.readers.frames import coordinates
from dpwidth.releases import Box, Slab
from dpwidth.terms.bounds import Domain

TERMS = {"epsilon": 1.0, "gamma": 0.05, "beta": 0.001, "outliers": 0, "by_person": False}
TERMS |= {"seeded": False, "max_outside": 99, "resolution": 0.1}
PACIFIC, ARCTIC = [(160, -170), (-30, -10)], [(-180, 180), (70, 90)]
WORLD = [(-180, 180), (-85, 85)]
# Bounds, crs, the shape's middle, half its width and half its length in metres.
CASES = {
    "italy": ([(0, 30), (30, 50)], None, (12, 42), 2e5, 6e5),
    "a hair": ([(0, 30), (30, 50)], None, (12, 42), 0.05, 3e5),
    "antimeridian": (PACIFIC, None, (180, -20), 3e4, 5e5),
    "over the pole": (ARCTIC, None, (40, 89.5), 2e5, 9e5),
    "past the pole": (ARCTIC, None, (170, 86), 5e4, 9e5),
    "edge on the pole": (ARCTIC, None, (0, 90), None, 9e5),
    "south ring": ([(-180, 180), (-85, -70)], None, (0, -90), 8e5, 15e5),
    "south wedge": ([(100, -100), (-90, -80)], None, (180, -89), 3e5, 6e5),
    "both poles": ([(-20, 20), (-20, 20)], None, (0, 0), 2e7, 3e7),
    "mirrored": ([(12, 20), (47, 52)], "EPSG:2065", (16, 49), 5e4, 2e5),
    "off the map": (WORLD, "EPSG:3857", (150, 10), 2e6, 9e6),
    "off an oval map": (WORLD, "EPSG:8857", (-150, 40), 2e6, 9e6),
}


def made(kind, bounds, crs, middle, half_width, half_length):
    domain = Domain.checked(bounds, True, crs)
    axes = np.array([[0.6, 0.8], [-0.8, 0.6]])
    centre = axes @ np.ravel(coordinates([middle], domain))
    if half_width is None:
        half_width, centre = 1e5, centre + np.array([1e5, 0])
    low, high = (centre + sign * np.array([half_width, half_length]) for sign in (-1, 1))
    if kind is Slab:
        ends = {"low": float(low[0]), "high": float(high[0])}
        return Slab(domain=domain, direction=axes[0], method="default", **ends, **TERMS)
    return Box(domain=domain, axes=axes, low=low, high=high, **TERMS), axes, low, high


def probes(box, spread):
    """Places within the bounds: all over them, and within `spread` metres of the box's edges."""
    rng, plane = np.random.default_rng(0), box.domain.plane
    ring = shapely.LinearRing(box.corners)
    edges = shapely.get_coordinates(ring.interpolate(rng.uniform(0, ring.length, 3000)))
    near = box.domain.unprojected(edges + rng.uniform(-spread, spread, edges.shape))
    anywhere = rng.uniform((plane.west, plane.south), (plane.east, plane.north), (3000, 2))
    places = np.concatenate([near, anywhere])
    places[:, 0] = (places[:, 0] + 180) % 360 - 180
    within = (places[:, 0] - plane.west) % 360 <= plane.east - plane.west
    return places[within & (plane.south <= places[:, 1]) & (places[:, 1] <= plane.north)]


@pytest.mark.parametrize("kind", [Slab, Box])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_geojson_is_valid_and_covers_what_contains_accepts_and_little_more(kind, case, tmp_path):
    box, axes, low, high = made(Box, *case)
    release = box if kind is Box else made(Slab, *case)
    (tmp_path / "shape.geojson").write_text(dumps(release))
    [shape] = geopandas.read_file(tmp_path / "shape.geojson").geometry
    assert shape.is_valid

    for polygon in shapely.get_parts(shape):
        assert polygon.exterior.is_ccw
        assert not any(hole.is_ccw for hole in polygon.interiors)
        ring = np.array(polygon.exterior.coords)
        assert (abs(ring) <= (180, 90)).all()
        assert abs(np.diff(ring, axis=0)).max() <= 1 + 1e-9

    places = np.concatenate([probes(box, 0.02), probes(box, 20)])
    shapely.prepare(shape)
    covered, contained = shapely.intersects_xy(shape, *places.T), release.contains(places)
    assert contained.sum() > 500
    assert covered[contained].all()
    heights = np.column_stack(coordinates(places, release.domain)) @ axes.T
    beyond = np.maximum(low - heights, heights - high)[:, : 1 if kind is Slab else 2].max(axis=1)
    assert beyond[covered].max() <= min(3.1, max(0.0031, 0.0062 * (high - low)[0]))


def test_a_slab_is_clipped_to_the_bounds_and_cut_at_the_antimeridian():
    shape = shapely.geometry.shape(to_geojson(made(Slab, *CASES["antimeridian"]))["geometry"])
    west, east = sorted(shape.geoms, key=lambda part: -part.bounds[0])
    assert (west.bounds[2], east.bounds[0]) == (180, -180)
    assert east.bounds[2] == pytest.approx(-170)
    assert west.bounds[0] >= 160
    assert -30 <= shape.bounds[1] < shape.bounds[3] <= -10


def test_a_slab_that_misses_the_bounds_has_no_geometry():
    slab = made(Slab, [(0, 1), (0, 1)], None, (20, 20), 10, 10)
    assert json.loads(dumps(slab))["features"][0]["geometry"] is None


def test_properties_hold_the_guarantee_and_no_lists():
    properties = to_geojson(made(Slab, *CASES["italy"]))["properties"]
    assert properties["width"] == pytest.approx(4e5)
    assert (properties["max_outside"], properties["epsilon"], properties["beta"]) == (99, 1, 0.001)
    assert "at most 99 rows are outside this slab" in properties["guarantee"]
    assert properties["distortion"] == 0.0098
    assert all(isinstance(value, int | float | str) for value in properties.values())


def test_rings_repeat_no_position():
    [ring] = to_geojson(made(Slab, *CASES["italy"]))["geometry"]["coordinates"]
    assert ring[0] == ring[-1]
    assert all(first != second for first, second in pairwise(ring))
