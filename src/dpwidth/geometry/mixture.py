"""A law on the unit cube: a mixture of normal laws, times a factor for each cell of some trees.

See docs/theory/distribution.md.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.cuts import cells_of
from dpwidth.terms.arrays import Floats, Ints

#: The product of a place's factors is cut off here, so that no few proposals outweigh the rest.
MOST_TILT = 12
# Rows are drawn so many at a time, each from among so many proposals.
_BATCH, _PROPOSALS = 2**15, 4
# A few rows are drawn from among this many proposals, and as many find each component's share.
_LEAST_PROPOSALS = 2**15
# A proposal that is drawn again is moved by this part of its component's spread.
_NUDGE = 0.03
# Proposals are ordered by so many bits of their rank in each column.
_BITS = 6


class Tilt(NamedTuple):
    """A tree of cuts that are each across one column, with a factor for each of its cells."""

    #: The column that each level cuts.
    columns: Ints
    #: Where each node cuts, level by level.
    thresholds: Floats
    factors: Floats

    def cuts(self, size: int) -> Floats:
        columns = self.columns.repeat(2 ** np.arange(len(self.columns)))
        return np.column_stack([np.eye(size)[columns], -self.thresholds])


def confined(places: Floats, piled: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
    """The places moved onto the cube, and which of them count.

    One beyond a face counts only if people are `piled` on that face. If none would, all do.
    """
    inside = np.ones(len(places), np.bool_)
    for column, (on_low, on_high) in zip(places.T, piled, strict=True):
        inside &= (on_low | (column >= 0)) & (on_high | (column <= 1))
    return places.clip(0, 1), inside | ~inside.any()


@dataclass(frozen=True, eq=False)
class Mixture:
    """Component k is `means[k] + roots[k] @ z`, for a standard normal z."""

    weights: Floats
    means: Floats
    roots: Floats
    #: For each column, whether people are piled on its low bound, and on its high one.
    piled: NDArray[np.bool_]
    tilts: tuple[Tilt, ...] = ()
    #: Whether each column is drawn on its own.
    independent: bool = False
    #: Whether it gives way to the uniform law.
    uniform: bool = False

    def draw(self, n: int, source: "np.random.Generator") -> Floats:
        """`n` places, by systematic resampling of proposals, in a random order."""
        places = np.zeros((n, self.means.shape[1]))
        for start in range(0, n, _BATCH):
            places[start : start + _BATCH] = self._batch(min(_BATCH, n - start), source)
        return places

    def proposals(self, n: int, source: "np.random.Generator") -> tuple[Floats, Floats, Ints]:
        """About `n` places, with their weights and their components."""
        return self._proposed(np.ceil(self._shares * n).astype(np.int64), source)

    def _batch(self, n: int, source: "np.random.Generator") -> Floats:
        proposals = max(_PROPOSALS * n, _LEAST_PROPOSALS)
        if self.uniform:
            places = source.random((proposals, self.means.shape[1]))
            drawn = _in_z_order(places)[_dealt(np.ones(proposals), n, source)]
            return source.permutation(places[drawn])
        places, weights, owners = self.proposals(proposals, source)
        if self.independent:
            drawn = _dealt(weights, len(weights), source)
            places, owners = source.permuted(places[drawn], axis=0), owners[drawn]
            weights = np.ones(len(places))
        order = _in_z_order(places)
        drawn = order[_dealt(weights[order], n, source)]
        places, again = places[drawn], np.flatnonzero(np.diff(drawn) == 0) + 1
        normal = source.standard_normal((*places[again].shape, 1))
        moves = _NUDGE * (self.roots[owners[drawn[again]]] @ normal)[..., 0]
        # What is on a face stays there, and what would cross one is reflected.
        moved = places[again] + moves * (places[again] % 1 > 0)
        places[again] = (1 - abs(1 - abs(moved))).clip(0, 1)
        return source.permutation(places)

    @cached_property
    def _shares(self) -> Floats:
        """About each component's share after the tilts, and never 0. It only steers proposals."""
        size = len(self.weights)
        counts = np.full(size, _LEAST_PROPOSALS // 4 // size + 1)
        _, weights, owners = self._proposed(counts, np.random.default_rng(0))
        return np.asarray(0.9 * np.bincount(owners, weights, size) / weights.sum() + 0.1 / size)

    def _proposed(self, counts: Ints, source: "np.random.Generator") -> tuple[Floats, Floats, Ints]:
        size, owners = self.means.shape[1], np.arange(len(counts)).repeat(counts)
        parts = zip(self.means, self.roots, counts, strict=True)
        places = np.vstack([at + source.standard_normal((n, size)) @ by.T for at, by, n in parts])
        places, inside = confined(places, self.piled)
        places, owners = places[inside], owners[inside]
        logs = np.zeros(len(places))
        for tilt in self.tilts:
            logs += np.log(tilt.factors)[cells_of(tilt.cuts(size), places)]
        logs = np.minimum(logs, np.log(MOST_TILT)) + (np.log(self.weights) - np.log(counts))[owners]
        return places, np.exp(logs - logs.max()), owners


def _dealt(weights: Floats, n: int, source: "np.random.Generator") -> Ints:
    """`n` positions, at even steps through the weights."""
    before, steps = np.cumsum(weights), (np.arange(n) + source.random()) / n
    return np.asarray(before[:-1].searchsorted(steps * before[-1], "right"))


def _in_z_order(places: Floats) -> Ints:
    """An order that keeps near places together, so that each region gets its share of the rows."""
    size, ranks = places.shape[1], np.arange(2**_BITS)
    spread = sum((ranks >> bit & 1) << bit * size for bit in range(_BITS))
    edges = np.quantile(places[:: len(places) // 4096 + 1], ranks[1:] / 2**_BITS, axis=0)
    keys = np.zeros(len(places), np.int64)
    for column, own in zip(places.T, edges.T, strict=True):
        keys = 2 * keys + np.take(spread, own.searchsorted(column))
    return np.argsort(keys, kind="stable")
