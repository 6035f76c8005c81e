"""The tables, the measures and the PrivTree peer of the benchmark of `distribution`."""

import itertools
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dpwidth.terms.arrays import Floats

_DATA = Path(__file__).parents[1] / "examples" / "data"
SHAPES = ("round", "curved", "clusters", "independent")


class Table(NamedTuple):
    rows: Floats
    bounds: dict[str, tuple[float, float]]


def read(path: Path, bounds: dict[str, tuple[float, float]], most: int = 20_000) -> Table:
    rows = pd.read_csv(path)[list(bounds)].dropna().to_numpy(float)
    return Table(np.random.default_rng(0).permutation(rows)[:most], bounds)


def nhanes(path: Path) -> Table:
    return read(path, {"height_cm": (100, 250), "weight_kg": (0, 300), "bmi": (0, 100)})


def flights() -> Table:
    delays = {"dep_delay": (-100.0, 1500.0), "arr_delay": (-100.0, 1500.0)}
    return read(_DATA / "flights.csv.gz", {"distance": (0, 6000), "air_time": (0, 1000), **delays})


def made_up(shape: str, size: int, people: int) -> Table:
    """Rows of one of `SHAPES`, in bounds about twice as wide as they are."""
    rng = np.random.default_rng([size, SHAPES.index(shape)])
    mixing, centres = rng.normal(size=(size, size)), rng.uniform(-10, 10, (4, size))
    rows = rng.normal(size=(people, size))
    if shape == "round":
        rows = rows @ (np.eye(size) + 0.2 * mixing)
    elif shape == "curved":
        a, b = rng.uniform(-2, 2, (2, people))
        curves = [a, b, a**2 + b / 2, 2 * np.sin(2 * b), a * b, np.exp(a) / 2]
        rows = np.column_stack(curves[:size]) + 0.15 * rows
    elif shape == "clusters":
        rows = 0.6 * rows + centres[rng.choice(4, people, p=[0.4, 0.3, 0.2, 0.1])]
    else:
        laws = [rng.exponential, rng.uniform, rng.normal, rng.lognormal, rng.laplace, rng.rayleigh]
        rows = np.column_stack([law(size=people) for law in laws[:size]])
    low, high = rows.min(axis=0), rows.max(axis=0)
    below, above = rng.uniform(0.1, 0.9, (2, size)) * (high - low)
    ends = zip((low - below).tolist(), (high + above).tolist(), strict=True)
    return Table(rows, {f"x{i + 1}": pair for i, pair in enumerate(ends)})


def pairs(true: Floats, made: Floats) -> float:
    """Total variation on an 8 × 8 grid at the true octiles, averaged over pairs of columns."""
    octiles = np.quantile(true, np.arange(1, 8) / 8, axis=0).T
    bins = [list(map(np.searchsorted, octiles, rows.T)) for rows in (true, made)]
    gaps = []
    for i, j in itertools.combinations(range(true.shape[1]), 2):
        one, other = (np.bincount(8 * b[i] + b[j], minlength=64) / len(b[i]) for b in bins)
        gaps.append(abs(one - other).sum() / 2)
    return float(np.mean(gaps))


def half_spaces(true: Floats, made: Floats) -> float:
    """The largest gap between the distribution functions, averaged over 60 whitened directions."""
    variances, axes = np.linalg.eigh(np.cov(true.T))
    turns = np.random.default_rng(0).normal(size=(60, len(axes))) @ (axes / np.sqrt(variances)).T
    gaps = []
    for one, other in zip(np.sort(turns @ true.T), np.sort(turns @ made.T), strict=True):
        below = other.searchsorted(one) / len(other)
        gaps.append(abs(below - (np.arange(len(one)) + 0.5) / len(one)).max())
    return float(np.mean(gaps))


def thinness(true: Floats, made: Floats) -> float:
    """The 5%-95% range along the least principal axis of the correlations, over the true one."""
    axis = np.linalg.eigh(np.corrcoef(true.T))[1][:, 0] / true.std(axis=0)
    one, other = (np.ptp(np.quantile(rows @ axis, [0.05, 0.95])) for rows in (true, made))
    return float(other / one)


def measures(true: Floats, made: Floats) -> tuple[float, float, float]:
    return pairs(true, made), half_spaces(true, made), thinness(true, made)


def privtree(table: Table, epsilon: float, seed: int, at_once: bool) -> Floats:
    """Synthetic rows from PrivTree (Zhang, Xiao and Xie, 2016), with half of ε for the leaves.

    It halves all columns `at_once`, or one after another.
    """
    rng, (people, size) = np.random.default_rng(seed), table.rows.shape
    low, high = np.transpose(list(table.bounds.values()))
    places, fan = (table.rows - low) / (high - low), 2**size if at_once else 2
    scale = (2 * fan - 1) / (fan - 1) / (epsilon / 2)
    decay = scale * math.log(fan)
    corners, sides, node, leaves = np.zeros((1, size)), np.ones(size), np.zeros(people, int), []
    for depth in itertools.count():
        counts = np.bincount(node, minlength=len(corners))
        split = np.maximum(counts - depth * decay, -decay) + rng.laplace(0, scale, len(counts)) > 0
        noisy = counts + rng.laplace(0, 2 / epsilon, len(counts))
        leaves.append(np.column_stack([corners, np.tile(sides, (len(counts), 1)), noisy])[~split])
        if not split.any():
            break
        places, node = places[split[node]], (np.cumsum(split) - 1)[node[split[node]]]
        corners = corners[split]
        for column in range(size) if at_once else [depth % size]:
            sides[column] /= 2
            node = 2 * node + (places[:, column] >= corners[node, column] + sides[column])
            corners = corners.repeat(2, axis=0)
            corners[1::2, column] += sides[column]
    cells = np.vstack(leaves)
    # The nearest counts that are not negative and have the same sum.
    falling = np.sort(cells[:, -1])[::-1]
    shift = ((np.cumsum(falling) - people) / np.arange(1, len(falling) + 1)).max()
    weights = (cells[:, -1] - shift).clip(0)
    drawn = cells[rng.choice(len(cells), people, p=weights / weights.sum())]
    places = drawn[:, :size] + drawn[:, size:-1] * rng.random((people, size))
    return np.asarray(low + places * (high - low))
