"""An ε that is handed out step by step, so that each step takes what so many people need."""

import math
from fractions import Fraction

# Shares are multiples of one part in so many, which keeps the account's fractions short.
_PARTS = 2**12
# Beyond this many people times ε, no step is short of either.
_AMPLE = 10**9


class Allowance:
    """What is left of an add-remove ε, for a table of about so many people.

    A step's *worth* is its ε times the people. That decides how well the step does.
    """

    def __init__(self, epsilon: Fraction, people: float) -> None:
        self._whole, self.left, self.people = epsilon, epsilon, max(1.0, people)

    def worth(self, epsilon: Fraction) -> float:
        return float(min(epsilon * Fraction(self.people), Fraction(_AMPLE)))

    def priced(self, worth: float, least: float, most: float) -> Fraction:
        """The ε of this worth, or the nearest that is between these shares of the whole."""
        share = min(max(worth / self.worth(self._whole), least), most)
        return self._whole * Fraction(math.ceil(share * _PARTS), _PARTS)

    def take(self, epsilon: Fraction, most: Fraction = Fraction(1, 2)) -> Fraction:
        """This ε, or this part of what is left if that is less."""
        taken = min(epsilon, self.left * most)
        self.left -= taken
        return taken

    def rest(self) -> Fraction:
        taken, self.left = self.left, Fraction(0)
        return taken
