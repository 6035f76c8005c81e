"""The walk down the quadtree gives what Shapely gives, pixel by pixel."""

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.geometry import ground, overlay
from dpwidth.geometry.sketch import PIXEL, PIXELS, RING

SLACK = 1e-3


def sketch(thin):
    points = np.random.default_rng(0).normal(size=(8000, 2)) @ [[1, 0.4], [0, 1e-4 if thin else 1]]
    made = dpwidth.heatmap(points, [(-4, 4), (-3, 5)], 1, seed=1)
    assert (made.window is not None) == thin
    return made.sketch


def areas():
    rng = np.random.default_rng(1)
    tangles = [shapely.Polygon(rng.uniform(-3, 3, (corners, 2))) for corners in (3, 5, 40)]
    islands = shapely.multipoints(rng.uniform(-2, 2, (30, 2))).buffer(0.1, quad_segs=2)
    ring = shapely.Point(0, 0).buffer(2) - shapely.Point(0.3, 0).buffer(1)
    on_lines, speck = shapely.box(0, -1, 2, 1), shapely.box(0.1, 0.04, 0.1 + 1e-7, 0.04 + 1e-7)
    return ground.mended([*tangles, shapely.Polygon(), islands, ring, on_lines, speck])


@pytest.mark.parametrize("thin", [False, True])
def test_pieces_agree_with_shapely(monkeypatch, thin):
    monkeypatch.setattr(overlay, "_BATCH", 8)
    drawn, given = sketch(thin), areas()
    cells = np.arange(len(drawn.people))
    shares, whole, touched = np.zeros((3, len(given), len(cells)))
    for pieces in overlay.overlay(drawn, given, SLACK):
        for polygon, first, end, cut, share, _ in zip(*pieces, strict=True):
            shares[polygon, first:end] += share
            whole[polygon, first:end], touched[polygon, first:end] = not cut, 1
    corners = drawn.placed(cells, (PIXELS[:, None] + PIXEL * RING).reshape(-1, 2))
    pixels, outlines = (
        shapely.polygons(corners.reshape(-1, 16, 4, 2)),
        shapely.polygons(drawn.corners),
    )
    for number, area in enumerate(given):
        shapely.prepare(area)
        covered = shapely.covers(area, pixels).astype(float)
        cut = shapely.intersects(area, pixels) & (covered == 0)
        covered[cut] = shapely.area(shapely.intersection(area, pixels[cut])) / shapely.area(
            pixels[cut]
        )
        expected = (covered * drawn.pixels).sum(axis=1)
        assert shares[number] * drawn.people == pytest.approx(expected, abs=1e-5)
        near = shapely.dwithin(area.boundary, outlines, 0.999 * SLACK)
        assert not (whole[number] * (near | ~shapely.covers(area, outlines))).any()
        assert touched[number][near | shapely.intersects(area, outlines)].all()


def test_the_edge_of_the_bounds_cuts_no_cell():
    drawn = sketch(thin=False)
    [pieces] = overlay.overlay(drawn, ground.whole(drawn.domain), SLACK)
    assert (pieces.ends - pieces.firsts).tolist() == [len(drawn.people)]
