"""Algorithm 1's walk down the widths, with many rungs to a question."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import cycle

#: Whether some slab of this width leaves out at most this many. Monotone in both arguments.
Fits = Callable[[Fraction, int], bool]


def last_to_pass(
    oracles: Sequence[Fits], widths: Sequence[Fraction], allowed: Sequence[int]
) -> int:
    """The least i such that every rung from i up passes: what asking one rung at a time finds."""
    rung, stuck, turns = len(widths), 0, cycle(oracles)
    while stuck < len(oracles):
        reached = _descend(next(turns), widths, allowed, rung)
        rung, stuck = reached, 1 if reached < rung else stuck + 1
    return rung


def _descend(fits: Fits, widths: Sequence[Fraction], allowed: Sequence[int], rung: int) -> int:
    """Go down from `rung` while one oracle passes every rung, taking many in one question.

    A stretch of rungs all pass if its thinnest width fits with its smallest allowance.
    """
    stride = 1
    while rung:
        below = max(0, rung - stride)
        if fits(widths[below], min(allowed[below:rung])):
            rung, stride = below, 2 * stride
        elif below == rung - 1:
            break
        else:
            stride = max(1, (rung - below) // 4)
    return rung
