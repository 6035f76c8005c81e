"""Growing a box that aims at everyone, if its slabs together have left out too many people."""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.box.sides import Side
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.bands import Band
from dpwidth.geometry.grid import float_above
from dpwidth.terms.parameters import Parameters

#: It grows until it leaves out about this share of the people, besides the outliers.
SPARE = Fraction(1, 20)
#: The most of a box's ε that growing takes.
MOST_SHARE = Fraction(1, 4)
#: Up to this factor all sides grow alike. Beyond it only the thinnest go on, since a side that must
#: grow so far has settled on a crowd in one plane, and the others are long enough.
TOGETHER = 3

# With ε of this over the number of people, the noise has a scale of 2/3 of a person in a hundred.
_EVIDENCE = 300
# The ratios between the factors, while the sides grow together and afterwards.
_CLOSE, _FAR_APART = 1.01, 1.2
# A factor f is f to this power times less likely, up to e to the second number. Else the many
# factors that hold everyone would outweigh the first.
_SIZE_PENALTY, _MOST_PENALTY = 3, 5


def growth_share(people: float, parameters: Parameters) -> Fraction:
    """The share of a box's ε for growing it, for a noisy or guessed number of people."""
    weight = max(1, min(people, 2**53) - parameters.outliers) * parameters.epsilon
    return min(Fraction(math.ceil(1000 * _EVIDENCE / weight), 1000), MOST_SHARE)


def spare_people(people: int, parameters: Parameters) -> Fraction:
    return parameters.outliers + SPARE * max(0, people - parameters.outliers)


def grown(
    table: PrivateTable, sides: list[Side], people: int, parameters: Parameters
) -> tuple[list[Side], float]:
    """The sides, stretched about their middles by a private quantile; and the greatest stretch.

    A box that holds enough is nearly always left as it is.
    """
    grid = table.grid
    bands = [Band.within(grid, *side[:3]) for side in sides]
    halves = np.array([[max(grid.reach, (band.high - band.low) / 2)] for band in bands])
    limits = np.array([[2.0 * grid.radius(band.direction)] for band in bands])
    close = _CLOSE ** np.arange(math.log(TOGETHER, _CLOSE))
    widest = max(2, limits.max() / halves.min())
    factors = np.append(close, TOGETHER * _FAR_APART ** np.arange(math.log(widest, _FAR_APART)))
    reaches = np.maximum(np.minimum(factors, TOGETHER) * halves, factors * halves.min())
    margins = np.minimum(reaches - halves, limits).astype(np.int64)

    spare = spare_people(people, parameters)
    score = menu.Quantile(menu.Slabs(bands, margins), Fraction(1), spare, whole=True)
    prior = np.minimum(_SIZE_PENALTY * np.log(factors), _MOST_PENALTY)
    rung = table.select(parameters.epsilon, score, prior)
    extras = [Fraction(margin, grid.reach) * grid.step for margin in margins[:, rung].tolist()]
    wider = [_widened(side, extra) for side, extra in zip(sides, extras, strict=True)]
    return wider, float_above(max(map(_stretch, sides, wider)))


def _widened(side: Side, extra: Fraction) -> Side:
    low, high = Fraction(side.low) - extra, Fraction(side.high) + extra
    return side._replace(low=-float_above(-low), high=float_above(high))


def _stretch(before: Side, after: Side) -> Fraction:
    return Fraction(after.high - after.low) / Fraction(before.high - before.low)
