"""From noisy counts of nested cells to one number of people a cell, never negative.

Going up the tree, each cell's counts are averaged with the sum of its quarters'. Going down, each
cell's people are shared among its quarters: by their counts where those are clear, and where they
are mostly noise, by how crowded the neighbouring cells are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dpwidth.maps.tiling import DEPTH, Tiling, places, span, spread
from dpwidth.terms.arrays import Floats, Ints

_STEPS = np.array([-1, 0, 1])
# Linear interpolation from three cells in a row to the two halves of the middle one.
_HALVES = np.array([[0.25, 0.75, 0], [0, 0.75, 0.25]])
_TO_QUARTERS = np.kron(_HALVES, _HALVES).T
# The share of a count's squared surprise that is put down to the guess, and not to noise. It lets
# a town stand where the neighbours suggest nobody.
_SURPRISE = 0.3
# Keeps a quotient finite where there is nobody, or no count.
_TINY = 1e-12


class Reading(NamedTuple):
    """Noisy numbers of people in some cells, with Laplace noise of these scales."""

    starts: Ints
    depths: Ints
    people: Floats
    noise: Floats


class _Level(NamedTuple):
    """The tree's nodes at one depth, each known by the first cell of the tiling that it holds."""

    firsts: Ints
    people: Floats
    variance: Floats


def fitted(tiling: Tiling, readings: Sequence[Reading]) -> Floats:
    """The people in each cell. Every cell must be in some reading."""
    top, *lower = _averaged(tiling, readings)
    people, known = np.zeros(len(tiling)), np.zeros(len(tiling), np.bool_)
    people[top.firsts], known[top.firsts] = np.maximum(top.people, 0), True
    for depth, level in enumerate(lower):
        firsts = level.firsts.reshape(-1, 4)
        counts, variance = level.people.reshape(-1, 4), level.variance.reshape(-1, 4)
        totals = people[firsts[:, 0]]
        edges = np.append(tiling.starts[known], tiling.edges[-1])
        shares = quarter_shares(edges, people[known], tiling.starts[firsts[:, 0]], depth)
        guess = totals[:, None] * shares
        doubt = guess**2 + guess + _SURPRISE * (counts - guess) ** 2 + _TINY
        trust = doubt / (doubt + variance)
        people[firsts] = _shared_out(totals, guess + trust * (counts - guess), trust * variance)
        known[firsts] = True
    return people


def quarter_shares(edges: Ints, people: Floats, starts: Ints, depths: Ints | int) -> Floats:
    """How each given cell would share its people among its quarters, going by its neighbours.

    `people[i]` lie evenly between the keys `edges[i]` and `edges[i + 1]`. Their square roots are
    interpolated, so that one city does not pull all its neighbours' people to its edge.
    """
    squares, corners = places(starts)
    sides = np.broadcast_to(1 << (DEPTH - depths), starts.shape)[:, None, None]
    lines = spread(np.clip(corners[..., None] + _STEPS * sides, 0, 2**DEPTH - sides))
    keys = squares[:, None, None] * span(0) + (lines[:, 0, :, None] << 1 | lines[:, 1, None, :])
    before = np.concatenate([[0], np.cumsum(people)])
    around = np.interp(keys + sides**2, edges, before) - np.interp(keys, edges, before)
    weights = (np.sqrt(np.maximum(around, _TINY)).reshape(-1, 9) @ _TO_QUARTERS) ** 2
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _averaged(tiling: Tiling, readings: Sequence[Reading]) -> list[_Level]:
    """For every node, the mean of all counts at or below it, weighted by their precision."""
    starts, depths, people, noise = map(np.concatenate, zip(*readings, strict=True))
    levels: list[_Level] = []
    for depth in range(int(tiling.depths.max()), -1, -1):
        firsts = np.flatnonzero((tiling.depths >= depth) & (tiling.starts & (span(depth) - 1) == 0))
        here = depths == depth
        nodes, weights = tiling.starts[firsts].searchsorted(starts[here]), 0.5 / noise[here] ** 2
        precision = np.bincount(nodes, weights, len(firsts)).astype(np.float64)
        weighted = np.bincount(nodes, weights * people[here], len(firsts)).astype(np.float64)
        if levels:
            split, weights = tiling.depths[firsts] > depth, 1 / _by_four(levels[-1].variance)
            precision[split] += weights
            weighted[split] += weights * _by_four(levels[-1].people)
        levels.append(_Level(firsts, weighted / precision, 1 / precision))
    return levels[::-1]


def _by_four(values: Floats) -> Floats:
    return np.asarray(values.reshape(-1, 4).sum(axis=1))


def _shared_out(totals: Floats, wanted: Floats, variance: Floats) -> Floats:
    """The numbers nearest to `wanted` that are not negative and add up to `totals`."""
    kept = np.ones(wanted.shape, np.bool_)
    for _ in range(4):
        weights = variance * kept
        pull = weights / np.maximum(weights.sum(axis=1, keepdims=True), _TINY**3)
        people = wanted + (totals - (wanted * kept).sum(axis=1))[:, None] * pull
        kept &= people > 0
    return np.where(kept, people, 0)
