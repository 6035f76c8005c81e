"""The box at a coverage: sides from a sample, all scaled to fit everyone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from dpwidth.algorithms import coverage
from dpwidth.algorithms.box.sides import Side, arranged, find_sides
from dpwidth.algorithms.certificate import certified
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.peeling import STEPS, Peeling
from dpwidth.algorithms.sampling import Sampling
from dpwidth.algorithms.slab.stages import resolution, stages
from dpwidth.algorithms.width import usual_level
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.releases import Box, Terms
from dpwidth.terms.arrays import Floats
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


def covering_box(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Box:
    """A box that holds about the share of people that was asked for.

    Accuracy: `Box`'s claim with a coverage. The proofs are in docs/theory/coverage.md.
    """
    grid, (shaping, certifying) = table.grid, coverage.steps(parameters, table.by_person)
    step = shaping.shares(SHARES)
    sampling = Sampling.of(_SAMPLE, count.people, step["sides"].epsilon)
    sample = table.subsample(sampling.chance, one_row=True)
    people = math.ceil(sampling.chance * count.people)
    inner = replace(sampling.inner(step["sides"]), gamma=_GAMMA, beta=_BETA)
    enough = people * inner.epsilon >= _PEOPLE_TO_TURN * grid.dimension**2
    sides = (_turned if enough else _upright)(sample, people, inner)
    bands = _sized(
        table, [band for _, band in sides], count.people, _leaning(step["size"], count.people)
    )
    error = resolution(grid, parameters.gamma)
    axes, low, high = arranged(
        [
            Side(axis, *band.around(grid, axis), error)
            for (axis, _), band in zip(sides, bands, strict=True)
        ]
    )
    return Box(
        axes=axes,
        low=low,
        high=high,
        resolution=error,
        too_few=coverage.is_too_few(count, parameters),
        **certified(table, menu.Slabs(bands), count, certifying),
        **terms,
    )


def _turned(sample: PrivateTable, people: int, parameters: Parameters) -> list[tuple[Floats, Band]]:
    """Thin slabs at right angles, each around most of a sample of about so many people."""
    assert parameters.coverage is not None
    part = Fraction(1, sample.grid.dimension)
    # Near everyone it aims to leave out twice as many as asked, and is grown afterwards: counts and
    # ratings crowd on their edges, and a box that shrinks loses such a crowd all at once.
    aim = float(parameters.coverage) ** float(2 * parameters.coverage)
    wanted = math.floor(people * (1 - aim ** float(part)))
    outliers = max(0, wanted - usual_level(stages(parameters.share(part, part))[0]))
    sides, _ = find_sides(sample, replace(parameters, outliers=outliers), people, propose=True)
    return [(side.axis, Band.within(sample.grid, *side[:3])) for side in sides]


def _upright(
    sample: PrivateTable, people: int, parameters: Parameters
) -> list[tuple[Floats, Band]]:
    """An interval of each column, by peeling from both ends. All 2d of them cost one ε."""
    grid, faces = sample.grid, 2 * sample.grid.dimension
    # Few sub-steps, since each is one more chance for noise to stop a line in empty space.
    peeling = Peeling.of(parameters, people // 64)
    # The last lines must find people left, however far the noise says to go.
    peeling = peeling._replace(margin=min(peeling.margin, 1 + 3 * people // (4 * faces)))
    axes, ruler = np.eye(grid.dimension), np.linspace(1, -1, STEPS + 1)
    paths = [
        (
            tuple(sign * grid.reach * int(x) for x in axis),
            (ruler * half).astype(np.int64) * grid.reach,
        )
        for axis, half in zip(axes, grid.halves, strict=True)
        for sign in (1, -1)
    ]
    stops = peeling.stops(sample, paths)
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
    table: PrivateTable, bands: Sequence[Band], people: int, parameters: Parameters
) -> list[Band]:
    """The bands, all scaled about their middles by a calibrated factor."""
    assert parameters.coverage is not None
    grid = table.grid
    halves = [max(grid.reach, (band.high - band.low) // 2) for band in bands]
    limits = [2 * grid.radius(band.direction) + 2 for band in bands]
    factors, prior = coverage.ladder(max(limits) / min(halves), people, parameters)
    reaches = [
        np.minimum(factors * half, 1.5 * limit).astype(np.int64).clip(max=limit)
        for half, limit in zip(halves, limits, strict=True)
    ]
    middles = [(band.direction, _middle(band), _middle(band)) for band in bands]
    score = menu.Quantile(menu.Slabs(middles, np.array(reaches)), parameters.coverage)
    rung = table.select(parameters.epsilon, score, prior)
    return [
        Band(band.direction, _middle(band) - far, _middle(band) + far).clipped(grid)
        for band, far in zip(bands, (int(reach[rung]) for reach in reaches), strict=True)
    ]


def _middle(band: Band) -> int:
    return (band.low + band.high) // 2
