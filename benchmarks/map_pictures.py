"""The pictures of maps in docs/images: Italy as it is published, and maps beside their peers."""

import argparse

import matplotlib.pyplot as plt
import numpy as np
import shapely
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm

import dpwidth
from benchmarks import map_peers, map_sets
from benchmarks.common import IMAGES
from benchmarks.maps import PEERS_EPSILON
from dpwidth.geometry.sketch import RING

TITLES = ["the rows", *map_peers.PEERS, "heatmap", "95%: region (red), PrivTree (blue)"]


def side_by_side(panels, points, bounds):
    rng = np.random.default_rng(0)
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    low, high = low - 0.08 * (high - low), high + 0.08 * (high - low)
    mean = len(points) / (high - low).prod()
    colours = plt.get_cmap("magma_r").with_extremes(under="white", bad="white")
    style = {"norm": LogNorm(mean / 8, 30 * mean), "cmap": colours, "antialiased": False}

    for panel, peer in zip(panels[1:], map_peers.PEERS.values(), strict=False):
        boxes = peer(points, bounds, PEERS_EPSILON, rng)
        corners = boxes.lows[:, None] + boxes.sides[:, None] * RING
        panel.add_collection(
            PolyCollection(corners, array=boxes.people / boxes.sides.prod(1), **style)
        )
    heatmap = dpwidth.heatmap(points, bounds, 1, seed=0)
    x, y = np.meshgrid(*np.linspace(low, high, 400).T)
    heights = heatmap.sketch.density_at(np.column_stack([x.ravel(), y.ravel()]))
    panels[-2].pcolormesh(x, y, heights.reshape(x.shape), **style)

    region, smoothed = (
        dpwidth.region(points, bounds, 1, seed=0),
        map_peers.Smoothed(boxes, points, bounds),
    )
    level = smoothed.level(region.contains(points).mean())
    panels[-1].contour(*smoothed.lines, smoothed.heights.T, [level], colors="C0", linewidths=0.7)
    for ring in shapely.get_rings(shapely.get_parts(region.geometry)):
        panels[-1].plot(*ring.xy, color="C3", linewidth=0.9)
    panels[0].plot(*points.T, ",", color="black")
    for panel in panels:
        panel.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", metavar="FOLDER", help="more real maps, with an index.json")
    parser.add_argument("--out", default=IMAGES / "map_peers.png", help="for the comparison")
    asked = parser.parse_args()
    sets = map_sets.shipped() | {name: map_sets.made_up()[name] for name in ("ring", "roads")}
    sets |= map_sets.in_folder(asked.data) if asked.data else {}
    size = 15, 2.5 * len(sets)
    figure, grid = plt.subplots(len(sets), len(TITLES), figsize=size, layout="constrained")
    for panels, (name, (points, bounds)) in zip(grid, sets.items(), strict=True):
        side_by_side(panels, points, bounds)
        panels[0].set_ylabel(f"{name}, {len(points):,} rows")
    for panel, title in zip(grid[0], TITLES, strict=True):
        panel.set_title(title, fontsize=10)
    figure.savefig(asked.out, dpi=90)
    if not asked.data:
        italy = dpwidth.region(sets["Italy"][0], [(6, 19), (35, 48)], 1, lonlat=True)
        italy.plot().savefig(IMAGES / "region.png", dpi=125)


if __name__ == "__main__":
    main()
