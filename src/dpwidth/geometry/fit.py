"""From noisy counts of nested cells to one number of people a cell, never negative.

Going up the tree, each cell's counts are pooled with the sum of its quarters'. Going down, each
cell's people are shared among its quarters: by their counts where those are clear, and where they
are mostly noise, by how crowded the neighbouring cells are. How far to trust the neighbours is
learnt from the counts themselves, so even ground is smoothed and towns stay sharp.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dpwidth.geometry.pooling import Level, Measurement, joined, pooled
from dpwidth.geometry.prior import Prior
from dpwidth.geometry.tiling import DEPTH, Tiling, places, span, spread
from dpwidth.terms.arrays import Floats, Ints

# A cell's quarters and the ring of cells of their size around them, along one axis.
_STEPS = np.arange(-1, 3)
# In the guess for a quarter, the weights of its own cell, of a neighbour beside it, and of the one
# at its corner.
_OWN, _BESIDE, _CORNER = 0.44, 0.25, 0.06
# Kinds of ground, from even to all in one town: a quarter's variance about its guess, beyond that
# of a Poisson law, as a multiple of the guess squared.
_ROUGHNESS = np.array([0.0002, 0.02, 0.15, 0.8, 4])[:, None, None]
# The doubt about a quarter goes mostly by its cell's mean, so that a town can stand where the
# neighbours suggest nobody.
_BY_MEAN = 0.8
# A population that is trusted fully takes this share of that away.
_SURE = 0.8
# How much a cell's kind of ground is taken to follow that of the cell that it was cut from.
_INHERITED = 0.4
# How common each kind is at a depth is learnt in so many steps, with so many cells' worth of doubt.
_LEARNING_STEPS, _UNSEEN = 6, 5
# The odds that a quarter of rough ground is empty, for each deviation of its noise that its cell
# holds; and how fast they fall with each deviation that its own count shows.
_EMPTY, _CLEARNESS = 1, 1.3
# A cell that a first fit gives this many scales of noise is as likely to be empty as not. An empty
# cell's number is taken to have this share of its count's noise.
_FEW, _QUIET = 0.8, 0.3
# The trust in a population before any count, and the evidence that this hunch is worth.
_FIRST_TRUST, _HUNCH = 0.5, 2.0
# The roughness by which counts are weighted to learn it, so that a few large cells do not decide.
_MISS = 0.5
# Keeps a quotient finite where there is nobody, or no count.
_TINY = 1e-12


class Total(NamedTuple):
    """The noisy count of everyone. The fields are those of a `Measurement`."""

    people: float
    noise: float
    rest: float


class Fit(NamedTuple):
    people: Floats
    #: From 0 to 1, how much better a population foretells the counts than their neighbours do.
    trust: float


def fitted(
    tiling: Tiling, readings: Sequence[Measurement], total: Total, prior: Prior | None = None
) -> Fit:
    """The people in each cell. The readings are in their order, and the last is of every cell.

    The noise of empty cells would blur the sums of their crowded neighbours. So the cells are
    fitted again, to the same total, with less noise in those that were found nearly empty. The
    second fit also follows a population as far as the first found it right.
    """
    (people, trust), last = first_fit(tiling, readings, total, prior), readings[-1]
    empty = 1 / (1 + (people / (_FEW * last.noise)) ** 2)
    quiet = last._replace(
        people=last.people + empty * (people - last.people),
        noise=last.noise * np.sqrt(1 - empty * (1 - _QUIET**2)),
    )
    return _downwards(tiling, pooled(tiling, [*readings[:-1], quiet]), people.sum(), prior, trust)


def first_fit(
    tiling: Tiling, readings: Sequence[Measurement], total: Total, prior: Prior | None = None
) -> Fit:
    """One pass up the tree and one down. Every cell must be in some reading."""
    levels = pooled(tiling, readings)
    whole = np.array([*total, levels[0].people.sum(), levels[0].variance.sum()])
    [everyone], _ = joined(*whole[:, None])
    return _downwards(tiling, levels, max(0, everyone), prior, 0 if prior is None else _FIRST_TRUST)


def _downwards(
    tiling: Tiling, levels: Sequence[Level], everyone: float, prior: Prior | None, trust: float
) -> Fit:
    """So many people, shared among the squares and then among the quarters of each node."""
    top, *lower = levels
    people, known = np.zeros(len(tiling)), np.zeros(len(tiling), np.bool_)
    [people[top.firsts]] = _shared_out(np.array([everyone]), top.people[None], top.variance[None])
    known[top.firsts] = True
    kinds = np.full((len(_ROUGHNESS), len(tiling)), 1 / len(_ROUGHNESS))
    agreement, evidence = _FIRST_TRUST * _HUNCH, _HUNCH
    for depth, level in enumerate(lower):
        firsts = level.firsts.reshape(-1, 4)
        counts, variance = level.people.reshape(-1, 4), level.variance.reshape(-1, 4)
        totals = people[firsts[:, 0]]
        edges = np.append(tiling.starts[known], tiling.edges[-1])
        shares = quarter_shares(edges, people[known], tiling.starts[firsts[:, 0]], depth)
        guess = totals[:, None] * shares
        if prior is not None:
            hint = (
                totals[:, None] * prior.shares(tiling.starts[firsts[:, 0]], depth, shares) - guess
            )
            # The trust is the slope of a regression of the neighbours' misses on the hints.
            mean = totals[:, None] / 4
            weights = hint / (variance + mean + _MISS * mean**2)
            agreement += (weights * (counts - guess)).sum()
            evidence += (weights * hint).sum()
            guess += trust * hint
        size = guess + _BY_MEAN * (1 - _SURE * trust) * (totals[:, None] / 4 - guess)
        doubt = _ROUGHNESS * size**2 + size + _TINY
        chances = _kinds(counts - guess, doubt + variance, kinds[:, firsts[:, 0]])[..., None]
        kinds[:, firsts] = chances
        heed = (chances * doubt / (doubt + variance)).sum(axis=0)
        peopled = _peopled(counts, variance, totals, chances[-1])
        wanted = peopled * (guess + heed * (counts - guess))
        people[firsts] = _shared_out(totals, wanted, peopled * heed * variance)
        known[firsts] = True
    return Fit(people, 0 if prior is None else float(np.clip(agreement / evidence, 0, 1)))


def quarter_shares(edges: Ints, people: Floats, starts: Ints, depths: Ints | int) -> Floats:
    """How each given cell would share its people among its quarters, going by its neighbours.

    `people[i]` lie evenly between the keys `edges[i]` and `edges[i + 1]`. Their square roots are
    interpolated, so that one city does not pull all its neighbours' people to its edge.
    """
    squares, corners = places(starts)
    sides = np.broadcast_to(1 << (DEPTH - depths - 1), starts.shape)[:, None, None]
    lines = spread(np.clip(corners[..., None] + _STEPS * sides, 0, 2**DEPTH - sides))
    keys = squares[:, None, None] * span(0) + (lines[:, 0, :, None] << 1 | lines[:, 1, None, :])
    before = np.concatenate([[0], np.cumsum(people)])
    around = np.interp(keys + sides**2, edges, before) - np.interp(keys, edges, before)
    around = np.maximum(around, _TINY)
    own, roots = np.sqrt(around[:, 1:3, 1:3].mean(axis=(1, 2), keepdims=True)), np.sqrt(around)
    beside = roots[:, ::3, 1:3] + roots[:, 1:3, ::3]
    weights = (_OWN * own + _BESIDE * beside + _CORNER * roots[:, ::3, ::3]).reshape(-1, 4) ** 2
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _kinds(surprises: Floats, variances: Floats, above: Floats) -> Floats:
    """The chance of each kind of ground in each cell, from how its quarters differ from the guess.

    `variances` are those of the surprises under each kind, and `above` the chances one level up.
    This is expectation-maximisation for a mixture of normal laws, given each cell's total.
    """
    weights = 1 / variances
    total = weights.sum(axis=2)
    misfit = (weights * surprises**2).sum(axis=2) - (weights * surprises).sum(axis=2) ** 2 / total
    logs = (np.log(weights).sum(axis=2) - np.log(total) - misfit) / 2
    likelihood = np.exp(logs - logs.max(axis=0))
    inherited = _INHERITED * above + (1 - _INHERITED) / len(above)
    common = np.ones(len(above))
    for _ in range(_LEARNING_STEPS):
        before = _to_one(common[:, None] * inherited)
        after = _to_one(before * likelihood)
        seen, expected = after.sum(axis=1), before.sum(axis=1)
        common *= (seen + _UNSEEN / len(above)) / (expected + _UNSEEN * _to_one(common))
    return after


def _peopled(counts: Floats, variance: Floats, totals: Floats, roughest: Floats) -> Floats:
    """The chance that anybody is in each quarter, given that of the roughest kind of ground.

    A count that noise could explain, beside a crowd, is far more likely nobody than a handful.
    Without this, every empty cell of loose bounds would keep a few of the crowd's people.
    """
    deviation = np.sqrt(variance)
    clear = np.exp(-_CLEARNESS * np.maximum(counts, 0) / deviation)
    return np.asarray(1 / (1 + _EMPTY * roughest * totals[:, None] / deviation * clear))


def _to_one(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=0))


def _shared_out(totals: Floats, wanted: Floats, variance: Floats) -> Floats:
    """The numbers nearest to `wanted` that are not negative and add up to `totals`."""
    kept = np.ones(wanted.shape, np.bool_)
    for _ in range(wanted.shape[1]):
        weights = variance * kept
        pull = weights / np.maximum(weights.sum(axis=1, keepdims=True), _TINY**3)
        people = wanted + (totals - (wanted * kept).sum(axis=1))[:, None] * pull
        kept &= people > 0
    return np.where(kept, people, 0)
