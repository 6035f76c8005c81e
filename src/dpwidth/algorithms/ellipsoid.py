"""The ellipsoid: a whitening is proposed, its radius calibrated, and the result certified."""

import math
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from dpwidth.algorithms import coverage, reference
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import certified
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.moments import Frame
from dpwidth.algorithms.whitening import strays_at, whitening
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Terms
from dpwidth.releases.ellipsoid import Ellipsoid
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

# The radius's share of the shape's ε.
_RADIUS = Fraction(16, 100)
# The prior against large radii draws a heavy tail's inward. So the radius aims at 1/ε more people,
# but at no more than this part of those to be left out.
_MOST_EXTRA = Fraction(1, 10)
# With this many people, times ε, for each entry of its matrix, it is seldom twice as wide as it
# need be. With the second number outside, it seldom leaves out twice as many.
_FOR_ENTRY, _FOR_RADIUS = 45, 20
# It is marked `too_few` if a flat axis seems to leave its mean radius this many times too long.
_MOST_TOO_WIDE = 2
# In steps. Floats move a row by less than this, in the core's test and in finding the axes.
_FLOAT_ERROR = 2**-16
# Beside a flat axis, the others' squares grow by about this part to allow for the grid.
_STRETCH = 1 / 64


def private_ellipsoid(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Ellipsoid:
    """Accuracy: the certificate's claim. The radius is a private quantile of the rows' distances.

    The proofs are in docs/theory/reference.md.
    """
    finding, certifying = reference.steps(parameters, table.by_person)
    proposing, sizing = (finding.share(each, Fraction(0)) for each in (1 - _RADIUS, _RADIUS))
    assert parameters.coverage is not None
    sample, allowance = reference.sampled(table, count.people, proposing.per_change)
    frame, excess = whitening(sample, allowance, strays_at(parameters.coverage))
    too_few = reference.is_too_few(count, ellipsoid_forecast(table.grid, parameters, None))
    too_few |= excess > _MOST_TOO_WIDE**table.grid.dimension
    return replace(ellipsoid_in(frame, table, count, sizing, certifying, terms), too_few=too_few)


def ellipsoid_in(
    frame: Frame,
    table: PrivateTable,
    count: Count,
    sizing: Parameters,
    certifying: Parameters,
    terms: Terms,
) -> Ellipsoid:
    """The ball about this frame's centre, calibrated and certified."""
    grid, radius = table.grid, _radius(table, frame, count.people, sizing)
    step = float(grid.step)
    return Ellipsoid(
        origin=grid.centre + frame.centre * step,
        matrix=_padded(grid, frame, radius) / step,
        **certified(table, menu.Ellipsoids(*frame, np.array([radius])), count, certifying),
        **terms,
    )


def ellipsoid_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return reference.forecast(_FOR_ENTRY * grid.dimension**2, _FOR_RADIUS, parameters)


def _radius(table: PrivateTable, frame: Frame, people: int, parameters: Parameters) -> float:
    assert parameters.coverage is not None
    grid, size = table.grid, table.grid.dimension
    # Wilson and Hilferty's quantile of χ², which is what normal rows would need.
    point, skew = NormalDist().inv_cdf(float(parameters.coverage)), 2 / (9 * size)
    usual = math.sqrt(size * (1 - skew + point * math.sqrt(skew)) ** 3)
    widest = float(np.linalg.norm(frame.matrix, 2)) * float(grid.diagonal)
    factors, prior = coverage.ladder(widest / usual, people, parameters)
    extra = min(1 / (parameters.epsilon * max(people, 1)), (1 - parameters.coverage) * _MOST_EXTRA)
    score = menu.Quantile(menu.Ellipsoids(*frame, usual * factors), parameters.coverage + extra)
    return float(usual * factors[table.select(parameters.epsilon, score, prior)])


def _padded(grid: Grid, frame: Frame, radius: float) -> Floats:
    """The matrix, in steps, of an ellipsoid that holds every row whose grid point is within the
    radius. Each axis grows on its own, so that a flat one does not make the others longer."""
    _, thinness, axes = np.linalg.svd(frame.matrix)
    radii, blur = (radius + _FLOAT_ERROR * thinness[0]) / thinness, 3 * float(grid.blur / grid.step)
    # Any positive stretch would do.
    stretch = np.clip(_STRETCH, blur / np.exp(np.log(radii).mean()), blur / radii[0])
    return np.asarray(axes / np.sqrt((1 + stretch) * (radii**2 + blur**2 / stretch))[:, None])


def _check(domain: Domain, parameters: Parameters) -> None:
    if domain.dimension == 1:
        raise ValueError("an ellipsoid needs 2 to 6 columns: for one, use interval")


ELLIPSOID = Algorithm(
    "ellipsoid",
    ("coverage",),
    reference.counting,
    private_ellipsoid,
    ellipsoid_forecast,
    _check,
    needs=("slabs", "quantiles", "thinnest", "sample_slab"),
    needs_coverage=True,
    measured=reference.unit_free,
)
