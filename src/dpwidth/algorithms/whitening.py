"""A centre and a linear map that make the rows round, by rounds of clipped moments.

Each round works in the frame of the last, as in CoinPress (Biswas, Dong, Kamath and Ullman, 2020).
It is a proposal, and promises nothing. See docs/theory/reference.md.
"""

import math
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.allowance import Allowance
from dpwidth.algorithms.moments import Frame, moments, usual_norm
from dpwidth.core import PrivateTable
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


def whitening(sample: PrivateTable, allowance: Allowance) -> Frame:
    """A frame in which the rows have about 0 for mean and the identity for covariance.

    `sample` has one row a person. All of the allowance is spent, and twice that for replacing.
    """
    size = sample.grid.dimension
    whole = allowance.worth(allowance.left) / size
    worth = float(np.clip(max(_BULK * whole, min(_SAFE_BULK * whole, _SAFE_WORTH)), *_BULK_WORTH))
    each = allowance.priced(worth, _BULK / size / 4, _MOST_BULK / size)
    frame = Frame.of_columns(sample, range(size), allowance, each, _SPREAD_SHARE)
    price = _ROUND_WORTH * usual_norm(_stresses(size, _CONSTANT)) * math.sqrt(size)
    rounds = int(np.clip(round(allowance.worth(allowance.left) / price), *_ROUNDS))
    parts = [_GROWTH**turn for turn in range(rounds)]
    unit = allowance.rest() / sum(parts)
    for turn, part in enumerate(parts):
        is_last = turn == rounds - 1
        # The medians are centre enough for the first round.
        stresses = _stresses(size, _CONSTANT if turn else 0)
        ample = allowance.worth(unit * part) / usual_norm(stresses)
        room = np.clip(math.sqrt(ample / (_LAST_ROOM_WORTH if is_last else _ROOM_WORTH)), *_ROOM)
        found = moments(sample, unit * part, allowance.people, frame, stresses, float(room))
        variances, axes = found.principal(_LAST_FLOOR if is_last else _FLOOR)
        variances *= (_HIDDEN_FACTOR * variances.clip(1) ** _HIDDEN_POWER) ** (1 / max(room, 0.8))
        mean = found.mean / (1 + (found.noise / _CONSTANT / _USUAL_SHIFT) ** 2)
        frame = frame.whitened(sample.grid, mean, variances, axes)
    return frame


def _stresses(size: int, constant: float) -> Floats:
    sides = np.append(np.ones(size), constant)
    return np.asarray(np.outer(sides, sides) * np.where(np.eye(size + 1), _SQUARE, 1))
