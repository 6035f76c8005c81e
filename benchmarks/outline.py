"""The figures of docs/benchmarks/outline.md, each beside a noisy histogram at the same ε.

python -m benchmarks.outline [--data FOLDER] [--runs N] [--only PART ...]
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import numpy as np
import shapely

import dpwidth
from benchmarks import map_sets
from benchmarks.common import IMAGES, gaussian, header, hull_time, row, seconds, turned

BOUNDS = np.array([(-3, 3), (-3, 3)])
SHAPES = {
    "ellipse": shapely.Point(0, 0).buffer(0.5, quad_segs=64),
    "triangle": shapely.Polygon([(-0.5, -0.5), (0.5, -0.5), (-0.2, 0.5)]),
    "rectangle": shapely.box(-0.5, -0.5, 0.5, 0.5),
}
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def histogram_hull(points, bounds, rng, coverage=None):
    """The hull of the cells that stand clear of the noise, at ε = 1 against replacing a row.

    It is told the number of rows. With a coverage it keeps the fullest cells that hold as much.
    """
    cuts = max(8, round(math.sqrt(len(points))))
    noisy = rng.laplace(np.histogram2d(*points.T, cuts, bounds)[0].ravel(), 2)
    # Noise alone lifts a cell this high in one run of ten.
    order = np.argsort(-noisy)[: max(1, np.count_nonzero(noisy > 2 * math.log(5 * cuts**2)))]
    if coverage is not None:
        order = order[: 1 + noisy[order].cumsum().searchsorted(coverage * len(points))]
    corners = np.column_stack(np.divmod(order, cuts))[:, None] + SQUARE
    places = np.min(bounds, axis=1) + corners.reshape(-1, 2) * np.ptp(bounds, axis=1) / cuts
    return shapely.multipoints(places).convex_hull


def least_polygon(points):
    """The 95% minimum convex polygon: the hull of the rows that are nearest to their mean."""
    distances = np.hypot(*(points - points.mean(axis=0)).T)
    return shapely.multipoints(points[distances <= np.quantile(distances, 0.95)]).convex_hull


def held(polygon, points):
    return shapely.intersects_xy(polygon, *points.T).mean()


def subset(points, size, seed):
    return points[np.random.default_rng(seed).permutation(len(points))[:size]]


def on_maps(maps, runs, sizes, coverage):
    """Areas are the geometric mean of each map's median. Shares are over all runs."""
    ours = "area ÷ the 95% polygon's", "held, median", "held, nine runs of ten"
    title = f"Outlines of {', '.join(maps)} at ε = 1, with coverage {coverage}"
    header(title, "people", *ours, "`max_outside` − outside", "histogram: area", "held, median")
    for size in sizes:
        figures = []
        for points, bounds in maps.values():
            if len(points) >= size / 2:
                figures.append(
                    [one_run(subset(points, size, s), bounds, coverage, s) for s in range(runs)]
                )
        area, share, excess, other_area, other_share = np.transpose(figures, (2, 0, 1))
        areas = [np.exp(np.log(np.median(each, axis=1)).mean()) for each in (area, other_area)]
        shares = [f"{x:.1%}" for x in (*np.quantile(share, [0.5, 0.1]), np.median(other_share))]
        row(f"{size:,}", areas[0], *shares[:2], np.median(excess), areas[1], shares[2])


def one_run(points, bounds, coverage, seed):
    found = dpwidth.outline(points, bounds, 1, coverage=coverage, seed=seed)
    other = histogram_hull(points, bounds, np.random.default_rng(seed), coverage)
    least, inside = least_polygon(points).area, found.contains(points)
    excess = found.max_outside - (~inside).sum()
    return found.area / least, inside.mean(), excess, other.area / least, held(other, points)


def filled(shape, size, rng):
    points = rng.uniform(-0.5, 0.5, (30 * size if shape.interiors else 3 * size, 2))
    return points[shapely.contains_xy(shape, *points.T)][:size]


def thin(shape, size, rng):
    """Points uniform in the shape, squeezed to 1000 : 1 and rotated; and the true polygon."""
    matrix = turned(np.diag([1, 0.001]), rng)
    return filled(shape, size, rng) @ matrix, shapely.transform(shape, lambda xy: xy @ matrix)


def towns(rng):
    points = np.repeat([[0, 0], [1, 0.1], [0.3, 0.9]], 10_000, axis=0)
    points = turned(points + rng.normal(0, 1e-4, points.shape), rng)
    return points, shapely.multipoints(points).convex_hull


def overlaps(runs):
    def measure(name, make, *arguments):
        figures = []
        for seed in range(runs):
            rng = np.random.default_rng(seed)
            points, truth = make(*arguments, rng)
            ours = dpwidth.outline(points, BOUNDS, 1, seed=seed).geometry
            both = ours, histogram_hull(points, BOUNDS, rng)
            figures.append(
                [*((x & truth).area / (x | truth).area for x in both), held(ours, points)]
            )
        ours, other, shares = np.transpose(figures)
        scores = (f"{x:.3f}" for x in (np.median(ours), ours.min()))
        row(name, f"{len(points):,}", *scores, f"{shares.min():.1%}", f"{np.median(other):.3f}")

    columns = "median IoU", "least IoU", "least held", "histogram: median IoU"
    header("Outlines of known shapes at ε = 1", "shape", "people", *columns)
    for size in (100_000, 10_000):
        for name, shape in SHAPES.items():
            measure(name, thin, shape, size)
    measure("three towns", towns)


def named(name, size, rng):
    """Points of the shape with this name, stretched by up to 1000 : 1 and rotated."""
    if name == "clusters":
        count = rng.integers(2, 6)
        centres = rng.permutation(np.indices((3, 3)).reshape(2, -1).T)[:count] / 2 - 0.5
        chosen = rng.choice(count, size, p=rng.dirichlet([5] * count))
        points = rng.normal(centres[chosen], rng.uniform(0.005, 0.05))
    elif name == "ring":
        hole = shapely.Point(0, 0).buffer(rng.uniform(0.2, 0.48))
        points = filled(SHAPES["ellipse"] - hole, size, rng)
    else:
        points = filled(SHAPES[name], size, rng)
    return turned(points * [1, 10 ** -rng.uniform(0, 3)], rng)


def names(runs):
    header("`looks_like` at ε = 1", "shape", "people", "right", "`None`", "wrong")
    for size in (30_000, 10_000):
        for name in (*SHAPES, "ring", "clusters"):
            tables = (named(name, size, np.random.default_rng(seed)) for seed in range(2 * runs))
            found = Counter(
                dpwidth.describe(points, BOUNDS, 1, seed=seed).looks_like
                for seed, points in enumerate(tables)
            )
            wrong = found.total() - found[name] - found[None]
            row(name, f"{size:,}", found[name], found[None], wrong)


def times():
    header("10⁶ Gaussian points", "call", "spreads", "time in H")
    for call in (dpwidth.outline, dpwidth.describe):
        for spreads in ((1, 1), (1, 0.001)):
            points, bounds = gaussian(np.random.default_rng(0), 10**6, *spreads)
            ratios = [seconds(call, points, bounds, 1) / hull_time() for _ in range(3)]
            row(call.__name__, spreads, np.median(ratios))


def gallery(maps, path):
    """For each map and number of people: the rows, and three ways to outline 95% of them."""
    from matplotlib.figure import Figure

    sizes = 300, 1000, 3000
    picture = Figure(figsize=(10, 3.3 * len(maps)), layout="constrained")
    panels = picture.subplots(len(maps), len(sizes), squeeze=False, sharex="row", sharey="row")
    for line, (name, (everyone, bounds)) in zip(panels, maps.items(), strict=True):
        for axes, size in zip(line, sizes, strict=True):
            points, rng = subset(everyone, size, 0), np.random.default_rng(0)
            ours = dpwidth.outline(points, bounds, 1, coverage=0.95, seed=0).geometry
            axes.plot(*points.T, ".", color="0.6", markersize=2)
            for label, polygon, style in [
                ("not private", least_polygon(points), "k:"),
                ("noisy histogram", histogram_hull(points, bounds, rng, 0.95), "C0--"),
                ("dpwidth.outline", ours, "C1"),
            ]:
                axes.plot(*polygon.exterior.xy, style, label=label)
            axes.set(title=f"{name}, {len(points):,} rows: holds {held(ours, points):.1%}")
    picture.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    picture.savefig(path, dpi=90)


def main():
    parts = {
        "coverage": lambda: on_maps(maps, given.runs, (300, 1000, 3000), 0.95),
        "everyone": lambda: on_maps(maps, given.runs, (500, 10_000), None),
        "overlaps": lambda: overlaps(given.runs),
        "names": lambda: names(given.runs),
        "times": times,
        "gallery": lambda: gallery(drawn, given.pictures / "outlines.png"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of further maps, with an index.json")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pictures", type=Path, default=IMAGES, help="the folder to draw into")
    given = parser.parse_args()
    maps = map_sets.shipped() | (map_sets.in_folder(given.data) if given.data else {})
    # The manual shows only rows that may ship.
    drawn = map_sets.shipped() if given.pictures == IMAGES else maps
    for part in given.only:
        parts[part]()


if __name__ == "__main__":
    main()
