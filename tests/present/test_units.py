"""Lengths are compared only where their units agree, and are stated as they are on the ground."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pyproj import Geod

import dpwidth
from dpwidth.present.presenter import headline
from dpwidth.releases import Description, Diameter, Slab, Width

from support.written import TERMS, box_at, releases

GEOD = Geod(ellps="WGS84")
EUROPE = [(-25, 45), (34, 72)]


def described(correlation, units, **terms):
    law = np.eye(len(units))
    law[0, 1] = law[1, 0] = correlation
    rows = np.random.default_rng(0).multivariate_normal(np.zeros(len(units)), law, 4000) * units
    bounds = {
        name: (-8 * (unit or 1), 8 * (unit or 1)) for name, unit in zip("xyz", units, strict=False)
    }
    return dpwidth.describe(rows, bounds, 3, gamma=0.1, seed=0, **terms)


@pytest.mark.parametrize("units", [(1, 56), (1e5, 1), (1, 300, 0.1)], ids=str)
@pytest.mark.parametrize(("correlation", "word"), [(0.1, "not thin"), (-0.99, "thin")])
def test_thinness_does_not_depend_on_the_columns_units(correlation, word, units):
    found = described(correlation, units)
    assert f"The shape is {word}:" in found.summary()
    assert f"the shape is {word}" in headline(found)
    assert found.aspect > 20
    assert not re.search("aspect|bearing| : 1|×", found.summary() + headline(found) + repr(found))
    assert found.to_dict()["aspect"] == found.aspect
    size = abs(correlation)
    assert found.elongation == pytest.approx(((1 + size) / (1 - size)) ** 0.5, rel=0.5)
    if len(units) == 2:
        assert found.correlation == pytest.approx(correlation, abs=0.12 * (1 - size) + 0.005)


def test_a_box_that_is_the_outlines_still_shows_the_spread():
    """So few people are enough for an outline, but not for a box of its own."""
    rows = np.random.default_rng(0).normal(size=(1500, 2))
    found = dpwidth.describe(rows, [(-8, 8)] * 2, 1, seed=1)
    assert (found.too_few, found.box) == (False, found.outline.box)
    assert "The shape is not thin:" in found.summary()


def test_units_too_far_apart_to_resolve_give_a_remedy_that_works():
    found = described(0.99, (1, 1e9))
    assert (found.elongation, found.correlation, found.thinness) == (None, None, None)
    assert "any spread in x, or whether the shape is thin: give --scale bounds" in found.summary()
    assert "The shape is thin, with aspect" in described(0.99, (1, 1e9), scale="bounds").summary()


def test_a_constant_column_makes_a_thin_shape():
    assert "The shape is thin: it is all but constant in y." in described(0, (1, 0)).summary()


@pytest.mark.parametrize("units", [None, (1, 1, 1)])
def test_a_picture_sets_a_boxs_sides_together_only_if_their_units_agree(units):
    box = releases(3, units=units)["box"]
    assert ("×" in headline(box)) == bool(units)
    assert (box.plot().axes[-1].get_title("left") == "The box's sides") == bool(units)


def kilometres(text):
    return [float(number.replace(",", "")) for number in re.findall(r"([\d,.]+) km", text)]


def test_a_box_on_a_distorted_plane_has_the_grounds_sides():
    box = box_at(12, 60, EUROPE, crs=3857)
    middle, arms = box.corners.mean(axis=0), box.widths[:, None] / 2 * box.axes
    true = GEOD.inv(
        *box.domain.unprojected(middle - arms).T, *box.domain.unprojected(middle + arms).T
    )[2]
    assert true == pytest.approx([1e5, 1.5e5], rel=0.01)
    assert kilometres(headline(box)) == pytest.approx(true / 1000, rel=0.005)
    own = box.__geo_interface__["properties"]
    assert [own["ground_width"], own["ground_length"]] == pytest.approx(true, rel=1e-4)
    terms = TERMS | {"domain": box.domain, "seeded": False}
    diameter = Diameter(diameter=3e5, max_outside=1, resolution=1.0, **terms)
    parts = {"box": box, "diameter": diameter, "outline": None, "density": None}
    text = Description(count=900, count_error=9, **parts, **terms).summary()
    assert "diameter about 150 km on the ground" in text
    assert f"{own['ground_width']:,.0f} m by {own['ground_length']:,.0f} m on the ground" in text


def test_a_width_on_a_distorted_plane_is_stated_as_a_range_on_the_ground():
    box = box_at(12, 60, EUROPE, crs=3857)
    terms = TERMS | {"domain": box.domain, "seeded": False, "max_outside": 1, "resolution": 1.0}
    slab = Slab(direction=np.array([1.0, 0]), low=0.0, high=1e5, method="default", **terms)
    true = [GEOD.inv(0, lat, np.degrees(1e5 / GEOD.a), lat)[2] / 1000 for lat in (72, 34)]
    for release in (slab, Width(width=1e5, method="default", **terms)):
        assert kilometres(headline(release)) == pytest.approx(true, rel=0.01)
        assert kilometres(release.summary()) == pytest.approx(true, rel=0.01)
    height = float(box.corners[:, 1].mean())
    level = replace(slab, direction=np.array([0, 1.0]), low=height, high=height + 1000)
    assert "width 500 m on the ground" in headline(level)
