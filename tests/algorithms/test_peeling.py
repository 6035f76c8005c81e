"""What peeling removes with its usual settings."""

from fractions import Fraction

import numpy as np

from dpwidth.algorithms.peeling import STEPS, Peeling
from dpwidth.core.randomness import Randomness
from dpwidth.terms.parameters import Parameters

from support import twins
from support.losses import run

GRID, LINES = twins.small_grid(1, 2 * STEPS, 1), np.arange(STEPS, -1, -1)


def stops(rows, lines, paths):
    peeling = Peeling.of(Parameters.checked(Fraction(1, 2)), len(rows))
    found, _ = run(
        lambda table: peeling.stops(table, [((1,), lines)] * paths),
        twins.on_grid(GRID, rows),
        Randomness(0),
    )
    return np.array(found), peeling.margin


def test_a_line_takes_only_a_little_of_a_town():
    """So many lines in a row stop at it. Each removes about 1.5 margins in the mean."""
    found, margin = stops([3] * 2000 + [1] * 2000, np.array([3, 2, 1, 0]), paths=80)
    assert margin / 2 < 2000 / (found == 3).sum() < 3 * margin


def test_noise_alone_seldom_stops_a_line_in_empty_space():
    """It does so one time in eight at most, so the false-alarm rate is under 1e-6."""
    found, _ = stops([-5] * 500, LINES, paths=40)
    assert (found > 1).sum() < 18
