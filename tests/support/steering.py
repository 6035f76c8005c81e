"""Ways to steer the search badly. None of them may change an answer or a distribution."""

import numpy as np

from dpwidth.points.passes.extremes import every_row
from dpwidth.search.slab import working
from dpwidth.search.steering.shape import Spread


def ordinary(monkeypatch):
    """The search as it ships."""


def starved(monkeypatch):
    """The working set starts from one row, so that the full passes must supply the rest."""
    monkeypatch.setattr(working, "first_rows", lambda points, _: every_row(points).pick(slice(1)))


def skewed(monkeypatch):
    """The bases are reduced for an oblique needle that has nothing to do with the data."""

    def needle(rows, outliers):
        dimension = rows.points.shape[1]
        axes = np.linalg.qr(np.random.default_rng(5).normal(size=(dimension, dimension)))[0]
        return Spread(np.ones(dimension), axes, np.array([40.0] + [0.5] * (dimension - 1)))

    monkeypatch.setattr(Spread, "of", needle)


SETTINGS = (ordinary, starved, skewed)
