"""A survey: rounds of noisy counts, each in cells that the earlier rounds chose.

ε is cut into PARTS. Every cell knows how many parts its place has left, and a count in it uses
some of them. Crowded places take several cheap looks, and sparse ones keep all for the last.

Privacy: a survey is (parts/PARTS)·ε-DP for the parts it starts with, whatever chooses its cells,
since no place uses more. The proof is in docs/theory/maps.md.
"""

import numpy as np

from dpwidth.maps.fit import Reading, fitted
from dpwidth.maps.tiling import Tiling
from dpwidth.points.passes.cells import Census
from dpwidth.points.passes.shares import UNITS
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import scale_for
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Parameters

PARTS = 100


def noise_scale(parameters: Parameters) -> int:
    """The scale, in units, of the noise on a histogram that uses one part."""
    return scale_for(parameters.epsilon / PARTS, parameters.changes * UNITS)


def noised(
    units: Ints, parts: Ints, parameters: Parameters, randomness: Randomness
) -> tuple[Floats, Floats]:
    """Noisy counts that use so many parts each, and the scales of their noise, both in people.

    A geometric draw, divided by k and rounded down, is exactly geometric with 1/k of the scale.
    """
    scale = noise_scale(parameters)
    up, down = randomness.geometrics(2 * len(units), scale).reshape(2, -1) // parts
    return (units + up - down) / UNITS, scale / parts / UNITS


class Survey:
    """All that it holds, but for the census, is released or follows from what is."""

    def __init__(
        self,
        census: Census,
        squares: int,
        parts: int,
        parameters: Parameters,
        randomness: Randomness,
    ) -> None:
        self._census, self._parameters, self._randomness = census, parameters, randomness
        self.tiling = Tiling.whole(squares)
        #: The parts that each cell has left.
        self.left = np.full(squares, parts)
        #: The scale of the noise on the last count that each cell was in, or 0.
        self.noise = np.zeros(squares)
        self.readings: list[Reading] = []
        self._people: Floats | None = None

    def look(self, levels: Ints, parts: Ints) -> None:
        """Quarter each cell `levels` times over, and count its pieces if it is given parts."""
        if not ((parts >= 0) & (parts <= self.left)).all():
            raise AssertionError("a cell was given more of epsilon than it has left")
        self.tiling, sources = self.tiling.cut(levels)
        self.left, parts = (self.left - parts)[sources], parts[sources]
        read = parts > 0
        units = self._census.units(self.tiling)[read]
        people, noise = noised(units, parts[read], self._parameters, self._randomness)
        self.noise = self.noise[sources]
        self.noise[read] = noise
        starts, depths = self.tiling.starts[read], self.tiling.depths[read]
        self.take_in(Reading(starts, depths, people, noise))

    def take_in(self, reading: Reading) -> None:
        """Go by these noisy counts too, which are paid for already."""
        self.readings.append(reading)
        self._people = None

    def people(self) -> Floats:
        """The best guess so far of the people in each cell."""
        if self._people is None:
            self._people = fitted(self.tiling, self.readings)
        return self._people
