"""The box: d slabs at right angles, grown if need be, and a certificate of whom they leave out."""

import math
from dataclasses import replace
from fractions import Fraction

from dpwidth.algorithms import coverage
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.box import growth
from dpwidth.algorithms.box.covering import covering_box
from dpwidth.algorithms.box.fattening import fattening_by
from dpwidth.algorithms.box.sides import (
    arranged,
    find_sides,
    may_tilt,
    outside_of_sides,
    searchable_sides,
)
from dpwidth.algorithms.certificate import certified, margin
from dpwidth.algorithms.count import Count, Counting, too_few
from dpwidth.algorithms.slab.stages import resolution
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Box, Terms
from dpwidth.terms.parameters import Parameters

_COUNTING = Counting(free=Fraction(15, 100), paid=Fraction(1, 40))
# The certificate's shares of ε and of β. The sides have all that it and the growth leave.
_CERTIFICATE = Fraction(1, 8), Fraction(3, 10)
# A box is marked `too_few` if it may leave out more than this share of the people, allowing for so
# many scales of its certificate's noise.
_MOST_LEFT_OUT, _DOUBT = Fraction(1, 10), 2
# With fewer people than this many times those whom its slabs usually leave out, a box that had to
# grow by more than the second number was drawn around the wrong ones.
_AMPLE, _SLIGHT = 4, 2


def private_box(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Box:
    """Accuracy: `Box`'s claim, with the better of the slabs' own promise and a certificate.

    The proofs are in docs/theory/box.md.
    """
    if parameters.coverage is not None:
        return covering_box(table, count, parameters, terms)
    grid, people = table.grid, count.people
    finding, growing, certifying = _steps(grid, parameters, people)
    finding = replace(finding, outliers=searchable_sides(grid, finding, people))
    growing, terms = (
        replace(growing, outliers=finding.outliers),
        terms | {"outliers": finding.outliers},
    )
    sides, proved = find_sides(table, finding, people)
    sides, factor = growth.grown(table, sides, people, growing)
    shape = menu.Slabs([Band.within(grid, *side[:3]) for side in sides])
    most = certified(table, shape, count, certifying)["max_outside"]

    outliers, noise = len(sides) * finding.outliers, margin(certifying)
    perhaps = most - noise + _DOUBT / certifying.epsilon
    holds_few = perhaps - outliers > _MOST_LEFT_OUT * (people - outliers)
    usual, _ = outside_of_sides(grid, finding, people)
    misplaced = factor > _SLIGHT and people - outliers < _AMPLE * (usual - outliers)
    axes, low, high = arranged(sides)
    return Box(
        axes=axes,
        low=low,
        high=high,
        max_outside=min(proved, most),
        # A box that holds nobody is certified so. With next to nobody, that is a small number too.
        too_few=holds_few or misplaced or too_few(people, 2 * noise, outliers),
        resolution=max(side.resolution for side in sides),
        growth=factor,
        **terms,
    )


def box_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    error = resolution(grid, parameters.gamma)
    if parameters.coverage is not None:
        return coverage.forecast(parameters, error)
    finding, _, certifying = _steps(grid, parameters, 0)
    scarce, worst = outside_of_sides(grid, finding, 0)
    noise, outliers = margin(certifying), parameters.outliers
    # It promises nine in ten once the margin is no more than the people to spare.
    needed = max(_AMPLE * scarce, math.ceil(noise / growth.SPARE) + 20 * outliers)
    guess = math.inf if people is None else people
    usual, most = outside_of_sides(grid, _steps(grid, parameters, guess)[0], guess)
    if people is not None:
        usual = min(usual, round(growth.spare_people(people, parameters)))
    worst = max(worst, most)
    return Forecast(min(needed, 10 * (scarce + noise)), min(usual + noise, worst), worst, error)


def _steps(
    grid: Grid, parameters: Parameters, people: float
) -> tuple[Parameters, Parameters, Parameters]:
    """The parameters of the sides, the growth and the certificate."""
    growing, beta = growth.growth_share(people, parameters), 1 - _CERTIFICATE[1]
    share, least = (1 - _CERTIFICATE[0] - each for each in (growing, growth.MOST_SHARE))
    # A tilt must be the same in every group, so it is that of the least share, if never sampled.
    tilt = parameters.tilt * least / share * may_tilt(grid, parameters.share(least, beta))
    return (
        replace(parameters.share(share, beta), tilt=tilt),
        parameters.share(growing, Fraction(0)),
        parameters.share(*_CERTIFICATE),
    )


def _counting(parameters: Parameters) -> Counting:
    return _COUNTING if parameters.coverage is None else coverage.COUNTING


BOX = Algorithm(
    "box",
    ("gamma", "outliers", "coverage"),
    _counting,
    private_box,
    box_forecast,
    needs=("thinnest", "sample_slab", "slabs", "peel"),
    tilts=True,
)
FATTEN = fattening_by(BOX)
