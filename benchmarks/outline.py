"""The figures of docs/outline.md. With --picture, the picture on that page instead."""

import statistics
import sys

import numpy as np
import shapely

import dpwidth
from benchmarks.common import IMAGES, gaussian, header, hull_time, real, row, seconds, turned

RUNS = 10
BOUNDS = [(-3, 3), (-3, 3)]
SHAPES = {
    "ellipse": shapely.Point(0, 0).buffer(0.5, quad_segs=64),
    "triangle": shapely.Polygon([(-0.5, -0.5), (0.5, -0.5), (-0.2, 0.5)]),
    "rectangle": shapely.box(-0.5, -0.5, 0.5, 0.5),
}


def thin(shape, size, rng):
    """Points uniform in the shape, squeezed to 1000 : 1 and rotated; and the true polygon."""
    matrix, points = turned(np.diag([1, 0.001]), rng), rng.uniform(-0.5, 0.5, (3 * size, 2))
    points = points[shapely.contains_xy(shape, *points.T)][:size]
    return points @ matrix, shapely.transform(shape, lambda corners: corners @ matrix)


def towns(rng):
    points = np.repeat([[0, 0], [1, 0.1], [0.3, 0.9]], 10_000, axis=0)
    points = turned(points + rng.normal(0, 1e-4, points.shape), rng)
    return points, shapely.multipoints(points).convex_hull


def measure(name, make, *arguments):
    scores, outside, promised = [], [], []
    for seed in range(RUNS):
        points, truth = make(*arguments, np.random.default_rng(seed))
        found = dpwidth.outline(points, BOUNDS, 1, seed=seed)
        polygon = shapely.Polygon(found.vertices)
        scores.append((polygon & truth).area / (polygon | truth).area)
        outside.append(int((~found.contains(points)).sum()))
        promised.append(found.max_outside)
    counts = (f"{count:,}" for count in (max(outside), min(promised)))
    row(name, f"{len(points):,}", f"{statistics.median(scores):.3f}", f"{min(scores):.3f}", *counts)


def main():
    columns = "median IoU", "least IoU", "most outside", "least `max_outside`"
    header("Outlines at ε = 1", "shape", "people", *columns)
    for size in (100_000, 10_000):
        for name, shape in SHAPES.items():
            measure(name, thin, shape, size)
    measure("three towns", towns)

    header("`describe` on 10⁶ Gaussian points", "spreads", "time in H")
    for spreads in ((1, 1), (1, 0.001)):
        points, bounds = gaussian(np.random.default_rng(0), 10**6, *spreads)
        ratios = [seconds(dpwidth.describe, points, bounds, 1) / hull_time() for _ in range(3)]
        row(spreads, statistics.median(ratios))


def picture():
    from dpwidth.present.drawing.picture import save

    found = dpwidth.describe(*real("italy_places.csv"), 2, lonlat=True)
    save(found, IMAGES / "describe.png", "png")


if __name__ == "__main__":
    picture() if "--picture" in sys.argv else main()
