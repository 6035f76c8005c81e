"""The regression band: a robust fit is proposed, its residuals' tails found, and both certified."""

from fractions import Fraction

import numpy as np

from dpwidth.algorithms import quantiles, reference
from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.certificate import certified
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.moments import Frame
from dpwidth.algorithms.regression import robust_fit
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Direction, Grid, float_above, root_above
from dpwidth.releases import Terms
from dpwidth.releases.band import Band
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

# The tails' worth, and their least share of the shape's ε. The fit has the rest.
_TAILS = 450, 0.2
# Their greatest share, with one predictor and with more.
_MOST_FOR_TAILS = 0.45, 0.3
# With this many people, times ε, for each product of two columns, the fit is useful. With the
# second number in the tails, the limits are seldom far beyond the data.
_FOR_FIT, _FOR_TAILS = 110, 50


def private_band(table: PrivateTable, count: Count, parameters: Parameters, terms: Terms) -> Band:
    """Accuracy: the certificate's claim, and that of `quantiles.tails` for the residuals.

    The proofs are in docs/theory/reference.md.
    """
    assert parameters.coverage is not None
    grid, (finding, certifying) = table.grid, reference.steps(parameters, table.by_person)
    allowance = Allowance(finding.per_change, count.people)
    for_tails = allowance.take(allowance.priced(*_TAILS, _MOST_FOR_TAILS[grid.dimension > 2]))
    *predictors, response = range(grid.dimension)
    sample, inner = reference.sampled(table, count.people, allowance.rest())
    fit = robust_fit(sample, inner, predictors, response)
    direction, around = fit.residuals(grid)
    low, high = quantiles.tails(table, for_tails, direction, around, parameters.coverage)
    middle = min(max(round(around.centre), low), high)
    return Band(
        coefficients=-np.array(direction[:-1]) / direction[-1] + 0.0,
        limits=_limits(grid, direction, low, middle, high),
        bulk=_bulk(grid, fit.columns),
        too_few=reference.is_too_few(count, band_forecast(grid, parameters, None), fit.is_settled),
        **certified(table, menu.Slabs([(direction, low, high)]), count, certifying),
        **terms,
    )


def band_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    return reference.forecast(_FOR_FIT * grid.dimension**2, _FOR_TAILS, parameters)


def _limits(grid: Grid, direction: Direction, *heights: int) -> Floats:
    """The intercepts of three lines on the grid. The outer ones hold every row that those do."""
    shift = sum(x * Fraction(c) for x, c in zip(direction, grid.centre, strict=True))
    low, middle, high = ((height * grid.step + shift) / direction[-1] for height in heights)
    # The slopes are rounded to floats too.
    blur = (grid.blur + grid.float_error) * root_above(sum(x * x for x in direction))
    blur /= direction[-1]
    return np.array([-float_above(blur - low), float(middle), float_above(high + blur)])


def _bulk(grid: Grid, columns: Frame) -> Floats:
    """Each predictor's median and spread, as a row."""
    step = float(grid.step)
    medians = grid.centre + columns.centre * step
    return np.column_stack([medians[:-1], step / columns.matrix.diagonal()])


def _check(domain: Domain, parameters: Parameters) -> None:
    if domain.dimension == 1:
        raise ValueError(
            "a band needs 1 to 5 predictors and then the response: for one column, use interval"
        )
    if domain.on_earth:
        raise ValueError(
            "a band predicts one column from others, so it takes no lonlat or crs: for a corridor "
            "on a map, use slab"
        )


BAND = Algorithm(
    "band",
    ("coverage",),
    reference.counting,
    private_band,
    band_forecast,
    _check,
    needs=("slabs", "quantiles"),
    needs_coverage=True,
    measured=reference.unit_free,
)
