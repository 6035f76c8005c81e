"""What the benchmarks share: data sets, the unit of time, and their output."""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull
from scipy.stats import special_ortho_group

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs" / "images"

REAL = {
    "italy_places.csv": {"longitude": (0, 30), "latitude": (30, 50)},
    "japan_places.csv": {"longitude": (120, 160), "latitude": (20, 50)},
    "randhie.csv": {"mdvis": (0, 100), "disea": (0, 100)},
    "flights.csv.gz": {
        "distance": (0, 6000),
        "air_time": (0, 1000),
        "dep_delay": (-100, 1500),
        "arr_delay": (-100, 1500),
    },
}


def real(name):
    """A shipped table's points and bounds."""
    table = pd.read_csv(ROOT / "examples" / "data" / name)
    return table[list(REAL[name])].to_numpy(float), list(REAL[name].values())


def turned(points, rng):
    return points @ special_ortho_group.rvs(points.shape[1], random_state=rng)


def gaussian(rng, rows, *spreads):
    """Gaussian points with these spreads, rotated at random, and their bounds."""
    return turned(rng.normal(size=(rows, len(spreads))) * spreads, rng), [(-10, 10)] * len(spreads)


def strip(rng, rows, thickness, loose=1):
    """Points uniform in a 1 × thickness strip, rotated at random, and their bounds."""
    return turned(rng.uniform(-0.5, 0.5, (rows, 2)) * [1, thickness], rng), [(-loose, loose)] * 2


def seconds(work, *arguments, **keywords):
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def hull_time(clock=time.perf_counter):
    """H: the time of SciPy's convex hull on a million Gaussian points in the plane."""
    points = np.random.default_rng(0).normal(size=(10**6, 2))
    taken = []
    for _ in range(7):
        start = clock()
        ConvexHull(points)
        taken.append(clock() - start)
    return statistics.median(taken)


def arguments(description, tables, runs=15):
    """The flags of a benchmark on maps. `table` is then the list of those to make."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", metavar="FOLDER", help="more real maps, with an index.json")
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--table", action="append", choices=tables, help="else all of them")
    asked = parser.parse_args()
    asked.table = asked.table or list(tables)
    return asked


def header(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    """One line of a Markdown table."""
    texts = (
        f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)
