"""The box's and the diameter's figures in docs/benchmarks/box.md. `python -m benchmarks.box`"""

import time

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

import dpwidth
from benchmarks.common import hull_time

SIDES = np.array([1, 0.01, 0.0001])


def turned(points, rng):
    return points @ np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]


def block_figures(seed):
    rng = np.random.default_rng(seed)
    turn = turned(np.eye(3), rng)
    points = rng.uniform(-0.5, 0.5, (50_000, 3)) * SIDES @ turn
    found = dpwidth.fatten(points, [(-1, 1)] * 3, 1, seed=seed)
    fat = found.transform(points)
    spreads = np.linalg.svd(fat - fat.mean(axis=0), compute_uv=False)
    length = dpwidth.diameter(points, [(-1, 1)] * 3, 1, seed=seed).diameter
    return {
        "volume / true volume": found.box.widths.prod() / SIDES.prod(),
        "points outside": (~found.box.contains(points)).sum(),
        "max_outside": found.max_outside,
        "least / greatest singular value": spreads[-1] / spreads[0],
        "round trip error": abs(found.inverse_transform(fat) - points).max(),
        "diameter / true diameter": length / pdist(points[ConvexHull(fat).vertices]).max(),
    }


def seconds(call, *arguments, **options):
    start = time.process_time()
    call(*arguments, **options)
    return time.process_time() - start


def main():
    runs = [block_figures(seed) for seed in range(20)]
    print("Thin block, 20 seeds: least, median, greatest")
    for name in runs[0]:
        figures = np.quantile([run[name] for run in runs], [0, 0.5, 1])
        print(f"  {name:32}" + "".join(f"{figure:10.4g}" for figure in figures))
    rng = np.random.default_rng(0)
    hull = hull_time(time.process_time)
    print(f"Diameter of 1e6 points, processor time in H = {hull:.2f} s: needle, Gaussian")
    for size in range(2, 7):
        needle = turned(rng.uniform(size=(10**6, size)) * ([1] + [0.01] * (size - 1)), rng)
        bounds = [(-100, 100)] * size
        times = [
            np.median([seconds(dpwidth.diameter, points, bounds, 1, seed=s) for s in range(5)])
            / hull
            for points in (needle, rng.normal(size=(10**6, size)))
        ]
        print(f"  {size} columns{times[0]:10.3g}{times[1]:10.3g}", flush=True)


if __name__ == "__main__":
    main()
