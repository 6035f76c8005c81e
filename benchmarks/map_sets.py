"""The sets that maps are measured on: those that ship, made-up ones, and a folder of the user's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import real, turned

SQUARE = [(-1, 1), (-1, 1)]
DPBENCH = "dpbench.npz"


def shipped():
    return {"Italy": real("italy_places.csv"), "Japan": real("japan_places.csv")}


def in_folder(folder):
    """The sets of `folder/index.json` whose bounds are a longitude and a latitude.

    An entry is "name": {"file": "name.csv", "bounds": {"longitude": [0, 9], "latitude": [0, 9]}}.
    """
    found = {}
    for name, entry in json.loads(Path(folder, "index.json").read_text()).items():
        if list(bounds := entry["bounds"]) == ["longitude", "latitude"]:
            points = pd.read_csv(Path(folder, entry["file"]))[list(bounds)].to_numpy(float)
            found[name.split("_")[0].title()] = within(points, list(bounds.values()))
    return found


def dpbench(folder, power):
    """DPBench's sets of 10^`power` rows in `folder/dpbench.npz`: counts, and the best peer's error.

    NAME_K is a square histogram of 10^K rows, and NAME_K_peer is that error on `ranges`.
    """
    with np.load(Path(folder, DPBENCH)) as saved:
        names = [name for name in saved if name.endswith(f"_{power}")]
        sets = {name: (saved[name].astype(int), float(saved[f"{name}_peer"])) for name in names}
        return sets, saved["ranges"]


def within(points, bounds):
    low, high = np.transpose(bounds)
    return points[((low <= points) & (points <= high)).all(axis=1)], bounds


def looser(bounds, rng, times=10):
    """Bounds so many times as long each way, around these at a random place."""
    low, side = np.min(bounds, axis=1), np.ptp(bounds, axis=1)
    low = low - (times - 1) * side * rng.uniform(size=2)
    return np.column_stack([low, low + times * side]).tolist()


def cloud(rng, rows):
    return turned(rng.normal(size=(rows, 2)) * [0.2, 0.1], rng) + rng.uniform(-0.1, 0.1, 2)


def ring(rng, rows):
    turns = rng.uniform(0, 2 * np.pi, rows)
    return np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.5, 0.65, (rows, 1))


def even(rng, rows):
    return rng.uniform(-1, 1, (rows, 2))


def towns(rng, rows):
    """Sixty towns whose sizes follow Zipf's law."""
    sizes = 1 / np.arange(1, 61)
    town = rng.choice(60, rows, p=sizes / sizes.sum())
    middles = rng.uniform(-0.7, 0.7, (60, 2))
    return middles[town] + rng.normal(size=(rows, 2)) * 0.03 * np.sqrt(sizes[town, None])


def roads(rng, rows):
    ends = rng.uniform(-0.8, 0.8, (12, 2, 2))[rng.integers(12, size=rows)]
    along = rng.uniform(size=(rows, 1))
    return ends[:, 0] * along + ends[:, 1] * (1 - along) + rng.normal(0, 0.003, (rows, 2))


def walk(rng, rows):
    path = np.cumsum(rng.normal(size=(rows, 2)), axis=0)
    return (path - path.mean(axis=0)) / np.ptp(path, axis=0).max() / 2


def skewed(rng, rows):
    """Two log-normal columns that rise together, as incomes and costs do."""
    return np.exp(rng.normal(size=(rows, 2)) @ [[0.7, 0.5], [0, 0.5]]) / 15 - 1


def made_up():
    rng = np.random.default_rng(0)
    sizes = {cloud: 3000, ring: 10_000, even: 20_000, towns: 30_000}
    sizes |= {roads: 20_000, walk: 5000, skewed: 50_000}
    return {make.__name__: within(make(rng, rows), SQUARE) for make, rows in sizes.items()}
