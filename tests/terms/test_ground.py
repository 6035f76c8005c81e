"""Areas and lengths on the ground, against the closed forms for the ellipsoid."""

import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer

import dpwidth
from dpwidth.present.presenter import presenter
from dpwidth.terms.bounds import Domain

GEOD = Geod(ellps="WGS84")
EUROPE, WORLD = [(-25, 45), (34, 72)], [(-180, 180), (-85, 85)]
EQUAL_AREA = Transformer.from_crs(4326, 6933, always_xy=True)


def quadrangle_area(west, south, east, north):
    """Between two meridians and two parallels."""
    e, sines = GEOD.es**0.5, np.sin(np.radians([south, north]))
    from_equator = GEOD.b**2 / 2 * (sines / (1 - (e * sines) ** 2) + np.arctanh(e * sines) / e)
    return np.radians(east - west) * np.ptp(from_equator)


def on_plane(plane, *edges):
    area = shapely.box(*edges)
    lon, lat = shapely.get_coordinates(area.segmentize(area.length / 8000)).T
    return shapely.make_valid(shapely.Polygon(np.column_stack(plane.projection.forward(lon, lat))))


def mapped_area(geometry):
    """Of GeoJSON, on an equal-area map."""
    degrees = shapely.geometry.shape(geometry).segmentize(0.01)
    return shapely.transform(degrees, EQUAL_AREA.transform, interleaved=False).area


@pytest.mark.parametrize(
    ("bounds", "crs", "edges"),
    [
        (EUROPE, None, (7, 38, 18, 46)),
        (EUROPE, 3857, (7, 38, 18, 70)),
        (EUROPE, 3857, (7, 60, 7.5, 60.3)),
        (EUROPE, 3857, (7, 60, 7 + 1e-7, 60 + 1e-7)),
        ([(160, -170), (-30, -10)], None, (175, -20, 186, -12)),
        ([(-180, 180), (60, 90)], None, (-180, 80, 180, 90)),
        ([(-180, 180), (-90, -60)], 3031, (-180, -80, 180, -70)),
        ([(-180, 180), (-90, -60)], None, (10, -90, 100, -89.9)),
        ([(12, 20), (47, 52)], 2065, (13, 48, 18, 51)),
        ([(-75, -73), (40, 41)], 2263, (-74.9, 40, -73, 41)),
        (WORLD, 3857, (-179, -80, 179, 80)),
        (WORLD, 8857, (-179, -80, 179, 80)),
    ],
    ids=range(12),
)
def test_an_area_is_the_ellipsoids(bounds, crs, edges):
    plane = Domain.checked(bounds, True, crs).plane
    found = plane.ground.area(on_plane(plane, *edges))
    assert found == pytest.approx(quadrangle_area(*edges), rel=1e-4)


@pytest.mark.parametrize("crs", [3857, 8857])
def test_of_what_runs_off_the_map_the_part_within_the_bounds_counts(crs):
    ground = Domain.checked(WORLD, True, crs).plane.ground
    found = ground.area(shapely.box(0, -3e7, 3e7, 3e7))
    assert found == pytest.approx(quadrangle_area(0, -85, 180, 85), rel=1e-4)


def test_a_length_is_the_ellipsoids():
    plane = Domain.checked(EUROPE, True, 3857).plane
    ends = np.column_stack(plane.projection.forward(np.array([9.0, 9]), np.array([40.0, 65])))
    assert plane.ground.length(*ends) == pytest.approx(GEOD.inv(9, 40, 9, 65)[2], rel=1e-4)


@pytest.mark.parametrize("crs", [None, 3857])
def test_every_area_and_density_of_a_release_is_the_grounds(crs):
    crowd = np.random.default_rng(0).uniform([10, 58], [16, 61], (4000, 2))
    found = dpwidth.describe(crowd, EUROPE, 8, gamma=0.2, lonlat=True, crs=crs, seed=0)
    for part in (found.outline, found.region):
        feature = part.__geo_interface__
        assert feature["properties"]["area"] == part.area
        assert part.area == pytest.approx(mapped_area(feature["geometry"]), rel=1e-3)
        assert f"{float(f'{part.area / 1e6:.3g}'):,.0f} km²" in found.summary()
    features = found.heatmap.__geo_interface__["features"]
    for feature in [*features[:-2:40], *features[-2:]]:
        own = feature["properties"]
        area = own["area"] if "share" in own else 1e6 * own["people"] / own["density"]
        assert area == pytest.approx(mapped_area(feature["geometry"]), rel=3e-3)
    inner = np.random.default_rng(1).uniform([11, 58.5], [15, 60.5], (500, 2))
    drawn = presenter(found).cells().smooth(np.column_stack(found.domain.projected(list(inner.T))))
    assert drawn.mean() == pytest.approx(4000e6 / quadrangle_area(10, 58, 16, 61), rel=0.05)


@pytest.mark.parametrize("crs", [None, 3857])
def test_a_boxs_area_is_the_grounds(crs):
    """The crowd's own area is only a rough check, which the plane's would fail under Mercator."""
    crowd = np.random.default_rng(0).uniform([10, 58], [16, 61], (4000, 2))
    found = dpwidth.box(crowd, EUROPE, 8, lonlat=True, crs=crs, seed=0)
    assert found.area == pytest.approx(mapped_area(found.__geo_interface__["geometry"]), rel=1e-3)
    assert found.area == pytest.approx(quadrangle_area(10, 58, 16, 61), rel=0.25)
