"""Sweeps: lines that move inward until they meet people. Any number of them costs one ε.

The proofs are in docs/theory/outline.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.grid import Direction
from dpwidth.points.passes.front import Front
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, steps_until
from dpwidth.progress import report
from dpwidth.terms.arrays import Ints

#: How many steps a line takes.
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

    def stops(
        self,
        points: Points,
        paths: Sequence[tuple[Direction, Ints]],
        randomness: Randomness,
    ) -> list[int]:
        """For each direction x with its falling lines, the line c of a half-space x·p <= c.

        Privacy: ε-DP in all, for ratio >= e^(-ε/changes), since only one sweep counts a person.
        Accuracy: whoever has a row beyond a line was removed, and a sweep removes about `margin`.
        """
        removed = np.empty(0, np.int64)
        offsets: list[int] = []
        for direction, lines in paths:
            report(f"sweeping: side {len(offsets) + 1} of {len(paths)}")
            threshold = self.margin + randomness.geometric(self.ratio)
            front = Front(points, direction, lines, removed, threshold)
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
