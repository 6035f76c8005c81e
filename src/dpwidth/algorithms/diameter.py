"""The diameter: the slab's stage 1, asking that every direction fit instead of some direction."""

import math
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.base import Algorithm, Forecast
from dpwidth.algorithms.count import Count, too_few
from dpwidth.algorithms.ladder import Ladder
from dpwidth.algorithms.width import choose_rung, counting, most_outside
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid, float_above, root_above
from dpwidth.releases import Diameter, Terms
from dpwidth.terms.parameters import Parameters

# The ladder gets at least this share of γ. Rungs are cheap and directions are not.
_LADDER_SHARE = Fraction(1, 3)


class Directions(NamedTuple):
    """The integer vectors whose largest coordinate is `reach` in size.

    Every direction is within an angle θ of one of them, with 1/cos θ <= `secant`.
    """

    reach: int
    secant: Fraction

    @classmethod
    def of(cls, dimension: int, gamma: Fraction) -> "Directions":
        """The coarsest cover that leaves the ladder its share of γ."""
        limit = (1 + gamma) / (1 + gamma * _LADDER_SHARE)
        # Rounding to the cover turns a direction by θ with sin θ <= √(d - 1) / (2·reach).
        reach = 1
        while Fraction(dimension - 1, 4 * reach**2) > 1 - 1 / limit**2:
            reach += 1
        return cls(reach, root_above(1 / (1 - Fraction(dimension - 1, 4 * reach**2))))


def private_diameter(
    table: PrivateTable, count: Count, parameters: Parameters, terms: Terms
) -> Diameter:
    """The first length on a ladder that nearly everyone fits in, along all of a public cover.

    Accuracy: `Diameter`'s claim.
    """
    grid = table.grid
    cover, ladder = _public_choices(grid, parameters.gamma)
    length = choose_rung(table, menu.Longest(cover.reach), ladder.widths, parameters)
    most = most_outside(len(ladder.widths), parameters)
    return Diameter(
        diameter=float_above(length * cover.secant * grid.step + 2 * grid.blur),
        max_outside=most,
        too_few=too_few(count.people, most, parameters.outliers),
        resolution=_resolution(grid, parameters.gamma),
        **terms,
    )


def _public_choices(grid: Grid, gamma: Fraction) -> tuple[Directions, Ladder]:
    cover = Directions.of(grid.dimension, gamma)
    return cover, Ladder.of(grid, Fraction(math.floor((1 + gamma) / cover.secant * 2**24), 2**24))


def _resolution(grid: Grid, gamma: Fraction) -> float:
    cover, ladder = _public_choices(grid, gamma)
    unit, blur = cover.secant * grid.step, 2 * grid.blur
    error = max(ladder.widths[0] * unit, (1 + gamma) * blur) + blur
    return float_above(error + grid.spacing(ladder.widths[-1] * unit))


def _forecast(grid: Grid, parameters: Parameters, _: int | None) -> Forecast:
    most = most_outside(len(_public_choices(grid, parameters.gamma)[1].widths), parameters)
    return Forecast.of(most, most, _resolution(grid, parameters.gamma))


DIAMETER = Algorithm(
    "diameter",
    ("gamma", "outliers"),
    counting,
    private_diameter,
    _forecast,
    needs=("longest",),
    tilts=True,
)
