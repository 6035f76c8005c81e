"""The kernel for the default plane, against PROJ."""

import numpy as np
import pytest

from dpwidth.points import stereographic
from dpwidth.terms.globe.plane import Plane

BOUNDS = {
    "Italy": ((6, 19), (36, 48)),
    "a town": ((-95.4, -95.38), (29.7, 29.72)),
    "the equator": ((-20, 20), (-25, 25)),
    "the antimeridian": ((170, -160), (-30, -5)),
    "0 to 360": ((200, 250), (10, 50)),
    "the Arctic": ((-180, 180), (60, 90)),
    "the Antarctic": ((0, 360), (-90, -55)),
    "beside a pole": ((10, 170), (80, 89.9)),
}
ODD = [np.nan, np.inf, -np.inf, 1e308, -180.5, -180, -0.0, 90, 90.5, 180, 360, 360.5]


def rows(plane):
    rng = np.random.default_rng(0)
    lon = [*rng.uniform(plane.west, plane.east, 60), plane.west, plane.east]
    lat = [*rng.uniform(plane.south, plane.north, 60), plane.south, plane.north]
    lon = [*lon, *np.subtract(lon, 360), *np.add(lon, 360), *ODD]
    return np.reshape(np.meshgrid(lon, [*lat, *ODD]), (2, -1))


@pytest.mark.parametrize("name", BOUNDS)
def test_rows_are_kept_dropped_and_placed_as_by_proj(name):
    plane = Plane.checked(*BOUNDS[name])
    assert stereographic.serves(plane)
    ours, theirs = stereographic.admitted(plane, *rows(plane)), plane.admitted(*rows(plane))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=2e-8)


def test_a_row_lands_on_the_same_bits_alone_as_in_a_vector():
    plane = Plane.checked(*BOUNDS["Italy"])
    lon, lat = rows(plane)[:, :400]
    alone = [stereographic.admitted(plane, lon[[i]], lat[[i]]) for i in range(len(lon))]
    np.testing.assert_array_equal(np.hstack(alone), stereographic.admitted(plane, lon, lat))


def test_other_planes_and_tiny_bounds_are_left_to_proj():
    assert not stereographic.serves(Plane.checked(*BOUNDS["Italy"], "EPSG:3035"))
    assert not stereographic.serves(Plane.checked((-170, 170), (-60, 60), "EPSG:3857"))
    assert not stereographic.serves(Plane.checked((6, 6.001), (36, 36.001)))
