"""Made-up tables of the kinds that people have. Each function gives points and their bounds."""

import numpy as np

from benchmarks.common import gaussian

ROWS = 10_000


def one_hot(rng, columns, rows=ROWS):
    """One category a person, all equally common."""
    return np.eye(columns)[rng.integers(0, columns, rows)], [(0, 1)] * columns


def categories(rng, columns, rows=ROWS):
    """One-hot columns of common and rare categories, beside up to two measurements."""
    measured, bounds = rounded(rng, rng.integers(min(3, columns)), rows)
    count = columns - len(bounds)
    chosen = rng.choice(count, rows, p=rng.dirichlet([0.5] * count))
    return np.c_[np.eye(count)[chosen], measured], [(0, 1)] * count + bounds


def flags(rng, columns, rows=ROWS):
    chances = rng.choice([0.5, rng.uniform(0.05, 0.5)], columns)
    return (rng.random((rows, columns)) < chances).astype(float), [(0, 1)] * columns


def _correlated(rng, columns, rows):
    """Standard Gaussian columns with one common factor."""
    shared = rng.uniform(0.3, 0.7)
    own = rng.normal(size=(rows, columns))
    return shared**0.5 * rng.normal(size=(rows, 1)) + (1 - shared) ** 0.5 * own


def ratings(rng, columns, rows=ROWS):
    return np.rint(3 + 1.1 * _correlated(rng, columns, rows)).clip(1, 5), [(1, 5)] * columns


def counts(rng, columns, rows=ROWS):
    means = rng.choice([0.3, 2, 10], columns) * np.exp(0.7 * _correlated(rng, columns, rows))
    return rng.poisson(means).astype(float), [(0, 200)] * columns


def rounded(rng, columns, rows=ROWS):
    """Measurements of about 50 ± 10, kept to 0 or 1 decimals."""
    units = rng.choice([1, 0.1], columns)
    return np.rint((50 + 10 * _correlated(rng, columns, rows)) / units) * units, [
        (0, 100)
    ] * columns


def mixed_units(rng, columns, rows=ROWS):
    """Such as an income, an age, a height in metres and a flag."""
    sizes = rng.choice([1, 3, 100, 1000, 200_000], columns)
    shares = (0.5 + _correlated(rng, columns, rows) / 8).clip(0, 1)
    points = np.where(sizes == 3, np.round(shares * sizes, 2), np.rint(shares * sizes))
    return points, [(0, size) for size in sizes.tolist()]


def clusters(rng, columns, rows=ROWS, count=3, spread=0.001):
    centres = rng.uniform(-5, 5, (count, columns))
    noise = spread * rng.normal(size=(rows, columns))
    return centres[rng.integers(0, count, rows)] + noise, [(-10, 10)] * columns


def some_clusters(rng, columns, rows=ROWS):
    return clusters(rng, columns, rows, rng.integers(2, 9), 10 ** rng.uniform(-3, 0))


def with_total(rng, columns, rows=ROWS, parts=ratings):
    """The last column is the sum of the others."""
    points, bounds = parts(rng, max(1, columns - 1), rows)
    return np.c_[points, points.sum(axis=1)], [*bounds, tuple(np.sum(bounds, axis=0).tolist())]


def with_copy(rng, columns, rows=ROWS):
    """The last column repeats the first."""
    points, bounds = (ratings, counts, rounded)[rng.integers(3)](rng, max(1, columns - 1), rows)
    return np.c_[points, points[:, 0]], [*bounds, bounds[0]]


def one_busy_person(rng, columns):
    """10,000 people with a row each, and one with a million all over the bounds. Also their ids."""
    points, bounds = gaussian(rng, ROWS, *[1] * columns)
    scattered = rng.uniform(-10, 10, (10**6, columns))
    return np.vstack([points, scattered]), bounds, np.arange(ROWS + 10**6).clip(max=ROWS)


KINDS = [
    counts,
    ratings,
    flags,
    one_hot,
    rounded,
    with_total,
    with_copy,
    some_clusters,
    mixed_units,
    categories,
]
