"""The box at a coverage: sides from a sample, all scaled to fit everyone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.mechanisms import covering
from dpwidth.mechanisms.calibration import calibrate, surplus
from dpwidth.mechanisms.count import noisy_count
from dpwidth.mechanisms.sampling import Sampling
from dpwidth.mechanisms.sides import Side, arranged, find_sides
from dpwidth.mechanisms.stages import resolution, stages
from dpwidth.mechanisms.sweeps import Sweeps
from dpwidth.mechanisms.width import usual_level
from dpwidth.points.bands import Band
from dpwidth.points.passes.shares import units_by_bin
from dpwidth.points.store import Block, Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Box, Terms
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

#: Shares of the shape's ε. They sum to 1.
SHARES = {"sides": (Fraction(13, 20), Fraction(0)), "size": (Fraction(7, 20), Fraction(0))}

# Turning takes d² times this many people at ε = 1: each of d slabs has d numbers to find.
_PEOPLE_TO_TURN = 40
# About how many people the sample has.
_SAMPLE = 3000
# The slabs only propose, so they may be coarse and often wrong.
_GAMMA, _BETA = Fraction(1, 8), Fraction(1, 10)
# The size aims at this many people more, over its ε. That is the scale of its noise.
_LEAN = 2


def covering_box(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Box:
    """A box that holds about the share of people that was asked for.

    Privacy: ε-DP, as the composition of steps whose shares sum to 1.
    Accuracy: `Box`'s claim with a coverage. The proofs are in docs/theory/coverage.md.
    """
    grid, outer = points.grid, parameters.shares(covering.SHARES)
    count, step = noisy_count(points, outer["count"], randomness), outer["shape"].shares(SHARES)
    sampling = Sampling.of(_SAMPLE, count.people, step["sides"].epsilon)
    sample, people = sampling.draw(points, randomness), math.ceil(sampling.chance * count.people)
    inner = replace(step["sides"], epsilon=sampling.epsilon, gamma=_GAMMA, beta=_BETA)
    enough = people * inner.epsilon >= _PEOPLE_TO_TURN * grid.dimension**2
    sides = (_turned if enough else _upright)(sample, people, inner, randomness)
    size = _leaning(step["size"], count.people)
    bands = _sized(points, [band for _, band in sides], size, randomness)
    error = resolution(grid, parameters.gamma)
    axes, low, high = arranged(
        [
            Side(axis, *band.around(grid, axis), error)
            for (axis, _), band in zip(sides, bands, strict=True)
        ]
    )
    promise = covering.certified(points, bands, count, parameters, randomness)
    return Box(axes=axes, low=low, high=high, resolution=error, **promise, **terms)


def _turned(
    sample: Points, people: int, parameters: Parameters, randomness: Randomness
) -> list[tuple[Floats, Band]]:
    """Thin slabs at right angles, each around most of a sample of about so many people."""
    assert parameters.coverage is not None
    part = Fraction(1, sample.grid.dimension)
    # Near everyone it aims to leave out twice as many as asked, and is grown afterwards: counts and
    # ratings crowd on their edges, and a box that shrinks loses such a crowd all at once.
    aim = float(parameters.coverage) ** float(2 * parameters.coverage)
    wanted = math.floor(people * (1 - aim ** float(part)))
    outliers = max(0, wanted - usual_level(stages(parameters.share(part, part))[0]))
    sides, _ = find_sides(
        sample, replace(parameters, outliers=outliers), randomness, people, propose=True
    )
    return [(side.axis, Band.within(sample.grid, *side[:3])) for side in sides]


def _upright(
    sample: Points, people: int, parameters: Parameters, randomness: Randomness
) -> list[tuple[Floats, Band]]:
    """An interval of each column, from sweeps inward. All 2d of them cost one ε."""
    grid, faces = sample.grid, 2 * sample.grid.dimension
    # Few sub-steps, since each is one more chance for noise to stop a sweep in empty space.
    sweeps = Sweeps.of(parameters.epsilon, people // 64, parameters.changes)
    # The last sweeps must find people left, however far the noise says to go.
    sweeps = replace(sweeps, margin=min(sweeps.margin, 1 + 3 * people // (4 * faces)))
    axes, ruler = np.eye(grid.dimension), np.linspace(1, -1, sweeps.steps + 1)
    paths = [
        (
            tuple(sign * grid.reach * int(x) for x in axis),
            (ruler * half).astype(np.int64) * grid.reach,
        )
        for axis, half in zip(axes, grid.halves, strict=True)
        for sign in (1, -1)
    ]
    stops = sweeps.stops(sample, paths, randomness)
    return [
        (axis, Band(direction, *sorted((top, -bottom))))
        for axis, (direction, _), top, bottom in zip(
            axes, paths[::2], stops[::2], stops[1::2], strict=True
        )
    ]


def _leaning(parameters: Parameters, people: int) -> Parameters:
    """The same step, aiming a little higher: a few people too many are better than too few."""
    assert parameters.coverage is not None
    lean = min(_LEAN / (parameters.epsilon * max(1, people)), (1 - parameters.coverage) / 2)
    return replace(parameters, coverage=parameters.coverage + lean)


def _sized(
    points: Points, bands: Sequence[Band], parameters: Parameters, randomness: Randomness
) -> list[Band]:
    """The bands, all scaled about their middles by a calibrated factor."""
    assert parameters.coverage is not None
    grid = points.grid
    halves = [max(grid.reach, (band.high - band.low) // 2) for band in bands]
    limits = [2 * grid.radius(band.direction) + 2 for band in bands]
    factors, prior = covering.ladder(max(limits) / min(halves))
    reaches = [
        np.minimum(factors * half, 1.5 * limit).astype(np.int64).clip(max=limit)
        for half, limit in zip(halves, limits, strict=True)
    ]
    held = np.cumsum(units_by_bin(points, partial(_rung, bands, reaches), len(factors)))
    rung = calibrate(surplus(held, held[-1], parameters.coverage), parameters, randomness, prior)
    return [
        Band(band.direction, _middle(band) - far, _middle(band) + far).clipped(grid)
        for band, far in zip(bands, (int(reach[rung]) for reach in reaches), strict=True)
    ]


def _middle(band: Band) -> int:
    return (band.low + band.high) // 2


def _rung(bands: Sequence[Band], reaches: Sequence[Ints], block: Block) -> Ints:
    """For each row, the first rung at which all the bands hold it."""
    rungs = np.zeros(len(block), np.int64)
    for band, reach in zip(bands, reaches, strict=True):
        distances = abs(block.heights(band.direction) - _middle(band))
        np.maximum(rungs, np.searchsorted(reach, distances), out=rungs)
    return rungs
