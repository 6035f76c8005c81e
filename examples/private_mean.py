"""What fattening buys an OpenDP mean on real data, at equal total ε.

    python examples/private_mean.py [--epsilon 1] [--runs 40] [--people N]

Three ways to bound the rows for a Laplace mean:

    public   clip to the public bounds; all of ε goes to the mean
    axes     half of ε finds an interval for each column; clip to those
    fatten   half of ε finds a fattening; clip to its cube, and map the mean back

Each row is a person, and the number of rows is taken as public, as OpenDP's mean needs. The errors
are measured against the true mean, so the table itself is not private: these data are public.
It needs `pip install 'dpwidth[opendp]'`. See data/README.md for the data's credits.
"""

import argparse
import csv
import gzip
from pathlib import Path

import numpy as np
import opendp.prelude as dp

import dpwidth

DATA = Path(__file__).parent / "data"
CASES = {
    "Italy, in the world": ("italy_places.csv", {"longitude": (-180, 180), "latitude": (-90, 90)}),
    "Italy, in its own box": ("italy_places.csv", {"longitude": (6, 19), "latitude": (35, 48)}),
    "Flights: distance, time": ("flights.csv.gz", {"distance": (0, 12_500), "air_time": (0, 1440)}),
    "Flights: two delays": (
        "flights.csv.gz",
        {"dep_delay": (-1440, 1440), "arr_delay": (-1440, 1440)},
    ),
    "Doctor visits, disease": ("randhie.csv", {"mdvis": (0, 365), "disea": (0, 100)}),
}


def read(name, columns):
    opener = gzip.open if name.endswith(".gz") else open
    with opener(DATA / name, "rt", newline="") as file:
        return np.array([[float(row[c]) for c in columns] for row in csv.DictReader(file)])


def clipped_mean(rows, bounds, epsilon):
    """OpenDP's mean of each column, ε-DP in all for replacing a row."""
    means = []
    for column, (low, high) in zip(rows.T, bounds, strict=True):
        domain = dp.vector_domain(dp.atom_domain(T=float, nan=False), size=len(rows))
        mean = dp.t.make_clamp(domain, dp.symmetric_distance(), (float(low), float(high)))
        mean >>= dp.t.then_mean()
        # Replacing a row is a symmetric distance of 2.
        scale = mean.map(2) * len(bounds) / epsilon * (1 + 1e-9)
        noisy = mean >> dp.m.then_laplace(scale)
        assert noisy.map(2) <= epsilon / len(bounds)
        means.append(noisy(np.ascontiguousarray(column)))
    return np.array(means)


def with_public_bounds(rows, bounds, epsilon):
    return clipped_mean(rows, bounds, epsilon)


def with_private_axes(rows, bounds, epsilon):
    share = epsilon / 2 / len(bounds)
    found = [dpwidth.box(x, [pair], share) for x, pair in zip(rows.T, bounds, strict=True)]
    return clipped_mean(rows, [(side.low[0], side.high[0]) for side in found], epsilon / 2)


def with_fattening(rows, bounds, epsilon):
    fattening = dpwidth.fatten(rows, bounds, epsilon / 2)
    if fattening.too_few:
        return clipped_mean(rows, bounds, epsilon / 2)
    mean = clipped_mean(fattening.transform(rows), [(-1, 1)] * len(bounds), epsilon / 2)
    return fattening.inverse_transform([mean])[0]


METHODS = {"public": with_public_bounds, "axes": with_private_axes, "fatten": with_fattening}


def median_errors(rows, bounds, method, epsilon, runs):
    """The median error in the data's units, and in standard deviations (Mahalanobis)."""
    misses = np.array([method(rows, bounds, epsilon) for _ in range(runs)]) - rows.mean(axis=0)
    whitened = np.linalg.solve(np.linalg.cholesky(np.cov(rows.T)), misses.T).T
    return [np.median(np.linalg.norm(each, axis=1)) for each in (misses, whitened)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--epsilon", type=float, default=1.0)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--people", type=int, help="use only so many random rows of each table")
    options = parser.parse_args()
    dp.enable_features("contrib")
    print(f"Median error over {options.runs} runs at total epsilon {options.epsilon:g}")
    print(f"{'':25}{'in the units of the data':>30}{'in standard deviations':>30}")
    print(f"{'':25}" + "".join(f"{name:>10}" for name in METHODS) * 2)
    for title, (name, bounds) in CASES.items():
        rows, pairs = read(name, bounds), list(bounds.values())
        rows = np.random.default_rng(0).permutation(rows)[: options.people]
        errors = [
            median_errors(rows, pairs, method, options.epsilon, options.runs)
            for method in METHODS.values()
        ]
        print(f"{title:25}" + "".join(f"{e:10.2g}" for e in np.ravel(errors, "F")), flush=True)


if __name__ == "__main__":
    main()
