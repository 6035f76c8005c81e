"""Rational stand-ins for e^-ε, and the tail bounds that follow from them. All inputs are public."""

import math
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from functools import lru_cache

#: Every person is cut into exactly this many units, so that shares of one are whole numbers.
UNITS = 2**16
# Past this the noise is zero for every purpose, and a smaller ratio would only cost time.
_LARGEST_LOSS = 256


def ratio_for(loss: Fraction) -> Fraction:
    """A short fraction ρ with e^-loss <= ρ < 1. Using it spends at most `loss`.

    >>> ratio_for(Fraction(1, 4))
    Fraction(1595, 2048)
    """
    # Algorithms share this cache with the core, so its keys are plain integers.
    return Fraction(*_ratio_for(int(loss.numerator), int(loss.denominator)))


@lru_cache(maxsize=64)
def _ratio_for(top: int, bottom: int) -> tuple[int, int]:
    loss = min(Fraction(top, bottom), Fraction(_LARGEST_LOSS))
    context = Context(prec=40, rounding=ROUND_FLOOR)
    # Decimal's exp is correctly rounded, so the next decimal up is above the true value.
    exponent = context.minus(context.divide(loss.numerator, loss.denominator))
    upper = Fraction(context.next_plus(context.exp(exponent)))
    # Enough binary digits to waste under a thousandth of the loss.
    scale: int = 2 ** (10 + math.ceil(1 / loss).bit_length() + int(loss * 3 / 2))
    return math.ceil(upper * scale), scale


def scale_for(loss: Fraction, shift: int) -> int:
    """A whole s with shift/s <= loss: a law like exp(-|z|/s) hides this shift at that loss.

    >>> scale_for(Fraction(3, 10), 1000)
    3334
    """
    return math.ceil(shift / loss)


def log_of(value: Fraction) -> float:
    """The natural logarithm of a fraction of any size, accurate near 1 too."""
    if Fraction(1, 2) < value < 2:
        return math.log1p(value - 1)
    return math.log(value.numerator) - math.log(value.denominator)


def laplace_bound(ratio: Fraction, chance: Fraction) -> int:
    """An a >= 0 with Pr[|Z| > a] <= chance, for discrete Laplace noise Z with this ratio.

    >>> laplace_bound(Fraction(1, 2), Fraction(1, 10))
    3
    """
    # That probability is 2·ratio**(a + 1) / (1 + ratio).
    return max(0, steps_until(ratio, chance * (1 + ratio) / 2) - 1)


def steps_of_sum(first: Fraction, second: Fraction, chance: Fraction) -> int:
    """An s with Pr[G + H >= s] <= chance, for independent geometrics with these ratios.

    >>> steps_of_sum(Fraction(1, 2), Fraction(1, 2), Fraction(1, 1000))
    13
    """
    low, high = sorted((first, second))
    # That probability is high**s · (1 + (1 - high)·Σ (low/high)**j), over j from 1 to s.
    steps, last = 0, -1
    while steps > last:
        terms = Fraction(steps) if low == high else min(Fraction(steps), low / (high - low))
        steps, last = steps_until(high, chance / (1 + (1 - high) * terms)), steps
    return steps


def steps_until(ratio: Fraction, chance: Fraction) -> int:
    """An integer k >= 0 with ratio**k <= chance: the least one, or at a near tie the next.

    >>> steps_until(Fraction(1, 2), Fraction(1, 1000))
    10
    """
    return max(0, math.ceil(log_of(chance) / log_of(ratio) * (1 + 2**-40)))
