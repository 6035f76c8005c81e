"""A robust linear fit of one column on others, by reweighted least squares on clipped moments.

It is a proposal, and promises nothing. See docs/theory/reference.md.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dpwidth.algorithms import quantiles
from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.moments import THINNEST, Frame, moments, usual_norm
from dpwidth.algorithms.quantiles import Bulk
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import Direction, Grid
from dpwidth.terms.arrays import Floats

# In steps for a step. A steeper line would cross the whole grid within 2^8 steps.
_STEEPEST = 2.0**20
# The medians and spreads have this share of the allowance; but no less worth a column than finds
# the rows in loose bounds, and no more than is of use. They never have more than the last share.
_BULK, _BULK_WORTH, _MOST_BULK = 0.2, (45, 120), 0.5
# A share well under 0.9, so that a tenth of gross outliers does not set a spread.
_SPREAD_SHARE = 0.7
# Rows far out in a predictor say most about its slope. So after one round a unit is widened to
# hold this share as a normal law would, up to so many times, at this worth and these shares.
_TAIL_SHARE, _MOST_WIDENING, _WIDENING = Fraction(9, 10), 6, (45, 0.01, 0.08)
# A round's worth, for each usual norm and times the root of the predictors; and its shares.
_ROUND, _MOST_ROUNDS = (35, 0.05, 0.22), 7
# The same for the residuals' spread after it.
_SPREAD = 26, 0.005, 0.05
# The stresses of the predictors' own products, and of the constant coordinate. Noise in the first
# only scales the step, so they need less in a last round, whose step is small.
_DESIGN, _LAST_DESIGN, _CONSTANT = 0.6, 0.35, 0.7
# Rows have one usual norm of room at this worth for each usual norm, and more with its root.
_ROOM_WORTH, _ROOM = 40, (1.0, 2.5)
# A row that is more spreads than this from the line has no weight.
_TRIMMED = 4.5
# The predictors' variances are kept above so many times their noise, which damps the step.
_RIDGE = 1.5
# Least squares with fixed weights falls short of the robust fit, unless its step is long. With one
# norm of room a step is lengthened by up to this part, and not at all if it explains the second
# part of the residual's variance.
_SHORTFALL, _LONG_STEP = 0.5, 0.5
# The rounds have settled once one leaves this much of the spread, and finds no variance of the
# predictors under the second number.
_SETTLED, _ROUND_ENOUGH = 0.7, 0.3
# A fit whose last round leaves less of the spread than this was cut short.
_CUT_SHORT = 0.5


class Fit(NamedTuple):
    """The response is about `slopes @ p + intercept` at a grid point p, give or take `spread`.

    All are in steps. The slope of a column that is no predictor is 0.
    """

    response: int
    slopes: Floats
    intercept: float
    spread: float
    #: The predictors, less their medians and over their spreads.
    columns: Frame
    #: If not, the spread was still falling fast when the ε ran out, and may be far too large.
    is_settled: bool = True

    def residuals(self, grid: Grid) -> tuple[Direction, Bulk]:
        """A direction along which a height is a multiple of the residual, and those heights' bulk.

        The multiple is the direction's entry for the response.
        """
        unit = int(grid.reach / max(1.0, float(abs(self.slopes).max())))
        direction = np.rint(-self.slopes * unit).clip(-grid.reach, grid.reach).astype(np.int64)
        direction[self.response] = unit
        return tuple(direction.tolist()), Bulk(self.intercept * unit, self.spread * unit)


def robust_fit(
    sample: PrivateTable, allowance: Allowance, predictors: Sequence[int], response: int
) -> Fit:
    """A fit in which no row has more than a bounded pull, and one far from the line has none.

    `sample` has one row a person. All of the allowance is spent, and twice that for replacing.
    """
    grid, size = sample.grid, len(predictors)
    worth = float(np.clip(_BULK * allowance.worth(allowance.left) / (size + 1), *_BULK_WORTH))
    each = allowance.priced(worth, _BULK / (size + 1) / 4, _MOST_BULK / (size + 1))
    design = Frame.of_columns(sample, predictors, allowance, each, _SPREAD_SHARE)
    level = quantiles.bulk(sample, quantiles.axis(grid, response), allowance, each, _SPREAD_SHARE)
    fit = Fit(response, np.zeros(grid.dimension), level.centre, max(level.spread, THINNEST), design)
    # Until there is a line to be far from, a row that is far out in a predictor is left out.
    ordinary = [
        _near(grid, quantiles.axis(grid, column), Bulk(design.centre[column], 1 / factors[column]))
        for column, factors in zip(predictors, design.matrix, strict=True)
    ]
    worth = _ROUND[0] * math.sqrt(size) * usual_norm(_stresses(size, _DESIGN))
    for_round, for_spread = allowance.priced(worth, *_ROUND[1:]), allowance.priced(*_SPREAD)
    for turn in range(_MOST_ROUNDS):
        before, limits = fit.spread, [] if turn else ordinary
        step = _Step(allowance.take(for_round), _DESIGN, limits)
        design, fit, least = _refitted(sample, allowance, step, design, fit)
        design = design if turn else _widened(sample, allowance, design)
        fit = _measured(sample, fit, allowance.take(for_spread))
        is_settled = turn > 0 and least > _ROUND_ENOUGH and fit.spread > _SETTLED * before
        if is_settled or allowance.left < 2 * (for_round + for_spread):
            break
    # If the rounds have not settled, the last may move the line by more than is left of the spread.
    kept = [allowance.take(for_spread) for _ in range(1 if is_settled else 2)]
    step = _Step(allowance.rest(), _LAST_DESIGN if is_settled else _DESIGN, [])
    last = _measured(sample, _refitted(sample, allowance, step, design, fit)[1], *kept)
    return last._replace(is_settled=last.spread >= _CUT_SHORT * fit.spread)


class _Step(NamedTuple):
    epsilon: Fraction
    #: The stress of the predictors' own products.
    stress: float
    #: A row must be in these too.
    limits: list[Band]


def _refitted(
    sample: PrivateTable, allowance: Allowance, step: _Step, design: Frame, fit: Fit
) -> tuple[Frame, Fit, float]:
    """One round: the predictors' new frame, the weighted least-squares fit, and the predictors'
    least variance in the old frame."""
    grid, size = sample.grid, len(design.matrix)
    centre, residual = design.centre.copy(), -fit.slopes
    centre[fit.response], residual[fit.response] = fit.slopes @ centre + fit.intercept, 1
    frame = Frame(centre, np.vstack([design.matrix, residual / fit.spread]))
    stresses = _stresses(size, step.stress)
    ample = allowance.worth(step.epsilon) / usual_norm(stresses)
    room = float(np.clip(math.sqrt(ample / _ROOM_WORTH), *_ROOM))
    near = menu.Slabs([_near(grid, *fit.residuals(grid)), *step.limits])
    found = moments(sample, step.epsilon, allowance.people, frame, stresses, room, near)

    variances, axes = found.principal(_RIDGE / step.stress, size)
    tilt = axes / variances @ axes.T @ found.covariance[:-1, -1]
    explained = float(tilt @ found.covariance[:-1, -1])
    tilt *= 1 + _SHORTFALL / room * max(0, 1 - explained / _LONG_STEP)
    slopes = (fit.slopes + fit.spread * tilt @ design.matrix).clip(-_STEEPEST, _STEEPEST)
    design = design.whitened(grid, found.mean[:-1], variances, axes)
    # The new line passes through the weighted mean.
    height = fit.slopes @ design.centre + fit.intercept + fit.spread * found.mean[-1]
    fit = fit._replace(slopes=slopes, intercept=float(height - slopes @ design.centre))
    return design, fit, float(variances.min())


def _widened(sample: PrivateTable, allowance: Allowance, design: Frame) -> Frame:
    """The frame with a longer unit along each axis on which the rows have heavy tails."""
    worth, *shares = _WIDENING
    each, rows = allowance.priced(worth, *(part / len(design.matrix) for part in shares)), []
    for factors in design.matrix:
        unit = sample.grid.reach / float(abs(factors).max())
        direction = np.rint(factors * unit).astype(np.int64)
        guess, epsilon = (
            Bulk(float(direction @ design.centre), unit),
            allowance.take(each, quantiles.MOST_OF_REST),
        )
        found = quantiles.spread(sample, epsilon, tuple(direction.tolist()), guess, _TAIL_SHARE)
        rows.append(factors / np.clip(found.spread / unit, 1, _MOST_WIDENING))
    return design._replace(matrix=np.array(rows))


def _measured(
    sample: PrivateTable, fit: Fit, for_spread: Fraction, for_median: Fraction | None = None
) -> Fit:
    """The fit with its residuals' own spread and, if that is paid for, their median."""
    direction, around = fit.residuals(sample.grid)
    if for_median is not None:
        around = quantiles.near(sample, for_median, direction, around)
    centre, spread, _ = quantiles.spread(sample, for_spread, direction, around)
    unit = direction[fit.response]
    return fit._replace(intercept=centre / unit, spread=max(spread / unit, THINNEST))


def _near(grid: Grid, direction: Direction, around: Bulk) -> Band:
    return Band(direction, *around.ends(_TRIMMED, grid.radius(direction)))


def _stresses(predictors: int, design: float) -> Floats:
    """For the predictors, the residual and 1. The residual's own square is not needed."""
    stresses = np.full((predictors + 2, predictors + 2), design)
    stresses[-2] = stresses[:, -2] = 1
    stresses[-2, -2] = 0
    sides = np.append(np.ones(predictors + 1), _CONSTANT)
    return np.asarray(stresses * np.outer(sides, sides))
