"""The diameter: the slab's stage 1, asking that every direction fit instead of some direction."""

import math
from fractions import Fraction
from typing import NamedTuple

from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.ladder import Ladder
from dpwidth.mechanisms.width import choose_rung, most_outside
from dpwidth.points.grid import Grid, float_above, root_above
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Diameter, Terms
from dpwidth.search.diameter.lengths import Lengths
from dpwidth.search.loading import DIAMETER_KERNELS
from dpwidth.terms.parameters import Parameters

# The ladder gets at least this share of γ. Rungs are cheap and directions are not.
_LADDER_SHARE = Fraction(1, 3)


class Cover(NamedTuple):
    """The integer vectors whose largest coordinate is `reach` in size.

    Every direction is within an angle θ of one of them, with 1/cos θ <= `secant`.
    """

    reach: int
    secant: Fraction

    @classmethod
    def of(cls, dimension: int, gamma: Fraction) -> "Cover":
        """The coarsest cover that leaves the ladder its share of γ."""
        limit = (1 + gamma) / (1 + gamma * _LADDER_SHARE)
        # Rounding to the cover turns a direction by θ with sin θ <= √(d - 1) / (2·reach).
        reach = 1
        while Fraction(dimension - 1, 4 * reach**2) > 1 - 1 / limit**2:
            reach += 1
        return cls(reach, root_above(1 / (1 - Fraction(dimension - 1, 4 * reach**2))))


def private_diameter(
    points: Points, parameters: Parameters, randomness: Randomness, terms: Terms
) -> Diameter:
    """The first length on a ladder that nearly everyone fits in, along all of a public cover.

    Privacy: ε-DP, by `choose_rung`: a maximum of counts with sensitivity 1 has sensitivity 1.
    Accuracy: `Diameter`'s claim.
    """
    grid = points.grid
    cover, ladder = _public_choices(grid, parameters.gamma)
    first_fit = Lengths(points, cover.reach).first_fit
    rung = choose_rung(first_fit, ladder.widths, parameters, randomness)
    return Diameter(
        diameter=float_above(ladder.widths[rung] * cover.secant * grid.step + 2 * grid.blur),
        max_outside=most_outside(len(ladder.widths), parameters),
        resolution=_resolution(grid, parameters.gamma),
        **terms,
    )


def _public_choices(grid: Grid, gamma: Fraction) -> tuple[Cover, Ladder]:
    cover = Cover.of(grid.dimension, gamma)
    return cover, Ladder.of(grid, Fraction(math.floor((1 + gamma) / cover.secant * 2**24), 2**24))


def _resolution(grid: Grid, gamma: Fraction) -> float:
    cover, ladder = _public_choices(grid, gamma)
    unit, blur = cover.secant * grid.step, 2 * grid.blur
    error = max(ladder.widths[0] * unit, (1 + gamma) * blur) + blur
    return float_above(error + grid.spacing(ladder.widths[-1] * unit))


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    most = most_outside(len(_public_choices(grid, parameters.gamma)[1].widths), parameters)
    return Forecast.of(most, most, _resolution(grid, parameters.gamma))


DIAMETER = Mechanism("diameter", private_diameter, forecast=_forecast, needs=DIAMETER_KERNELS)
