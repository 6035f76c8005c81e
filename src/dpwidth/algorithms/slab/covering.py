"""The slab at a coverage: a direction from a sample, then a short interval on everyone."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dpwidth.algorithms import coverage
from dpwidth.algorithms.certificate import certified
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.floors import cluster_floor
from dpwidth.algorithms.sampling import Sampling, surprise
from dpwidth.algorithms.slab.stages import GridSlab, find_slab, placeable, resolution, stages
from dpwidth.algorithms.width import usual_level
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import float_above
from dpwidth.releases import Slab, Terms
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of

#: Shares of the shape's ε and β. Each column sums to 1.
SHARES = {
    "direction": (Fraction(2, 5), Fraction(1, 2)),
    "sample": (Fraction(0), Fraction(1, 2)),
    "length": (Fraction(3, 10), Fraction(0)),
    "position": (Fraction(3, 10), Fraction(0)),
}

# By the number of columns, about how many people the sample has: the search of more would be slow.
# It has more if that would leave fewer than the second number outside the slab.
_SAMPLE = {1: 20_000, 2: 20_000, 3: 6000, 4: 3000, 5: 1500, 6: 800}
_SAMPLE_OUTSIDE = 150
# The most of the sample that its slab leaves out. In many columns the search of more takes hours.
_MOST_SPARE = dict.fromkeys(range(1, 5), Fraction(1, 2)) | {5: Fraction(1, 8), 6: Fraction(1, 20)}
# The interval's ends lie on marks: this many to the width of the sample's slab, and growing apart
# at this rate far from it.
_FINE, _GROWTH = 256, 1.05
# A length beyond the proposal's is less likely by a factor e for each hundredth, up to e^5, and
# never by more than lacking this share of the people would make it.
_TIE_STEEPNESS, _TIE_BREAK, _TIE_COST = 100, 5, Fraction(3, 1000)


class _Proposal(NamedTuple):
    """Released, `found` would be at most 1 + γ times as wide as any slab that holds `slack` more
    of everyone than was asked, plus `error`."""

    found: GridSlab
    slack: Fraction
    error: Fraction


def covering_slab(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Slab:
    """A thin slab that holds about the share of people that was asked for.

    Accuracy: `Slab`'s claim with a coverage. The proofs are in docs/theory/coverage.md.
    """
    grid, (shaping, certifying) = table.grid, coverage.steps(parameters, table.by_person)
    step = shaping.shares(SHARES)
    found, slack, error = _on_a_sample(table, count, step["direction"], step["sample"].beta)
    band = _interval(table, found.band(grid), count, step["length"], step["position"])
    norm = math.isqrt(sum(x * x for x in band.direction))
    width = Fraction(band.high - band.low, norm)
    direction, low, high = grid.hyperplanes(band.direction, band.low, width)
    growth = max(Fraction(1), grid.padded(width) / grid.padded(found.width))
    return Slab(
        direction=direction,
        low=low,
        high=high,
        resolution=float_above(growth * error),
        factor=float_above(growth * (1 + parameters.gamma)),
        slack=float_above(slack),
        method="default",
        too_few=coverage.is_too_few(count, parameters),
        **certified(table, menu.Slabs([band]), count, certifying),
        **terms,
    )


def _on_a_sample(
    table: PrivateTable, count: Count, parameters: Parameters, beta: Fraction
) -> _Proposal:
    """A slab that holds about the asked share of a sample. Its slack fails with chance `beta`."""
    assert parameters.coverage is not None
    spare = min(1 - parameters.coverage, _MOST_SPARE[table.grid.dimension])
    size = max(_SAMPLE[table.grid.dimension], math.ceil(_SAMPLE_OUTSIDE / spare))
    sampling = Sampling.of(size, count.people, parameters.epsilon)
    inner = sampling.inner(parameters)
    # Stage 1 allows more out than `outliers`. Half of that is left in, to pass the first width
    # that holds just enough: on tied data the next may be twice as wide.
    wanted = math.floor(spare * sampling.chance * count.people)
    wanted -= usual_level(stages(inner)[0]) // 2
    inner = replace(inner, outliers=max(0, wanted))
    grid = table.grid
    sample, people = (
        table.subsample(sampling.chance, one_row=True),
        math.ceil(sampling.chance * count.people),
    )
    floor, inner = cluster_floor(sample, people, inner)
    floor = max(floor, placeable(grid, people, inner))
    found = find_slab(sample, inner, floor)
    most = sampling.chance * max(1, count.people + count.error)
    slack = max(Fraction(0), 1 - safe_mean(inner.outliers, beta) / most - parameters.coverage)
    error = Fraction(resolution(grid, inner.gamma, floor))
    return _Proposal(found, slack, error)


def safe_mean(limit: int, chance: Fraction) -> Fraction:
    """A mean at which independent coins give over `limit` heads with at most this chance."""
    rare, low, high = -log_of(chance), 0.0, limit + 1.0
    for _ in range(50):
        mean = (low + high) / 2
        low, high = (mean, high) if surprise(limit + 1, mean) >= rare else (low, mean)
    return Fraction(low)


def _interval(
    table: PrivateTable, near: Band, count: Count, length: Parameters, position: Parameters
) -> Band:
    """Along a band's direction: about the least length that can hold enough, then its place."""
    assert length.coverage is not None
    marks = near.marks(table.grid, _FINE, _GROWTH)
    whole, unit = int(marks[-1] - marks[0]), max(1, near.high - near.low)
    factors, prior = coverage.ladder(whole / unit, count.people, length)
    # On tied data many lengths hold the same people. Prefer the proposal's, at a small cost.
    most = float(min(Fraction(_TIE_BREAK), length.epsilon / 2 * count.people * _TIE_COST))
    prior += np.minimum(_TIE_STEEPNESS * np.log(np.maximum(factors, 1)), most)
    # `whole` is at most 3/4 of 2^63, so the floats fit.
    lengths = np.minimum(factors * unit, 1.25 * whole).astype(np.int64).clip(max=whole)
    # The noise in its place loses about one scale of people, so the length aims that much higher.
    lean = 1 / (position.per_change * max(1, count.people))
    aim = length.coverage + min(lean, (1 - length.coverage) / 4)
    family = menu.HalfSpaces(near.direction, marks)
    size = int(lengths[table.select(length.epsilon, menu.Length(family, lengths, aim), prior)])
    start = table.select(position.per_change, menu.Place(family, size), np.zeros(len(marks) - 1))
    low, top = int(marks[start]) + 1, min(int(marks[start]) + size, int(marks[-1]))
    return Band(near.direction, low, max(low, int(marks[marks <= top][-1])))
