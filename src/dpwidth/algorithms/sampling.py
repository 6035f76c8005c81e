"""A secret sample of people. Steps that see only the sample may spend more than they cost."""

import math
from dataclasses import replace
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import NamedTuple

from dpwidth.terms.parameters import Parameters

#: A person's chance of being drawn is a multiple of 2^-CHANCE_BITS.
CHANCE_BITS = 32
# From this loss up a sample gains little, and the exponential would only grow long.
_LARGEST_LOSS = 32


class Sampling(NamedTuple):
    """Each person is drawn with probability `chance`. Steps on one sample may spend `epsilon`."""

    chance: Fraction
    epsilon: Fraction

    @classmethod
    def of(cls, size: int, people: int, cost: Fraction) -> "Sampling":
        """A sampling that keeps about `size` of a released count of people, and is `cost`-DP."""
        top = -(-(size << CHANCE_BITS) // max(people, size))
        chance = Fraction(top, 2**CHANCE_BITS)
        return cls(chance, amplified(cost, chance))

    def inner(self, parameters: Parameters) -> Parameters:
        """The parameters of the steps on the sample."""
        return replace(parameters, epsilon=self.epsilon, tilt=Fraction(0))


def surprise(heads: int, mean: float) -> float:
    """Independent coins with this mean give so many heads, or a number still further from the
    mean on that side, with probability at most e^-surprise. It is Chernoff's bound, made safe."""
    exponent = mean - heads - (heads * math.log(mean / heads) if heads else 0)
    return exponent - (mean + heads) * 2**-40 - abs(exponent) * 2**-20


def amplified(cost: Fraction, chance: Fraction) -> Fraction:
    """An ε >= `cost` with 1 + chance·(e^ε - 1) <= e^cost: nearly the largest.

    >>> float(round(amplified(Fraction(1), Fraction(1, 100)), 3))
    5.152
    """
    if cost >= _LARGEST_LOSS:
        return cost
    down = Context(prec=40, rounding=ROUND_FLOOR)
    # Decimal's exp and ln are correctly rounded, so the next decimal down is below the true value.
    grown = Fraction(down.next_minus(down.exp(down.divide(cost.numerator, cost.denominator))))
    limit = 1 + (grown - 1) / chance
    loss = Fraction(down.next_minus(down.ln(down.divide(limit.numerator, limit.denominator))))
    # One step lower, since the account rounds the cost upward.
    return max(cost, Fraction(int(loss * 2**30) - 1, 2**30))
