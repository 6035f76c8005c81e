"""The settings of `PrivateTable.peel`: lines that move inward until they meet people."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Direction
from dpwidth.terms.arrays import Ints
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import ratio_for, steps_until

#: How many steps a line takes.
STEPS = 64
# The chance that noise alone stops a line in empty space. That only loosens one side.
_EARLY_STOP = Fraction(1, 8)


class Peeling(NamedTuple):
    epsilon: Fraction
    #: About how many people each line removes. It is at least 1.
    margin: int
    halvings: int

    @classmethod
    def of(cls, parameters: Parameters, most_people: int) -> Self:
        """For steps that pass up to about so many people."""
        ratio, halvings = ratio_for(parameters.per_change), most_people.bit_length()
        margin = steps_until(ratio, _EARLY_STOP * (1 + ratio) / (STEPS * (halvings + 1)))
        return cls(parameters.per_change, margin, halvings)

    def stops(self, table: PrivateTable, paths: Sequence[tuple[Direction, Ints]]) -> list[int]:
        return table.peel(self.epsilon, paths, self.margin, self.halvings)
