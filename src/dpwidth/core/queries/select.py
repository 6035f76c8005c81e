"""The exponential mechanism, among public candidates.

Each score is a whole-number penalty for each candidate, made from surpluses. A person moves all
surpluses by amounts that lie in one interval of UNITS, which holds 0.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from dpwidth.core import menu
from dpwidth.core.account import Loss
from dpwidth.core.arguments import (
    MOST_PEOPLE,
    as_array,
    as_epsilon,
    as_fraction,
    as_rising,
    as_whole,
    require,
)
from dpwidth.core.families import as_frame, sorting
from dpwidth.core.holding import Holding
from dpwidth.points.passes.shares import people_by_last_bin, surpluses, units_by_bin
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.ratios import UNITS, scale_for

# A larger penalty could overflow, and means "never" no less.
_LARGEST_PENALTY = 2.0**61
# The kernel that counts rows in polygons numbers their sizes in 16 bits.
_MOST_FACTORS = 2**14


def select(holding: Holding, epsilon: Fraction, score: menu.Score, prior: Floats) -> int:
    """Privacy: whoever joins or leaves moves all the penalties within a range of `span` units, and
    to replace someone within `replacing` times that."""
    require(type(score) in _PENALTIES, "that is no score")
    epsilon, prior = as_epsilon(epsilon), as_array(prior, np.float64, None)
    penalties_of, span, replacing = _PENALTIES[type(score)]
    holding.account.debit(Loss(epsilon, epsilon, replacing * epsilon))
    penalties = penalties_of(holding, score)
    require(len(prior) <= len(penalties), "the prior is longer than the list of candidates")
    return drawn(holding, penalties[: len(prior)], prior, scale_for(epsilon, span))


def drawn(holding: Holding, penalties: Ints, prior: Floats, scale: int) -> int:
    """Candidate j, with probability proportional to exp(-penalties[j]/scale - prior[j])."""
    # The prior is public, so any rounding of it will do.
    handicaps = np.minimum((prior - prior.min()) * scale, _LARGEST_PENALTY).astype(np.int64)
    return holding.randomness.choose(penalties + handicaps, scale)


def _lack(surplus: Ints) -> Ints:
    return np.maximum(-surplus, 0)


def crossing(surplus: Ints) -> Ints:
    """What a candidate lacks, or what the one before it had to spare."""
    return np.asarray(np.maximum(_lack(surplus), np.append(0, surplus[:-1])))


def _quantile(holding: Holding, score: menu.Quantile) -> Ints:
    points = holding.points
    shapes, bin_of = sorting(score.family, points.grid)
    share, spare = as_fraction(score.share, 0, 1), as_fraction(score.spare, 0, MOST_PEOPLE)
    if score.whole is True and points.by_person:
        held = np.cumsum(people_by_last_bin(points, bin_of, shapes + 1)) * UNITS
    else:
        held = np.cumsum(units_by_bin(points, bin_of, shapes + 1))
    return crossing(surpluses(held, held[-1], share) + round(spare * UNITS))


def _length(holding: Holding, score: menu.Length) -> Ints:
    share, lengths = as_fraction(score.share, 0, 1), as_rising(score.lengths, np.int64)
    held, everyone = _intervals(holding, score.family)
    best = np.array([held(length).max() for length in lengths.tolist()])
    return crossing(surpluses(best, everyone, share))


def _place(holding: Holding, score: menu.Place) -> Ints:
    held, everyone = _intervals(holding, score.family)
    return _lack(surpluses(held(score.length), everyone, Fraction(1)))


def _intervals(holding: Holding, family: menu.HalfSpaces) -> tuple[Callable[[int], Ints], int]:
    """For a length, the units above each offset but the last and up to the last within reach."""
    require(type(family) is menu.HalfSpaces, "intervals need half-spaces")
    (shapes, bin_of), offsets = sorting(family, holding.points.grid), family.offsets
    require(shapes > 1, "intervals need two offsets")
    name = menu.HalfSpaces, family.direction, offsets.tobytes()
    below = np.cumsum(holding.kept(name, partial(units_by_bin, holding.points, bin_of, shapes + 1)))
    starts, rooms = offsets[:-1], offsets[-1] - offsets[:-1]

    def held(length: int) -> Ints:
        tops = starts + np.minimum(as_whole(length, 0, 2**63 - 1), rooms)
        return np.asarray(below[offsets.searchsorted(tops, side="right") - 1] - below[:-2])

    return held, int(below[-1])


def _shortfall(holding: Holding, score: menu.Shortfall) -> Ints:
    from dpwidth.points.passes.polygons import rows_held

    points = holding.points
    require(not points.by_person, "a shortfall needs one row a person")
    frame, share = as_frame(score.frame, points.grid), as_fraction(score.share, 0, 1)
    centres = as_array(score.centres, np.float64, None, 2)
    faces = as_array(score.faces, np.float64, len(centres), None, 2)
    factors = as_rising(score.factors, np.float64)
    require(len(factors) <= _MOST_FACTORS, "too many factors")
    held = rows_held(points, frame, centres, faces, factors)
    return _lack(surpluses(held * UNITS, points.rows * UNITS, share))


#: For each score: its penalties, their `span`, and the factor for `replacing`. A `_lack` moves one
#: way for one person, and a `crossing` both ways.
_PENALTIES: dict[type, tuple[Callable[[Holding, Any], Ints], int, int]] = {
    menu.Quantile: (_quantile, 2 * UNITS, 1),
    menu.Length: (_length, 2 * UNITS, 1),
    menu.Place: (_place, UNITS, 2),
    menu.Shortfall: (_shortfall, UNITS, 2),
}
