"""A centre and a linear map that make the rows round, by rounds of clipped moments.

Each round works in the frame of the last, as in CoinPress (Biswas, Dong, Kamath and Ullman, 2020).
Axes that are too flat for them are found first, as slabs.
It is a proposal, and promises nothing. See docs/theory/reference.md.
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.flats import Flats
from dpwidth.algorithms.moments import Frame, column_bulks, moments, usual_norm
from dpwidth.algorithms.quantiles import Bulk, axis
from dpwidth.core import PrivateTable, menu
from dpwidth.terms.arrays import Floats

# The medians and spreads have a fifth of the allowance; but no less worth a column than finds the
# rows in loose bounds, and no more than is of use. They never have more than the last share.
_BULK, _BULK_WORTH, _MOST_BULK = 0.2, (42, 180), 0.7
# With the least worth, a column in a few hundred is lost for good. So they have up to this share
# for the sake of this worth, at which few are.
_SAFE_BULK, _SAFE_WORTH = 1 / 3, 60
# A high share, since a shape for nearly everyone must follow the tails.
_SPREAD_SHARE = 0.85
# The stresses of a square and of the constant coordinate. A product of two others has 1.
_SQUARE, _CONSTANT = 0.45, 0.75
# A round is given about this worth, times its usual norm and the root of the columns.
_ROUND_WORTH, _ROUNDS, _GROWTH = 11, (2, 7), Fraction(6, 5)
# Rows have one usual norm of room at this worth for each usual norm, and more with its root. The
# last round has more, since it sets the shape; and a higher floor, since no later one can undo it.
_ROOM_WORTH, _LAST_ROOM_WORTH, _ROOM = 21, 7, (0.5, 5)
_FLOOR, _LAST_FLOOR = 0.4, 2.5
# Clipping hides a part of every variance, and more of a large one. With one norm of room, a
# variance above 1 is raised by this power of itself, and each by this factor.
_HIDDEN_POWER, _HIDDEN_FACTOR = 1.0, 1.5
# A round's mean is about this far from its frame's centre, and is believed accordingly.
_USUAL_SHIFT = 0.25
# Rows with a variance under this are still flat in a frame.
_FLAT = 0.15
# Of the people whom a shape may leave out, this part may be far off a flat axis.
_STRAYS = 0.6
# The fewest rounds can follow rows that are mostly within this width, in spreads. Each further one
# surely follows them this many times thinner, and more with the root of its worth.
_WIDEST, _THINNING = 0.2, 2
# A tie is a thin slab around most people, which takes ε to find and to refuse. So slabs are sought
# among tied columns only if so many rounds could be paid for; and in at most so many columns, since
# in more a search among ties can take minutes.
_ROUNDS_WITH_TIES, _COLUMNS_WITH_TIES = 3, 4
# The worth and the shares of a count of the people more than so many steps from a tie. They are
# taken for nobody under so many scales of its noise, and this share.
_TIE, _TIE_STEPS, _TIE_NOISE, _MOST_OTHERS = (200, 0.03, 0.2), 8, 3, 0.03


def whitening(sample: PrivateTable, allowance: Allowance, strays: float) -> tuple[Frame, float]:
    """A frame in which the rows have about 0 for mean and the identity for covariance; and how many
    times too large its volume seems, where rows were found flat but ε was too short to follow.

    `sample` has one row a person. Rows count as flat if no more than the share `strays` of them
    are far off. All of the allowance is spent, and up to twice that for replacing.
    """
    (frame, is_tied), size = _columns(sample, allowance), sample.grid.dimension
    is_free = frame.matrix.diagonal() < 1 / _TIE_STEPS
    if _rounds(allowance, size, 0) < _ROUNDS_WITH_TIES or size > _COLUMNS_WITH_TIES:
        is_free &= ~is_tied
    flats = Flats(sample, allowance, partial(_widest, allowance, size), strays)
    thinner, excess = flats.flattened(frame, np.eye(size)[is_free])
    return _rounded(sample, allowance, thinner, from_slabs=thinner is not frame)[0], excess


def whitening_so_far(sample: PrivateTable, allowance: Allowance) -> tuple[Frame, bool]:
    """A `whitening` by rounds alone, and whether the last found the rows still flat along some
    axis."""
    return _rounded(sample, allowance, _columns(sample, allowance)[0])


def _columns(sample: PrivateTable, allowance: Allowance) -> tuple[Frame, NDArray[np.bool_]]:
    """The frame of the medians and spreads, and in which columns most people are tied."""
    size = sample.grid.dimension
    whole = allowance.worth(allowance.left) / size
    worth = float(np.clip(max(_BULK * whole, min(_SAFE_BULK * whole, _SAFE_WORTH)), *_BULK_WORTH))
    each = allowance.priced(worth, _BULK / size / 4, _MOST_BULK / size)
    bulks = column_bulks(sample, range(size), allowance, each, _SPREAD_SHARE)
    frame = _pinned(sample, allowance, Frame.of_bulks(sample.grid, bulks))
    return frame, np.array([found.is_tied for found in bulks.values()])


def _rounds(allowance: Allowance, size: int, least: int) -> int:
    return min(max(round(allowance.worth(allowance.left) / round_worth(size)), least), _ROUNDS[1])


def _widest(allowance: Allowance, size: int) -> float:
    """About the thinnest slab, in spreads, that rounds can follow with what is left."""
    rounds = _rounds(allowance, size, _ROUNDS[0])
    ample = max(1, allowance.worth(allowance.left) / rounds / round_worth(size))
    return float(_WIDEST / (_THINNING * math.sqrt(ample)) ** (rounds - _ROUNDS[0]))


def _rounded(
    sample: PrivateTable, allowance: Allowance, frame: Frame, from_slabs: bool = False
) -> tuple[Frame, bool]:
    """Rounds for all that is left. Slabs have done the first one's work, but for the centre."""
    rounds = _rounds(allowance, sample.grid.dimension, _ROUNDS[0] - from_slabs)
    parts = [_GROWTH**turn for turn in range(rounds)]
    unit = allowance.rest() / sum(parts)
    for turn, part in enumerate(parts):
        # The medians are centre enough for the first round.
        constant, is_last = _CONSTANT if turn or from_slabs else 0, turn == rounds - 1
        frame, is_flat = _round(sample, unit * part, allowance, frame, constant, is_last)
    return frame, is_flat


def thinned(sample: PrivateTable, allowance: Allowance, frame: Frame) -> tuple[Frame, bool]:
    """One more round, for all of the allowance; and whether the rows were still flat before it."""
    return _round(sample, allowance.rest(), allowance, frame, _CONSTANT, is_last=False)


def strays_at(coverage: Fraction) -> float:
    """The `strays` of a whitening for a shape that is to hold this share."""
    return max(_STRAYS * float(1 - coverage), 2**-53)


def round_worth(size: int) -> float:
    """The worth that a round needs."""
    return _ROUND_WORTH * usual_norm(_stresses(size, _CONSTANT)) * math.sqrt(size)


def _pinned(sample: PrivateTable, allowance: Allowance, frame: Frame) -> Frame:
    """The columns' frame, as thin as the grid in each that proves to have one value.

    A tie with nobody seen around it starts at a quarter of its bounds, and rounds shrink it slowly.
    """
    grid, matrix = sample.grid, frame.matrix.copy()
    for column in np.flatnonzero(np.isclose(matrix.diagonal() * grid.halves, 2)).tolist():
        epsilon = allowance.take(allowance.priced(*_TIE), most=Fraction(1, 3))
        ends = Bulk(frame.centre[column], _TIE_STEPS).ends(1, grid.halves[column])
        others = sample.histogram(epsilon, menu.Slabs([(axis(grid, column), *ends)]))[-1]
        if others < min(_TIE_NOISE / epsilon, _MOST_OTHERS * allowance.people):
            matrix[column, column] = 1 / _TIE_STEPS
    return frame._replace(matrix=matrix)


def _round(
    sample: PrivateTable,
    epsilon: Fraction,
    allowance: Allowance,
    frame: Frame,
    constant: float,
    is_last: bool,
) -> tuple[Frame, bool]:
    stresses = _stresses(sample.grid.dimension, constant)
    ample = allowance.worth(epsilon) / usual_norm(stresses)
    room = np.clip(math.sqrt(ample / (_LAST_ROOM_WORTH if is_last else _ROOM_WORTH)), *_ROOM)
    found = moments(sample, epsilon, allowance.people, frame, stresses, float(room))
    variances, axes = found.principal(_LAST_FLOOR if is_last else _FLOOR)
    variances *= (_HIDDEN_FACTOR * variances.clip(1) ** _HIDDEN_POWER) ** (1 / max(room, 0.8))
    mean = found.mean / (1 + (found.noise / _CONSTANT / _USUAL_SHIFT) ** 2)
    # An axis that is as thin as the grid can get no thinner.
    thick = np.linalg.norm(axes.T @ frame.matrix, axis=1) < 1 / (2 * _TIE_STEPS)
    is_flat = (thick & ((axes * (found.covariance @ axes)).sum(axis=0) < _FLAT)).any()
    return frame.whitened(sample.grid, mean, variances, axes), bool(is_flat)


def _stresses(size: int, constant: float) -> Floats:
    sides = np.append(np.ones(size), constant)
    return np.asarray(np.outer(sides, sides) * np.where(np.eye(size + 1), _SQUARE, 1))
