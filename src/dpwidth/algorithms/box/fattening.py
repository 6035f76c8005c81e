"""The fattening: a box, or for few people a box along the axes of an ellipsoid.

The proofs are in docs/theory/box.md.
"""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from statistics import NormalDist

import numpy as np

from dpwidth.algorithms import coverage, reference
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.box.sides import Side, arranged
from dpwidth.algorithms.certificate import certified, margin
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.ellipsoid import ellipsoid_forecast
from dpwidth.algorithms.slab.stages import resolution
from dpwidth.algorithms.whitening import strays_at, whitening
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Box, Fattening, Terms
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

# The size's share of the shape's ε. The whitening has the rest.
_SIZE = Fraction(1, 5)
# Without a coverage, it aims to hold every row of this share of the people who are not outliers.
NEARLY_ALL = Fraction(95, 100)
# The size aims at so many people more, over its ε, but at most at half of those to be left out.
_LEAN = 2
# A whitening weighs outliers too, so it is not used if they may be more than this share.
_MOST_OUTLIERS = Fraction(1, 10)
# It is marked `too_few` if it seems to leave out this share of the people more than it aimed to.
_MOST_MISSED = Fraction(1, 5)


def fattening_by(box: Algorithm[Box]) -> Algorithm[Fattening]:
    """The algorithm that uses this box where there are enough people for it."""
    return Algorithm(
        "fattening",
        box.takes,
        box.counting,
        partial(_fattening, box),
        partial(_forecast, box),
        needs=(*box.needs, "quantiles"),
        # A tilt must be the same in every group, and a whitening has none.
        tilts=False,
    )


def _fattening(
    box: Algorithm[Box], table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Fattening:
    is_few = _suits_ellipsoid(box, table.grid, parameters, count.people)
    return Fattening.of((_whitened_box if is_few else box.run)(table, count, parameters, terms))


def _forecast(
    box: Algorithm[Box], grid: Grid, parameters: Parameters, people: int | None
) -> Forecast:
    forecast = box.predict(grid, parameters, people)
    if grid.dimension == 1:
        return forecast
    needed = max(_for_ellipsoid(grid, parameters), int(parameters.outliers / _MOST_OUTLIERS))
    likely = forecast.likely_outside
    if people is not None and _suits_ellipsoid(box, grid, parameters, people):
        shaping, certifying = reference.steps(parameters, by_person=False)
        likely = margin(certifying)
        if parameters.coverage is None:
            aim = aim_of(shaping.share(_SIZE, Fraction(0)), people)
            likely += round(left_out(aim, people, parameters))
    # Only a certificate limits whom an ellipsoid's box leaves out, so no number is certain.
    return Forecast(min(needed, forecast.people_needed), likely, None, forecast.resolution)


def _suits_ellipsoid(box: Algorithm[Box], grid: Grid, parameters: Parameters, people: int) -> bool:
    """Whether so many people are enough for an ellipsoid, and too few to turn a box well."""
    if grid.dimension == 1 or parameters.outliers > _MOST_OUTLIERS * people:
        return False
    for_box = box.predict(grid, replace(parameters, coverage=None, outliers=0), None).people_needed
    # A box at a coverage has no claim on its sides to pay for, and turns as well with half.
    most = for_box if parameters.coverage is None else for_box // 2
    return _for_ellipsoid(grid, parameters) <= 2 * people and people < most


def _for_ellipsoid(grid: Grid, parameters: Parameters) -> int:
    return ellipsoid_forecast(grid, replace(parameters, coverage=NEARLY_ALL), None).people_needed


def _whitened_box(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Box:
    """A box with a whitening's axes and proportions, so that its map is that whitening.

    Accuracy: the certificate's claim. There is none on its sides.
    """
    grid, people = table.grid, count.people
    shaping, certifying = reference.steps(parameters, table.by_person)
    proposing, sizing = (shaping.share(each, Fraction(0)) for each in (1 - _SIZE, _SIZE))
    strays = strays_at(parameters.coverage or NEARLY_ALL) + parameters.outliers / max(1, people)
    frame, _ = whitening(*reference.sampled(table, people, proposing.per_change), strays)
    _, thinness, axes = np.linalg.svd(frame.matrix)
    aim = aim_of(sizing, people)
    # Normal rows would need this many spreads.
    usual = -NormalDist().inv_cdf(max(1 - float(aim) ** (1 / grid.dimension), 2**-53) / 2)
    proposal = axes, frame.centre, usual / thinness
    return box_along(proposal, aim, table, count, (sizing, certifying), terms)


def box_along(
    proposal: tuple[Floats, Floats, Floats],
    aim: Fraction,
    table: PrivateTable,
    count: Count,
    steps: tuple[Parameters, Parameters],
    terms: Terms,
) -> Box:
    """A box with proposed axes, centre and half-sides, in steps of the grid. It is scaled to hold
    about the share `aim`, and certified, by the two `steps`."""
    (axes, centre, halves), (sizing, certifying) = proposal, steps
    grid, people = table.grid, count.people
    directions = np.rint(axes * grid.reach).astype(np.int64)
    middles = directions @ np.rint(centre).astype(np.int64)
    bands = _sized(table, directions, middles, grid.reach * halves, people, aim, sizing)

    certificate = certified(table, menu.Slabs(bands), count, certifying)
    if sizing.coverage is not None and table.by_person:
        # People who are spread over their rows may each have one outside.
        is_amiss = False
    else:
        missed = certificate["max_outside"] - margin(certifying) - left_out(aim, people, sizing)
        is_amiss = missed > _MOST_MISSED * people
    error = resolution(grid, sizing.gamma)
    pairs = zip(axes, bands, strict=True)
    axes, low, high = arranged([Side(x, *band.around(grid, x), error) for x, band in pairs])
    return Box(
        axes=axes,
        low=low,
        high=high,
        resolution=error,
        from_ellipsoid=True,
        too_few=is_amiss,
        **certificate,
        **terms,
    )


def _sized(
    table: PrivateTable,
    directions: Ints,
    middles: Ints,
    halves: Floats,
    people: int,
    aim: Fraction,
    parameters: Parameters,
) -> list[Band]:
    """Bands that all reach the same calibrated multiple of their halves from their middles."""
    grid = table.grid
    centres = [
        Band(tuple(x), middle, middle)
        for x, middle in zip(directions.tolist(), middles.tolist(), strict=True)
    ]
    limits = np.array([[2.0 * grid.radius(band.direction) + grid.reach] for band in centres])
    widest = limits.max() / halves.min()
    factors, prior = coverage.ladder(widest, people, replace(parameters, coverage=aim))
    reaches = np.minimum(np.outer(halves, factors), limits).astype(np.int64)
    family = menu.Slabs(centres, reaches)
    score = menu.Quantile(family, aim)
    if parameters.coverage is None:
        score = menu.Quantile(family, Fraction(1), left_out(aim, people, parameters), whole=True)
    chosen = reaches[:, table.select(parameters.epsilon, score, prior)].tolist()
    return [
        Band(x, middle - far, middle + far).clipped(grid)
        for (x, middle, _), far in zip(centres, chosen, strict=True)
    ]


def aim_of(sizing: Parameters, people: int) -> Fraction:
    """The share to hold. A few people too many are better than too few."""
    share = sizing.coverage or NEARLY_ALL
    return share + min(_LEAN / (sizing.epsilon * max(1, people)), (1 - share) / 2)


def left_out(aim: Fraction, people: int, parameters: Parameters) -> Fraction:
    return parameters.outliers + (1 - aim) * (people - parameters.outliers)
