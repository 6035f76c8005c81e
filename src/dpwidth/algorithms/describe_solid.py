"""The parts of a description of three columns or more. None needs a search for a slab.

A distribution comes first. Its synthetic rows propose an ellipsoid and a box, which are then
calibrated and certified on the real ones. See docs/theory/outline.md.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from dpwidth.algorithms import reference
from dpwidth.algorithms.base import Forecast
from dpwidth.algorithms.box import box_forecast, private_box
from dpwidth.algorithms.box.fattening import NEARLY_ALL, aim_of, box_along, left_out
from dpwidth.algorithms.certificate import margin
from dpwidth.algorithms.count import Count
from dpwidth.algorithms.diameter import private_diameter
from dpwidth.algorithms.distribution import people_needed, private_distribution
from dpwidth.algorithms.ellipsoid import ellipsoid_forecast, ellipsoid_in
from dpwidth.algorithms.moments import THINNEST, Frame
from dpwidth.algorithms.slab.stages import resolution
from dpwidth.algorithms.whitening import whitening_so_far
from dpwidth.core import PrivateTable
from dpwidth.geometry import framing
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Distribution, Terms
from dpwidth.releases.distribution import is_resolved
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "shape": (Fraction(50, 100), Fraction(0)),
    "box": (Fraction(12, 100), Fraction(0)),
    "box's certificate": (Fraction(7, 100), Fraction(45, 100)),
    "ellipsoid": (Fraction(7, 100), Fraction(0)),
    "ellipsoid's certificate": (Fraction(5, 100), Fraction(30, 100)),
    "diameter": (Fraction(19, 100), Fraction(25, 100)),
}
# Without a coverage, a box aims to leave out so many people over its ε, if that is under 5%. One
# that holds everyone, however large, is then e to half of this less likely.
_SPARE = 18
# So many synthetic rows propose the shapes. A box's proportions are read no farther out than this
# share, since the far tails are the least sure.
_ROWS, _LEAST_TAIL = 2**14, 0.015
# With longer or shorter bounds, an ellipsoid's matrix might not be floats.
_LONGEST = 1e140


def solid_parts(
    table: PrivateTable, count: Count, parameters: Parameters, resting: Callable[..., Terms]
) -> dict[str, Any]:
    """`resting` gives the terms of a part from the steps that it builds on."""
    grid, step = table.grid, parameters.shares(SHARES)
    measuring = replace(step.pop("diameter"), coverage=None)
    parts: dict[str, Any] = {
        "diameter": private_diameter(table, count, measuring, resting(measuring))
    }
    shaping = step["shape"]
    if parameters.coverage is not None and 2 * count.people < _for_frame(grid, shaping):
        # So few get an upright box, which takes no search either.
        boxing = _for_upright(parameters)
        return parts | {"box": private_box(table, count, boxing, resting(boxing))}

    parts["distribution"], rows, is_flat = _synthetic(table, count, shaping, resting(shaping))
    centre, axes, spreads = framing.principal(rows, THINNEST)
    if 1 / _LONGEST < grid.side < _LONGEST:
        share = parameters.coverage or NEARLY_ALL
        own = [replace(step[name], coverage=share) for name in step if "ellipsoid" in name]
        # Beside a far wider column, a step may be longer than a column's bounds.
        centre = centre.clip(*(np.transpose(grid.box) - grid.centre) / float(grid.step))
        frame = Frame(centre, axes / spreads.clip(max=grid.steps)[:, None])
        made = ellipsoid_in(frame, table, count, own[0], own[1], resting(shaping, *own))
        parts["ellipsoid"] = replace(made, too_few=2 * count.people < _for_frame(grid, shaping))

    sizing, certifying = step["box"], step["box's certificate"]
    aim, axes = _aim(sizing, count.people), framing.tight_axes(rows, axes, THINNEST)
    low, high = framing.ends(rows, axes, max(float(1 - aim) / 2 / grid.dimension, _LEAST_TAIL))
    centre = ((low + high) / 2 @ axes).clip(np.negative(grid.halves), grid.halves)
    proposal = axes, centre, np.maximum((high - low) / 2, THINNEST)
    terms = resting(shaping, sizing, certifying)
    box = box_along(proposal, aim, table, count, (sizing, certifying), terms)
    is_few = box.too_few or 2 * count.people < _for_frame(grid, shaping)
    # If the whitening was still shrinking, the box's thickness may be all noise.
    error = float(box.widths.max()) if is_flat else box.resolution
    return parts | {"box": replace(box, too_few=is_few, resolution=error)}


def solid_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    """The box's promise."""
    step = parameters.shares(SHARES)
    needed, likely = _for_frame(grid, step["shape"]), margin(step["box's certificate"])
    if parameters.coverage is None:
        needed += 2 * parameters.outliers
        guess = max(needed if people is None else people, parameters.outliers)
        likely += round(left_out(_aim(step["box"], guess), guess, parameters))
        return Forecast(needed, likely, None, resolution(grid, parameters.gamma))
    upright = box_forecast(grid, _for_upright(parameters), people)
    is_few = people is not None and 2 * people < needed
    return upright if is_few else upright._replace(likely_outside=likely)


def _synthetic(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> tuple[Distribution | None, Floats, bool]:
    """The distribution and rows from it, in steps. With too few people, or too coarse a grid, the
    rows are a whitening's, and the last is whether that left them flat."""
    grid, source = table.grid, table.public
    if count.people >= people_needed(grid.dimension, parameters) and is_resolved(terms["domain"]):
        law = private_distribution(table, count, parameters, terms)
        return law, (2 * law.mixture.draw(_ROWS, source) - 1) * grid.halves, False
    sample = reference.sampled(table, count.people, parameters.per_change)
    frame, is_flat = whitening_so_far(*sample)
    normal = source.standard_normal((grid.dimension, _ROWS))
    return None, frame.centre + np.linalg.solve(frame.matrix, normal).T, is_flat


def _aim(sizing: Parameters, people: int) -> Fraction:
    if sizing.coverage is not None:
        return aim_of(sizing, people)
    spare = _SPARE / sizing.epsilon / max(1, people - sizing.outliers)
    return max(1 - spare, aim_of(sizing, people))


def _for_frame(grid: Grid, parameters: Parameters) -> int:
    """The people that a whitening needs. The coverage and β of a later step do not bear on it."""
    alone = replace(parameters, coverage=Fraction(1, 2), beta=Fraction(1, 2))
    return ellipsoid_forecast(grid, alone, None).people_needed


def _for_upright(parameters: Parameters) -> Parameters:
    epsilon, beta = SHARES["diameter"]
    return parameters.share(1 - epsilon, 1 - beta)
