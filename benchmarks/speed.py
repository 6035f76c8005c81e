"""The processor time of a warm slab, in units of H. `python -m benchmarks.speed [RUNS]`"""

import statistics
import sys
import time

import numpy as np
import pandas as pd
import shapely
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull

import dpwidth
from benchmarks.common import IMAGES, ROOT, gaussian, header, hull_time, real, row, turned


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
SIZES = [10**4, 10**5, 10**6, 10**7]
# What is timed on 2-D points, and what its input is made by.
RIVALS = {
    "dpwidth.slab": (lambda points: dpwidth.slab(points, [(-10, 10)] * 2, 1), np.asarray),
    "one NumPy pass": (lambda points: np.ptp(points @ [0.6, 0.8]), np.asarray),
    "Shapely's minimum_width": (shapely.minimum_width, shapely.linestrings),
    "SciPy's ConvexHull": (ConvexHull, np.asarray),
}


def seconds(work, *arguments, **keywords):
    """Processor time, which a busy machine changes little."""
    start = time.process_time()
    work(*arguments, **keywords)
    return time.process_time() - start


def times(data, runs, first=0, **keywords):
    """Each run has new data, a new rotation and new noise."""
    keywords = {"epsilon": 1, **keywords}
    return [
        seconds(dpwidth.slab, *data(np.random.default_rng(run)), seed=run, **keywords)
        for run in range(first, first + runs)
    ]


def by_work(runs, unit, panel):
    header(f"A slab at ε=1 (H = {unit:.3f} s)", "work", "median, H", "slowest, H", "runs")
    for name, data, share, keywords in WORK:
        taken = np.array(times(data, max(1, round(runs * share)), **keywords)) / unit
        row(name, np.median(taken), taken.max(), len(taken))
        panel.semilogx(taken, [name] * len(taken), "|", color="C0", alpha=0.5)
        panel.semilogx(np.median(taken), name, "o", color="black")
    panel.invert_yaxis()
    panel.set(xlabel="processor time, H", title="Each run of dpwidth.slab, and the median")


def by_unit_of_privacy(unit):
    header("Flights as they are, median of 9", "unit of privacy", "H")
    table = real("flights.csv.gz")
    aircraft = pd.read_csv(ROOT / "examples/data/flights.csv.gz").unit
    for name, person in (("row", None), ("aircraft", aircraft)):
        row(name, statistics.median(times(lambda _: table, 9, person=person)) / unit)


def beside_rivals(unit, panel):
    header("2-D Gaussian points, median of 5, in H", "rows", *RIVALS)
    lines = []
    for size in SIZES:
        points, _ = gaussian(np.random.default_rng(0), size, 1, 1)
        lines.append(
            [
                statistics.median(seconds(work, made(points)) for _ in range(5)) / unit
                for work, made in RIVALS.values()
            ]
        )
        row(f"{size:,}", *lines[-1])
    panel.loglog(SIZES, lines, "o-", label=list(RIVALS))
    panel.set(
        xlabel="2-D Gaussian rows", ylabel="processor time, H", title="Beside work without privacy"
    )
    panel.legend(fontsize="small")
    panel.set_ylim(bottom=1e-5)


def main(runs=20):
    times(WORK[5][1], 1)
    unit, figure = hull_time(time.process_time), Figure(figsize=(11, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    by_work(runs, unit, left)
    by_unit_of_privacy(unit)
    beside_rivals(unit, right)
    figure.savefig(IMAGES / "speed.png", dpi=90)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
