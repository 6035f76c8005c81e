"""The box: d slabs at right angles, and a certificate of whom they leave out."""

import math
from fractions import Fraction
from functools import partial

from dpwidth.mechanisms import covering
from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.certificate import certify_outside, margin
from dpwidth.mechanisms.count import rough_count, too_few
from dpwidth.mechanisms.covering_box import covering_box
from dpwidth.mechanisms.sides import arranged, find_sides, outside_of_sides
from dpwidth.mechanisms.stages import resolution
from dpwidth.points.bands import Band, outside_any
from dpwidth.points.grid import Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Box, Fattening, Terms
from dpwidth.search.loading import SLAB_KERNELS
from dpwidth.terms.parameters import Parameters

#: Shares of ε and of β. Each column sums to 1.
SHARES = {
    "sides": (Fraction(85, 100), Fraction(7, 10)),
    "certificate": (Fraction(1, 8), Fraction(3, 10)),
    "count": (Fraction(1, 40), Fraction(0)),
}


def private_box(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Box:
    """`find_sides` as a box, with the better of their own promise and a certificate.

    Privacy: ε-DP, as the composition of three steps whose shares sum to 1.
    Accuracy: `Box`'s claim. The proofs are in docs/theory/box.md.
    """
    if parameters.coverage is not None:
        return covering_box(points, parameters, randomness, terms)
    step = parameters.shares(SHARES)
    people = rough_count(points, step["count"], randomness)
    sides, outside = find_sides(points, step["sides"], randomness, people)
    bands = [Band.within(points.grid, *side[:3]) for side in sides]
    certified = certify_outside(
        points, partial(outside_any, bands), step["certificate"], randomness
    )
    axes, low, high = arranged(sides)
    most = min(outside, certified)
    # A box that holds nobody is certified so. With next to nobody, that is a small number too.
    least = 2 * margin(step["certificate"])
    return Box(
        axes=axes,
        low=low,
        high=high,
        max_outside=most,
        too_few=too_few(people, max(most, least), len(sides) * parameters.outliers),
        resolution=max(side.resolution for side in sides),
        **terms,
    )


def private_fattening(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Fattening:
    """`private_box` as a map. It is ε-DP, being a function of the box alone."""
    return Fattening.of(private_box(points, parameters, randomness, terms))


def box_forecast(grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
    error = resolution(grid, parameters.gamma)
    if parameters.coverage is not None:
        return covering.forecast(parameters, error)
    step, size = parameters.shares(SHARES), grid.dimension
    each = step["sides"].share(Fraction(1, size), Fraction(1, size))
    usual, worst = outside_of_sides(grid, each, math.inf if people is None else people)
    return Forecast.of(min(usual + margin(step["certificate"]), worst), worst, error)


BOX = Mechanism("box", private_box, forecast=box_forecast, needs=SLAB_KERNELS)


FATTEN = Mechanism("fattening", private_fattening, forecast=box_forecast, needs=SLAB_KERNELS)
