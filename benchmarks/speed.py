"""The time of a warm slab, in units of H. `python -m benchmarks.speed [RUNS]`"""

import statistics
import sys
import time

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import ConvexHull

import dpwidth
from benchmarks.common import ROOT, gaussian, header, hull_time, real, row, seconds, turned
from dpwidth import progress


def sphere(rng):
    points, bounds = gaussian(rng, 10**5, 1, 1, 1)
    return points / np.linalg.norm(points, axis=1)[:, None], bounds


def flights(rng):
    return turned(real("flights.csv.gz")[0], rng), [(-6500, 6500)] * 4


def spreads(rows, *sizes):
    return lambda rng: gaussian(rng, rows, *sizes)


# Name, data, the share of the runs to make, and keywords.
WORK = [
    ("10⁷ 2-D Gaussian", spreads(10**7, 1, 1), 1, {}),
    ("10⁶ 3-D Gaussian", spreads(10**6, 1, 1, 1), 1, {}),
    ("flights, 327,346 × 4", flights, 1, {}),
    ("10⁵, spreads 1 : 10⁻⁵ : 10⁻⁵", spreads(10**5, 1, 1e-5, 1e-5), 1, {}),
    ("10⁵ on a sphere in 3-D", sphere, 1, {}),
    ("10⁵ round 4-D Gaussian", spreads(10**5, 1, 1, 1, 1), 1, {}),
    ("10⁵, spreads 1 : 10⁻⁴ : 10⁻⁴ : 10⁻⁴", spreads(10**5, 1, 1e-4, 1e-4, 1e-4), 1, {}),
    ("20,000, spreads 1 : .5 : .2 : .1 : .01", spreads(20_000, 1, 0.5, 0.2, 0.1, 0.01), 1, {}),
    (
        "20,000, spreads 1 : .5 : .3 : .2 : .1 : .01",
        spreads(20_000, 1, 0.5, 0.3, 0.2, 0.1, 0.01),
        0.2,
        {},
    ),
    ("20,000 round 5-D Gaussian, γ=0.25", spreads(20_000, 1, 1, 1, 1, 1), 0.2, {"gamma": 0.25}),
]
SETTINGS = [{"epsilon": 0.1}, {"epsilon": 0.01}, {"outliers": 5000}, {"gamma": 0.01}]
# In H: a run with one of those settings is given up on after this long.
PATIENCE = 150


def times(data, runs, **keywords):
    """Each run has new data, a new rotation and new noise."""
    keywords = {"epsilon": 1, **keywords}
    return [
        seconds(dpwidth.slab, *data(np.random.default_rng(run)), seed=run, **keywords)
        for run in range(runs)
    ]


def patiently(data, unit, keywords):
    """One run's time in H, or word that it was given up on."""
    end = time.perf_counter() + PATIENCE * unit

    def watch(_):
        if time.perf_counter() > end:
            raise TimeoutError

    try:
        with progress.watching(watch):
            return times(data, 1, **keywords)[0] / unit
    except TimeoutError:
        return f"over {PATIENCE}"


def main(runs=50):
    times(WORK[3][1], 1)
    unit = hull_time()
    header(f"A slab at ε=1 (H = {unit:.3f} s)", "work", "median, H", "slowest, H", "runs")
    for name, data, share, keywords in WORK if runs else []:
        taken = times(data, max(1, round(runs * share)), **keywords)
        row(name, statistics.median(taken) / unit, max(taken) / unit, len(taken))

    names = [f"{key}={value}" for keywords in SETTINGS for key, value in keywords.items()]
    header("Other settings, one run each, in H", "work", *names)
    for name, data, _, _ in WORK[:4]:
        row(name, *(patiently(data, unit, keywords) for keywords in SETTINGS))

    header("Flights as they are, median of 9", "unit of privacy", "H")
    table, aircraft = (
        real("flights.csv.gz"),
        pd.read_csv(ROOT / "examples/data/flights.csv.gz").unit,
    )
    for name, person in (("row", None), ("aircraft", aircraft)):
        row(name, statistics.median(times(lambda _: table, 9, person=person)) / unit)

    header("Without privacy, on 10⁷ 2-D Gaussian points", "work", "H")
    points, _ = WORK[0][1](np.random.default_rng(0))
    row("one NumPy pass", seconds(lambda: np.ptp(points @ [0.6, 0.8])) / unit)
    row(
        "Shapely's minimum_width",
        seconds(shapely.minimum_width, shapely.linestrings(points)) / unit,
    )
    row("SciPy's ConvexHull", seconds(ConvexHull, points) / unit)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
