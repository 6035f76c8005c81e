"""The plane, checked against geodesics from pyproj.Geod."""

import json
import pickle

import numpy as np
import pytest
from pyproj import CRS, Geod

from dpwidth.points.intake import Reason
from dpwidth.readers.containers import take_in
from dpwidth.readers.frames import coordinates
from dpwidth.terms.bounds import Domain

GEOD = Geod(ellps="WGS84")
ITALY = [(0, 30), (30, 50)]
AREAS = {
    "italy": (ITALY, None),
    "antimeridian": ([(160, -170), (-30, -10)], None),
    "0 to 360": ([(350, 10), (0, 9)], None),
    "arctic": ([(-180, 180), (70, 90)], None),
    "antarctic wedge": ([(100, -100), (-90, -80)], None),
    "equator": ([(10, 11), (-1, 1)], None),
    "town": ([(11.2, 11.4), (44.4, 44.6)], None),
    "largest": ([(-129, -61), (15, 60)], None),
    "equal area": (ITALY, "EPSG:3035"),
    "mercator": ([(-20, 40), (0, 60)], 3857),
    "feet": ([(-75, -73), (40, 41)], CRS("EPSG:2263")),
    "grads from paris": ([(0, 5), (44, 50)], "EPSG:27572"),
    "with heights": ([(-5, 1), (50, 58)], "EPSG:7405"),
    "northing first": ([(14, 24), (49, 55)], "EPSG:2180"),
}


def scatter(plane, size):
    """Places all over the bounds, many of them on an edge or a corner."""
    u, v = np.random.default_rng(0).uniform(-0.1, 1.1, (2, size)).clip(0, 1)
    lon = plane.west + u * (plane.east - plane.west)
    return np.where(lon > 180, lon - 360, lon), plane.south + v * (plane.north - plane.south)


@pytest.mark.parametrize(("bounds", "crs"), AREAS.values(), ids=AREAS)
def test_the_stated_distortion_is_the_largest_and_is_nearly_reached(bounds, crs):
    domain = Domain.checked(bounds, True, crs)
    lon, lat = scatter(domain.plane, 5000)
    azimuths = np.random.default_rng(1).uniform(0, 360, len(lon))
    near = GEOD.fwd(lon, lat, azimuths, np.full(len(lon), 20.0))[:2]
    start, end = (np.array(coordinates(np.column_stack(p), domain)) for p in ((lon, lat), near))
    worst = abs(np.hypot(*(end - start)) / 20 - 1).max()
    assert 0.8 * domain.plane.distortion <= worst <= domain.plane.distortion


@pytest.mark.parametrize(("bounds", "crs"), AREAS.values(), ids=AREAS)
def test_every_row_within_the_bounds_is_kept_and_maps_back(bounds, crs):
    domain = Domain.checked(bounds, True, crs)
    lon, lat = scatter(domain.plane, 2000)
    points = np.column_stack([lon, lat])
    assert take_in(points, domain).points.rows == len(points)
    mapped = np.column_stack(domain.admitted([lon, lat]))
    assert (mapped == np.column_stack(coordinates(points, domain))).all()
    assert GEOD.inv(lon, lat, *domain.unprojected(mapped).T)[2].max() < 0.2


@pytest.mark.parametrize(("bounds", "crs"), AREAS.values(), ids=AREAS)
def test_a_domain_survives_json_and_pickle(bounds, crs):
    domain = Domain.checked(bounds, True, crs)
    assert Domain.from_dict(json.loads(json.dumps(domain.to_dict()))) == domain
    assert pickle.loads(pickle.dumps(domain)) == domain
    assert Domain.checked(domain) is domain


def test_bad_rows_are_dropped_for_their_own_column_without_a_warning():
    domain = Domain.checked([(160, -170), (-30, -10)], True)
    kept = [(180, -20), (-180, -20), (185, -20), (-170, -10), (160, -30)]
    lon_outside = [(0, -20), (-169.999, -20), (540, -20), (-190, -20), (1e308, np.nan)]
    others = [(np.nan, -20), (np.inf, 0), (170, np.nan), (170, -9.999), (170, 1e308)]
    intake = take_in(kept + lon_outside + others, domain)
    assert intake.points.rows == len(kept)
    assert intake.dropped == {
        Reason("outside", 0): 5,
        Reason("missing", 0): 2,
        Reason("missing", 1): 1,
        Reason("outside", 1): 2,
    }


def test_a_rows_place_does_not_depend_on_other_rows():
    domain = Domain.checked(ITALY, True)
    lon, lat = scatter(domain.plane, 100)
    lon[::7] = np.nan
    together = np.array(domain.admitted([lon, lat]))
    alone = np.hstack([domain.admitted([lon[i : i + 1], lat[i : i + 1]]) for i in range(100)])
    assert together.tobytes() == alone.tobytes()
    assert [len(axis) for axis in coordinates([], domain)] == [0, 0]


def test_no_far_place_is_folded_onto_the_bounds():
    domain = Domain.checked([(5, 15), (40, 50)], True, "+proj=ortho +lat_0=45 +lon_0=10")
    assert np.isnan(coordinates([(-170, -45), (10, 91), (400, 45)], domain)).all()


@pytest.mark.parametrize(
    ("bounds", "options", "message"),
    [
        ([(20, 46), (122, 154)], {}, "wrong way round"),
        ({"Latitude": (30, 50), "Longitude": (0, 30)}, {}, "wrong way round"),
        ({"pickup_lat": (30, 50), "x": (0, 30)}, {}, "wrong way round"),
        ([(4e5, 5e5), (4e6, 5e6)], {}, "give degrees"),
        ([(-200, 0), (0, 1)], {}, "from -180 to 180"),
        ([(-180, 180), (-90, 90)], {}, "--crs"),
        ([(30, 0), (30, 50)], {}, "across the antimeridian"),
        ([(0, 30), (50, 30)], {}, "low end must come first"),
        ([(5, 5), (30, 50)], {}, "must span"),
        ([(180, -180), (80, 90)], {}, "must span"),
        ([(0, 1)] * 3, {}, "needs 2 bounds"),
        (ITALY, {"crs": "EPSG:4326"}, "not a plane"),
        (ITALY, {"crs": "nonsense"}, "not one that PROJ can use"),
        ([(160, -170), (0, 8)], {"crs": 3857}, "in one piece"),
        (ITALY, {"crs": "+proj=ortho +lon_0=-160"}, "in one piece"),
        ([(-177, 170), (-60, 63)], {"crs": "+proj=stere +lat_0=0"}, "in one piece"),
        ([(-61, -20), (-5, 5)], {"crs": "+proj=igh"}, "in one piece"),
        (ITALY, {"crs": 3035, "lonlat": False}, "give --lonlat"),
        (ITALY, {"crs": 3.5}, "crs must be text"),
        (ITALY, {"lonlat": "yes"}, "True or False"),
    ],
)
def test_refusals_name_the_cause_in_one_line(bounds, options, message):
    with pytest.raises((ValueError, TypeError), match=message) as caught:
        Domain.checked(bounds, **{"lonlat": True} | options)
    assert "\n" not in str(caught.value)
