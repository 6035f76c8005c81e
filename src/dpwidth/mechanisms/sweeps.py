"""Sweeps: lines that move inward until they meet people. Any number of them costs one ε.

The proofs are in docs/outline.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.frame import HALF, OUTSIDE
from dpwidth.points.grid import Direction
from dpwidth.points.passes.front import Front
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import log_of, ratio_for, steps_until
from dpwidth.progress import report
from dpwidth.terms.arrays import Ints

#: From the box's edge to its centre.
STEPS = 64
# The chance that noise alone stops a sweep in empty space. That only loosens one side.
_EARLY_STOP = Fraction(1, 8)


@dataclass(frozen=True)
class Sweeps:
    """The public settings of the sweeps."""

    #: The ratio of every geometric noise.
    ratio: Fraction
    #: A sweep's threshold is this plus noise. It is at least 1.
    margin: int
    #: A step has sub-steps that admit 2^-halvings, ..., 1/2 and then all of its people.
    halvings: int
    steps: int = STEPS

    @classmethod
    def of(cls, epsilon: Fraction, most_people: int, changes: int = 2) -> Self:
        # The person who leaves costs one query's noise, and the one who joins one threshold's.
        ratio, halvings = ratio_for(epsilon / changes), most_people.bit_length()
        margin = steps_until(ratio, _EARLY_STOP * (1 + ratio) / (STEPS * (halvings + 1)))
        return cls(ratio, margin, halvings)

    def run(
        self, framed: Points, directions: Sequence[tuple[int, int]], randomness: Randomness
    ) -> list[int]:
        """`stops` for lines from the edge of the frame's box to its centre."""
        ruler = np.arange(self.steps, -1, -1)
        paths = [(x, HALF * (abs(x[0]) + abs(x[1])) * ruler // self.steps) for x in directions]
        return self.stops(framed, paths, randomness, absent=OUTSIDE)

    def stops(
        self,
        points: Points,
        paths: Sequence[tuple[Direction, Ints]],
        randomness: Randomness,
        absent: int | None = None,
    ) -> list[int]:
        """For each direction x with its falling lines, the line c of a half-space x·p <= c.

        Rows whose first coordinate is `absent` are ignored.

        Privacy: ε-DP in all, for ratio >= e^(-ε/changes), since only one sweep counts a person.
        Accuracy: whoever has a row beyond a line was removed; see `most_removed`.
        """
        removed = np.empty(0, np.int64)
        offsets: list[int] = []
        for direction, lines in paths:
            report(f"sweeping: side {len(offsets) + 1} of {len(paths)}")
            threshold = self.margin + randomness.geometric(self.ratio)
            front = Front(points, direction, lines, removed, threshold, absent)
            step, admitted = self._stop(front.counts, threshold, randomness)
            removed = np.concatenate([removed, front.people(step, admitted)])
            offsets.append(int(lines[step]))
        return offsets

    def _stop(
        self, counts: Sequence[int], threshold: int, randomness: Randomness
    ) -> tuple[int, NDArray[np.intp]]:
        """AboveThreshold: the step that stops, and which of its people were admitted by then.

        `counts` ends where their sum reaches `threshold`, or at the last step: both are stops.
        """
        before = 0
        for step, people in enumerate(counts):
            levels = randomness.below_each(np.full(people, 1 << self.halvings))
            for power in range(self.halvings + 1):
                admitted = np.flatnonzero(levels < 1 << power)
                if randomness.geometric(self.ratio) >= threshold - before - len(admitted):
                    return step, admitted
            before += people
        return len(counts) - 1, np.arange(counts[-1])

    def most_removed(self, sweeps: int, beta: Fraction) -> int:
        """With probability 1 - beta, how many people that many sweeps remove at most, provided
        that there are no more than 2^halvings. It is the sum of two Chernoff bounds."""
        if not sweeps:
            return 0
        surprise, rate = -log_of(beta / 2), -log_of(self.ratio)
        # Up to the sub-step that reaches the threshold t: t, and t geometrics of ratio 1/2.
        log_y = min(rate, 4.0) * np.arange(1, 256) / 256
        log_z = -np.log1p(np.expm1(-log_y) / 2)
        moment = self.margin * log_y + np.log(math.expm1(-rate) / np.expm1(log_y - rate))
        doubled = ((sweeps * moment + surprise) / log_z).min()
        # A first sub-step that overshoots: a binomial of mean at most 1.
        log_z = np.arange(1, 256) / 64
        sudden = ((sweeps * np.expm1(log_z) + surprise) / log_z).min()
        return math.ceil(float(doubled + sudden) * (1 + 2**-30))
