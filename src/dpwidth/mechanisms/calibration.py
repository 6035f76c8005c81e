"""Choosing, among public shapes, one that holds the share of people that was asked for.

A shape's *surplus* is the units that it holds, less the asked share of everyone's. It needs no
count of people, and a neighbour moves it by at most UNITS.
The proofs are in docs/theory/coverage.md.
"""

import math
from fractions import Fraction

import numpy as np

from dpwidth.points.passes.shares import UNITS
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import scale_for
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

# A larger penalty could overflow, and means "never" no less.
_LARGEST_PENALTY = 2.0**61


def surplus(held: Ints, everyone: int, coverage: Fraction) -> Ints:
    """The surplus of shapes that hold these units, out of `everyone`'s."""
    return held - math.ceil(coverage * UNITS) * (int(everyone) // UNITS)


def calibrate(
    surpluses: Ints, parameters: Parameters, randomness: Randomness, prior: Floats | None = None
) -> int:
    """Of shapes with rising surpluses, the last holding everyone, about the first to reach 0.

    `prior` is public: shape j is made exp(-prior[j]) times as likely.

    Privacy: ε-DP, as an exponential mechanism whose loss has sensitivity UNITS.
    Accuracy: without a prior, and except with probability β, the chosen shape lacks at most
    (2/ε)·ln(shapes/β) people, and the one before it has at most that many to spare.
    """
    losses = np.maximum(-surpluses, 0)
    losses[1:] = np.maximum(losses[1:], surpluses[:-1])
    return _chosen(losses, scale_for(parameters.epsilon, 2 * UNITS), prior, randomness)


def choose_ample(
    surpluses: Ints, parameters: Parameters, randomness: Randomness, prior: Floats | None = None
) -> int:
    """Of any shapes, one that lacks few people. Only `prior` keeps it from being a large one.

    Privacy: ε-DP, as an exponential mechanism. When one person leaves or joins, the changes in all
    the losses lie within a range of UNITS.
    Accuracy: without a prior, and except with probability β, it lacks at most
    (changes/ε)·ln(shapes/β) people more than the best shape does.
    """
    scale = scale_for(parameters.epsilon, parameters.changes * UNITS)
    return _chosen(np.maximum(-surpluses, 0), scale, prior, randomness)


def _chosen(losses: Ints, scale: int, prior: Floats | None, randomness: Randomness) -> int:
    if prior is not None:
        penalties = np.minimum((prior - prior.min()) * scale, _LARGEST_PENALTY)
        losses = losses + penalties.astype(np.int64)
    return randomness.choose(losses, scale)
