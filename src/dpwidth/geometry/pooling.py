"""Least squares up a quadtree whose cells were cut by the very counts that it pools.

A count that noise has raised gets its cell cut finer, so the counts below it are noisier in sum.
Weighted by precision, raised counts would then weigh more than lowered ones, and every sum would
run high. So a count's weight is a known step function of the count itself, and what that adds to
the mean is taken off again. docs/theory/maps.md has the proof.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.tiling import Tiling, span
from dpwidth.terms.arrays import Floats, Ints

# The counts, in scales of their noise, at which a weight steps up. Above the last, noise hardly
# changes how a cell is cut, and the weight is by precision.
_STEPS = np.array([1, 2, 3, 4.5, 7, 10, 15, 22, 32])
_MIDDLES = np.append(0, (_STEPS[:-1] + _STEPS[1:]) / 2)
# A cell is expected to be cut into pieces with this many scales of people. From about so many
# pieces up, a count between the two holds the variance down.
_PIECE, _MANY = 6, 60


class Measurement(NamedTuple):
    """Noisy numbers of people in some cells, with Laplace noise of these scales."""

    starts: Ints
    depths: Ints
    people: Floats
    noise: Floats
    #: The scale of one more count in each cell, if it used all of ε that is left there.
    rest: Floats


class Level(NamedTuple):
    """The tree's nodes at one depth, each known by the first cell of the tiling that it holds."""

    firsts: Ints
    people: Floats
    variance: Floats


def pooled(tiling: Tiling, readings: Sequence[Measurement]) -> list[Level]:
    """For every node, from the top down, its estimate from all counts at or below it.

    The readings are in their order, and every cell must be in one.
    """
    levels: list[Level] = []
    for depth in range(int(tiling.depths.max()), -1, -1):
        firsts = np.flatnonzero((tiling.depths >= depth) & (tiling.starts & (span(depth) - 1) == 0))
        people, variance = np.zeros(len(firsts)), np.full(len(firsts), np.inf)
        if levels:
            split = tiling.depths[firsts] > depth
            people[split] = levels[-1].people.reshape(-1, 4).sum(axis=1)
            variance[split] = levels[-1].variance.reshape(-1, 4).sum(axis=1)
        for reading in reversed(readings):
            if not (here := reading.depths == depth).any():
                continue
            starts, _, count, noise, rest = (field[here] for field in reading)
            nodes = tiling.starts[firsts].searchsorted(starts)
            later, spread = people[nodes], variance[nodes]
            people[nodes], variance[nodes] = count, 2 * noise**2
            again = np.isfinite(spread)
            people[nodes[again]], variance[nodes[again]] = joined(
                count[again], noise[again], rest[again], later[again], spread[again]
            )
        levels.append(Level(firsts, people, variance))
    return levels[::-1]


def joined(
    count: Floats, noise: Floats, rest: Floats, later: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """Counts pooled with estimates that they steered, which have this variance; and the new one."""
    pieces = _MIDDLES * (noise / rest / _PIECE)[:, None]
    odds = (rest / noise)[:, None] ** 2 * (1 + pieces / (1 + pieces / _MANY))
    weights, scales = odds / (1 + odds), count / noise
    steps = _STEPS.searchsorted(scales)
    weight = np.where(
        steps < len(_STEPS),
        weights[np.arange(len(count)), steps % len(_STEPS)],
        variance / (variance + 2 * noise**2),
    )
    lift = noise * (np.diff(weights) * np.exp(-abs(scales[:, None] - _STEPS[:-1]))).sum(axis=1)
    return (
        later + weight * (count - later) - lift,
        2 * (weight * noise) ** 2 + (1 - weight) ** 2 * variance,
    )
