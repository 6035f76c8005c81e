"""Shapes are drawn and put in words within their bounds, and rounding is not printed."""

import re
from dataclasses import replace

import numpy as np
import pytest
import shapely

from dpwidth.present.extent import corners_within
from dpwidth.releases import Box, Outline, Slab
from dpwidth.terms.bounds import Domain

from support.written import TERMS, box_at, grouped, releases

LAB = TERMS | {"seeded": False, "max_outside": 9}


def at_the_corner(size, kind):
    """A release around the origin, in bounds that start there."""
    domain = Domain.checked(dict.fromkeys("abcdef"[:size], (0, 5)))

    def moved(release):
        parts = {k: moved(v) for k, v in vars(release).items() if hasattr(v, "domain")}
        if isinstance(release, Slab):
            parts["direction"] = abs(release.direction)
        return replace(release, domain=domain, **parts)

    return moved(releases(size, thinnest=1)[kind])


def drawn(axes):
    """The corners of the shapes on a panel, in its data's coordinates."""
    shapes = [patch for patch in axes.patches if patch.get_fill() or patch.get_gid()]
    paths = [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in shapes]
    return np.concatenate([np.empty((0, 2)), *paths])


@pytest.mark.parametrize(
    ("size", "kind"),
    [
        *((1, kind) for kind in ("slab", "box")),
        *((2, kind) for kind in ("slab", "box", "outline", "description")),
        *((3, kind) for kind in ("slab", "fattening", "description")),
    ],
)
def test_nothing_is_drawn_or_labelled_beyond_the_bounds(size, kind):
    release = at_the_corner(size, kind)
    for shown in (release, grouped(["x"], release)):
        panels = [axes for axes in shown.plot().axes if axes.get_xlabel() in ("a", "b")]
        corners = np.concatenate([drawn(axes) for axes in panels])[:, :size]
        assert -1e-9 <= corners.min() < corners.max() <= 5 + 1e-9
        assert size == 2 or min(axes.get_xlim()[0] for axes in panels) > -0.13


def test_the_cells_of_a_density_end_at_the_bounds():
    axes = at_the_corner(2, "density").plot().axes[0]
    path, _ = axes.collections[0].get_clip_path().get_transformed_path_and_affine()
    assert path.get_extents().extents.tolist() == [0, 0, 5, 5]


def test_on_a_map_a_box_ends_at_the_bounds_but_its_feature_is_whole():
    box = box_at(12, 42, [(12, 20), (36, 42.5)])
    corners = drawn(box.plot(basemap=False).axes[0])
    assert (corners[:, 0].min(), corners[:, 1].max()) == pytest.approx((12, 42.5))
    assert shapely.geometry.shape(box.__geo_interface__["geometry"]).bounds[0] < 11


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_the_part_within_the_bounds_reaches_as_far_as_a_linear_program_says(size):
    linprog = pytest.importorskip("scipy.optimize").linprog
    box = at_the_corner(size, "box")
    corners, faces = corners_within(box), np.concatenate([box.axes, -box.axes])
    for direction in np.random.default_rng(0).normal(size=(5, size)):
        best = linprog(direction, faces, np.concatenate([box.high, -box.low]), bounds=(0, 5))
        assert (corners @ direction).min() == pytest.approx(best.fun, abs=1e-7)


@pytest.mark.parametrize(
    ("bounds", "ends", "printed"),
    [
        ((0, 300), (-0.4978, 104.0), "0 <= 1 * crp <= 104.01"),
        ((0.3, 18), (-3.0, 20.0), "0.3 <= 1 * crp <= 18"),
        ((-5, 5), (-9.6e-08, 2.0), "0 <= 1 * crp <= 2.0001"),
        ((-5, 5), (-0.002, 2.0), "-0.002001 <= 1 * crp <= 2.0001"),
        ((-5e-7, 5e-7), (-9.6e-08, 2e-7), "-9.6001e-08 <= 1 * crp <= 2.0001e-07"),
    ],
)
def test_a_range_stops_at_the_bounds_and_padding_is_not_printed(bounds, ends, printed):
    terms = LAB | {"domain": Domain.checked({"crp": bounds}), "resolution": 1e-6}
    slab = Slab(direction=np.ones(1), low=ends[0], high=ends[1], method="default", **terms)
    box = Box(axes=np.eye(1), low=np.array(ends[:1]), high=np.array(ends[1:]), **terms)
    assert f"  {printed}\n" in slab.summary()
    assert f"  {printed}\n" in box.summary()
    low, high = re.search(r"spans crp (\S+) to (\S+) within", box.summary()).groups()
    assert [float(low), float(high)] == pytest.approx(list(map(float, printed.split()[::6])), 1e-3)


def test_a_weight_that_changes_nothing_is_not_printed():
    terms = LAB | {"domain": Domain.checked({"a": (0, 300), "b": (0, 30)}), "resolution": 1e-5}
    slab = Slab(direction=np.array([1, -1e-7]), low=-8e-6, high=2.0, method="default", **terms)
    assert "  0 <= 1 * a <= 2.0001\n  Along it, a is constant." in slab.summary()
    assert "direction=[1, 0], low=0, high=2," in repr(slab)


@pytest.mark.parametrize("least", [0, -5])
def test_an_outlines_padding_is_not_printed(least):
    terms = LAB | {"domain": Domain.checked({"a": (least, 9), "b": (least, 9)})}
    box = Box(axes=np.eye(2), low=np.zeros(2), high=np.full(2, 9.0), resolution=1e-6, **terms)
    corners = np.array([[-9.6e-08, -0.0], [9 + 1e-7, 9.6e-08], [-9.6e-08, 4]])
    outline = Outline(vertices=corners, box=box, **terms)
    assert "(0, 0)\n  (9, 0)\n  (0, 4)\n" in outline.summary()
    assert "vertices=[[0, 0], [9, 0], [0, 4]]" in repr(outline)


def test_no_longitude_is_a_negative_zero():
    assert "around longitude 0.00000 and" in box_at(-1e-8, 42, [(-9, 9), (36, 48)]).summary()
