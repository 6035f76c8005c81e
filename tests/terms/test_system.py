"""`crs` without `lonlat`: the columns are easting and northing."""

import numpy as np
import pyproj
import pytest

import dpwidth
from dpwidth.terms.bounds import Domain

LEEDS = {"x": (390_000, 470_000), "y": (395_000, 475_000)}


@pytest.mark.parametrize("crs", ["EPSG:27700", 27700, pyproj.CRS(27700)])
def test_the_system_is_kept_as_text_and_the_rows_as_they_are(crs):
    domain = Domain.checked(LEEDS, crs=crs)
    assert (domain.crs, domain.plane, domain.box) == ("EPSG:27700", None, tuple(LEEDS.values()))
    assert Domain.from_dict(domain.to_dict()) == domain


def test_a_release_saves_its_system_in_format_3():
    rows = np.random.default_rng(0).normal(430_000, 5_000, (300, 2))
    release = dpwidth.diameter(rows, list(LEEDS.values()), 1, crs=27700, seed=0)
    saved = release.to_dict()
    assert (saved["format_version"], saved["crs"]) == (3, "EPSG:27700")
    assert dpwidth.releases.from_dict(saved).crs == "EPSG:27700"


@pytest.mark.parametrize(
    ("bounds", "options", "message"),
    [
        (LEEDS, {"crs": 4326}, "in degrees.*give --lonlat"),
        ([(-2, -1), (53, 54)], {"crs": 27700}, "look like degrees.*give --lonlat"),
        ({"lon": (-2, -1), "lat": (53, 54)}, {"crs": "+proj=tmerc"}, "add --lonlat"),
        ([(5.3e6, 5.4e6), (4e5, 5e5)], {"crs": 32633}, "far from.*easting first"),
        ({"Northing": (4e5, 5e5), "Easting": (4e5, 5e5)}, {"crs": 27700}, "easting first"),
        ([(0, 1e9), (0, 1e9)], {"crs": 27700}, "off the globe"),
        ([(4e5, 5e5)] * 3, {"crs": 27700}, "needs 2 bounds"),
        (LEEDS, {"crs": "national grid"}, "not one that PROJ can use"),
        (LEEDS, {"crs": 27700, "lonlat": True}, "leave --lonlat out"),
        (LEEDS, {"crs": 4978}, "not a plane"),
        (LEEDS, {"crs": 27700, "scale": "bounds"}, "leave scale out"),
    ],
)
def test_what_cannot_be_eastings_and_northings_is_refused(bounds, options, message):
    with pytest.raises(ValueError, match=message):
        Domain.checked(bounds, **options)


@pytest.mark.parametrize(
    ("crs", "bounds", "unit", "scale"),
    [
        (7405, LEEDS, "m", 1),
        (2263, [(9e5, 1.1e6), (1e5, 3e5)], "US ft", 1),
        (3006, [(3e5, 8e5), (6.1e6, 7e6)], "m", 1),
        (3857, [(0, 1000), (8_399_000, 8_400_000)], "m", 2),
    ],
)
def test_units_and_scales_are_the_system_s(crs, bounds, unit, scale):
    system = Domain.checked(bounds, crs=crs).system
    assert system.unit == unit
    assert system.scale_range == pytest.approx((scale, scale), rel=0.005)


def test_places_go_to_degrees_and_back_with_the_change_of_datum():
    system = Domain.checked(LEEDS, crs=27700).system
    degrees = system.to_degrees(np.array([[430_000.0, 433_000.0]]))
    expected = pyproj.Transformer.from_crs(27700, 4326, always_xy=True).transform(430_000, 433_000)
    assert degrees[0] == pytest.approx(expected, abs=1e-7)
    assert system.from_crs(4326, degrees)[0] == pytest.approx([430_000, 433_000], abs=0.01)
