"""Noisy numbers, with no more digits than the size of their shape warrants."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

from dpwidth.terms.scale import Axis

#: A last digit is at most this share of a shape's width. The noise is seldom less.
FINEST = 1 / 50

Side = Literal[-1, 0, 1]
_ROUNDINGS = {-1: ROUND_FLOOR, 0: ROUND_HALF_EVEN, 1: ROUND_CEILING}


def number(value: float, finest: float, side: Side = 0, slack: float = 0.0) -> str:
    """`value` with a last digit of at most `finest`: the nearest, or the next below or above.

    A value that has passed a round number by under `slack` is still rounded to it.

    >>> number(18.87, 0.5), number(18.87, 0.5, -1), number(150.996, 0.5, -1, slack=0.01)
    ('18.9', '18.8', '151.0')
    >>> number(1234.5, 20), number(-0.0004, 0.01), number(3.14159e-12, 1e-14)
    ('1230', '0.00', '3.14e-12')
    """
    if not math.isfinite(value):
        return str(value)
    power = math.floor(math.log10(min(max(finest, abs(value) * 1e-15, 1e-320), 1e308)))
    moved = Decimal(repr(float(value - side * min(slack, 0.4 * 10.0**power))))
    rounded = moved.quantize(Decimal(1).scaleb(power), _ROUNDINGS[side], Context(prec=40))
    if -8 < power < 12 or (power < 0 and abs(rounded) > 1e-4):
        return f"{rounded:zf}"
    return f"{rounded:e}" if rounded else "0"


def factor(log: float, finest: float, side: Side = 0, slack: float = 0.0) -> str:
    """As `number`, for the exponential of `log`, which the others are in the units of.

    >>> factor(-1.61, 0.2), factor(4.127, 0.04), factor(1000, 0.04)
    ('0.20', '62', 'exp(1000.00)')
    """
    if abs(log) > 700:
        return f"exp({number(log, finest, side, slack)})"
    value = math.exp(log)
    return number(value, value * min(finest, 0.1), side, value * slack)


def place(axis: Axis, value: float, width: float, side: Side = 0, slack: float = 0.0) -> str:
    """A column's value, in a shape of this width. That and `slack` are logarithms if the column is.

    Rounding takes no value out of its bounds.
    """
    if axis.log and 0 < value < math.inf:
        text = factor(math.log(value), width * FINEST, side, slack + 1e-14)
    else:
        text = number(value, width * FINEST, side, slack)
    if axis.low <= value <= axis.high and "x" not in text:
        kept = min(max(float(text), axis.low), axis.high)
        return text if kept == float(text) else f"{kept:.15g}"
    return text
