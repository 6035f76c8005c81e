"""Ties, which most real columns have, make no relations, constants or clusters of their own."""

import numpy as np
import pytest

from dpwidth.geometry.relations import read

RNG = np.random.default_rng(0)
A, B, C, D = RNG.normal(size=(4, 4096))
FIVE = RNG.integers(5, size=4096)


def reading(*columns):
    rows = np.column_stack(columns) / 100 + 0.5
    return read(rows, rows, np.full(len(columns), 2.0**-28), 0)


@pytest.mark.parametrize(
    "column",
    [C > 1.7, np.where(C > 1.3, np.exp(D), D / 1000), FIVE, RNG.integers(7, size=4096)],
    ids=["a rare flag", "mostly near 0", "a rating", "a year"],
)
def test_a_column_of_ties_is_part_of_a_cloud(column):
    relations, clusters, constant, *_ = reading(A, B, column)
    assert (relations, constant) == ([], [])
    assert clusters[0] > 0.9


def test_five_clusters_on_a_slanted_line_are_separate():
    clusters = reading(*(3 * FIVE + each / 3 for each in (A, B, C))).clusters
    assert clusters == pytest.approx([0.2] * 5, abs=0.02)


def test_a_copy_follows_from_its_original_alone_and_no_closer_than_the_grid():
    assert reading(A, B, A).relations == [(2, (0,), 2.0**-26, False)]
    assert reading(A, B, A + B / 10**6).relations[0].predictors == (0,)


def test_bounds_a_million_times_too_loose_make_no_column_constant():
    found = reading(A / 80_000, B / 80_000, 0 * C)
    assert (found.constant, found.blurred) == ([2], [])
