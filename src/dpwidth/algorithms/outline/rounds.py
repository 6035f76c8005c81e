"""Rounds: each lists many polygons near the last one, and chooses a small one that holds enough.

Searches find the people's place and scale, and refinements then fit the shape in ever shorter
strides. A round's *evidence* is people·ε/changes: a polygon that held nobody would be e to that
power times less likely than one that holds everyone.
"""

import math
from fractions import Fraction

import numpy as np

from dpwidth.core import PrivateTable, menu
from dpwidth.geometry import candidates
from dpwidth.geometry.convex import Convex, fan
from dpwidth.geometry.grid import Grid
from dpwidth.geometry.window import Window
from dpwidth.progress import report
from dpwidth.terms.arrays import Floats
from dpwidth.terms.parameters import Parameters

#: The rounds' ε is cut into so many parts.
PARTS = 1000
# Past this the noise no longer matters, and the schedule stays as it is.
_MOST_EVIDENCE = 10**5

# These settings bear on accuracy alone. "Roots" are square roots of an evidence.
# A search gets this many roots of all the evidence. Its area penalty is so many roots of its own.
_SEARCH_ROOTS, _SEARCH_PENALTY = 2.9, 0.4
# A smaller polygon at a random place holds the people less often. This only makes up for that.
_LEAST_PENALTY = 2.6
# Searches go on while each narrows the frame to under this many roots, or to under that share.
_NARROWED_ROOTS, _NARROWED = 0.01, 0.4
# A search may miss thin data by chance. With this much evidence it gets a second try.
_AMPLE = 2000
# Twelve can close in on one step of the grid. They leave this many parts for refinements.
_MOST_SEARCHES, _PARTS_KEPT = 12, 450
# The first refinement has at least this evidence, and each later one so many times as much.
_LEAST_EVIDENCE, _GROWTH, _MOST_REFINEMENTS = 95, 1.5, 7
# The first stride, as a share of the radius, and each later one's ratio to the one before.
_STRIDE, _SHORTENING = 0.3, 0.62
# A refinement's area penalty is this times that power of its evidence. If sizing follows, it also
# grows as the stride shrinks, up to the last number times the evidence.
_PENALTY, _PENALTY_POWER, _MOST_PENALTY = 0.55, 0.66, 0.4
# The penalty makes a round hold too few, so its aim is raised by the share that this much evidence
# stands for. A town that an early round leaves out is hard to take back in.
_LAST_AIM, _EARLY_AIM = 1.5, 5
# A round that has the last word on the size gets this many times its evidence.
_LAST_WEIGHT = 1.5


def least_radius(grid: Grid) -> float:
    """In steps. Against so large a polygon, all rounding is small."""
    return 64 * float(grid.blur / grid.step)


class Rounds:
    """Rounds on one sample, of about a released number of `people`, that aim at a share of them."""

    def __init__(
        self, sample: PrivateTable, people: int, aim: float, parameters: Parameters
    ) -> None:
        self._sample, self._aim, self._left = sample, aim, PARTS
        self._parameters = parameters
        evidence = people * parameters.per_change
        self._evidence = float(min(evidence, Fraction(_MOST_EVIDENCE)))
        self._limits = np.array(sample.grid.halves, np.float64)

    def polygon(self, last_word: bool, start: Convex | None = None) -> Convex:
        """The polygon. Without `last_word` on its size, it fits closer and may hold too few.

        A released `start` around the people takes the place of the searches and the first stride.
        """
        polygon = start or Convex(self._frame(), fan(candidates.FACES))
        stride = _STRIDE if start is None else _STRIDE * _SHORTENING
        weights = _GROWTH ** np.arange(_MOST_REFINEMENTS)
        affordable = _LEAST_EVIDENCE * weights.cumsum() <= self._worth(self._left)
        weights = weights[: max(1, np.count_nonzero(affordable))]
        weights[-1] *= _LAST_WEIGHT if last_word else 1
        for index, weight in enumerate(weights, 1):
            report(f"fitting the outline: round {index} of {len(weights)}")
            parts = int(self._left * (weight / weights[index - 1 :].sum()))
            evidence, last = self._worth(parts), index == len(weights)
            penalty = _PENALTY * evidence**_PENALTY_POWER * (1 if last_word else _STRIDE / stride)
            penalty = min(penalty, _MOST_PENALTY * evidence)
            aim = min(1, self._aim + (_LAST_AIM if last else _EARLY_AIM) / evidence)
            listed = candidates.refinement(polygon, stride, penalty, self._limits, self._uniforms)
            before, polygon = polygon.area, self._chosen(listed, parts, aim)
            # A polygon that had to grow much has taken in people for whom it has the wrong shape.
            stride = min(_STRIDE, max(stride * _SHORTENING, math.log(polygon.area / before) / 3))
        return polygon

    def _frame(self) -> Window:
        """A frame whose unit disc holds most of the people."""
        root, least = math.sqrt(self._evidence), least_radius(self._sample.grid)
        parts = min(math.ceil(PARTS * _SEARCH_ROOTS / root), PARTS // 3)
        penalty = max(_LEAST_PENALTY, _SEARCH_PENALTY * math.sqrt(self._worth(parts)))
        frame = Window(np.zeros(2), np.diag(np.maximum(self._limits, least)))
        misses = 0
        for _ in range(_MOST_SEARCHES):
            report("looking for the people")
            listed = candidates.search(frame, penalty, self._limits, self._uniforms)
            frame = self._chosen(listed, parts, 1).frame
            narrowed = np.linalg.svd(frame.edges @ listed.frame.inverse, compute_uv=False).min()
            misses = misses + 1 if narrowed > min(_NARROWED, _NARROWED_ROOTS * root) else 0
            if misses > (self._evidence >= _AMPLE) or self._left < parts + _PARTS_KEPT:
                break
        return frame

    def _chosen(self, listed: candidates.Candidates, parts: int, aim: float) -> Convex:
        self._left -= parts
        epsilon, grid = self._parameters.per_change * Fraction(parts, PARTS), self._sample.grid
        shapes = listed.frame.frame, listed.centres, listed.faces, listed.factors
        score = menu.Shortfall(*shapes, Fraction(aim))
        polygon = listed.polygon(self._sample.select(epsilon, score, listed.prior.ravel()))
        return polygon.rounded(least_radius(grid), grid.halves)

    def _worth(self, parts: int) -> float:
        return self._evidence * parts / PARTS

    def _uniforms(self, shape: tuple[int, ...]) -> Floats:
        return (self._sample.public.integers(2**32, size=shape) + 0.5) / 2**32
