"""A slab, or a pair of a box's faces, as an inequality in the user's own units."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

import numpy as np

from dpwidth.present import words
from dpwidth.releases import Box, Slab
from dpwidth.releases.printing import idle, measured_names, zeroed
from dpwidth.terms.arrays import Floats

# The share of each term by which floats may move a sum: the slab's own, and the reader's.
_FLOATS = Fraction(1, 2**49)
# A log column is solved for only if it moves the sum by this share of what the foremost one does.
_TELLING = 0.1
# Limits whose logarithms are greater are left as logarithms, since no reader could use them.
_LARGEST_LOG = 60


def between(release: Slab | Box, direction: Floats, low: float, high: float) -> str:
    """The points with `low <= direction @ p <= high` on the plane. Where a log column has a say,
    it is the limits of that column over a product of powers and an exponential of the others.

    The ends are moved out by what rounding the weights can do, so that the inequality holds every
    row within the bounds that the slab holds, but for rows within the resolution of an end that is
    printed as 0. They stop at the least and the most that the sum can be within the bounds.
    """
    domain, shown = release.domain, words.digits(release, high - low)
    kept = ~idle(direction, release.resolution, domain) & (direction != 0)
    weights = [Fraction(x) / Fraction(a.unit) for x, a in zip(direction, domain.axes, strict=True)]
    subject = subject_of(release, direction, low, high)
    divisor = Fraction(1) if subject is None else weights[subject]
    texts, products, error = {}, [], Fraction(0)
    for i, axis in enumerate(domain.axes):
        ends, weight = axis._replace(unit=1).ends, weights[i] / divisor
        text = f"{float(weight) * kept[i]:z.{shown}g}"
        off = abs(Fraction(text) - weight) + abs(weight) * _FLOATS
        error += off * Fraction(max(-ends[0], ends[1]))
        if kept[i]:
            texts[i] = text
            products.append(sorted(Fraction(text) * Fraction(repr(end)) for end in ends))

    # Floats compute one column by itself exactly.
    floats = 0 if [*texts.values()] in (["1"], ["-1"]) else _FLOATS
    least = sum(first - abs(first) * floats for first, _ in products)
    most = sum(last + abs(last) * floats for _, last in products)
    bottom, top = sorted([Fraction(low) / divisor, Fraction(high) / divisor])
    width, bottom, top = float(top - bottom), bottom - error, top + error
    if bottom <= most and least <= top:
        bottom, top = max(bottom, Fraction(least)), min(top, Fraction(most))

    def end(value: Fraction, rounding: str) -> str:
        if subject is not None:
            return _exponential(value, width, rounding)
        span = abs(direction) @ np.ptp(domain.box, axis=1)
        if not zeroed(float(value), release.resolution, span, width):
            return "0"
        # An end near 0 needs fewer digits than the weights do.
        needed = math.log10(abs(value)) - math.log10(width) + 5 if width else shown
        return words.rounded(value, min(shown, max(4, math.ceil(needed))), rounding)

    names = measured_names(domain)
    middle = _sum({names[i]: text for i, text in texts.items()})
    if subject is not None:
        middle = _product(release, texts, subject)
    return f"{end(bottom, ROUND_FLOOR)} <= {middle} <= {end(top, ROUND_CEILING)}"


def subject_of(release: Slab | Box, direction: Floats, low: float, high: float) -> int | None:
    """The log column whose limits `between` gives: the last that has a say, if there is one."""
    domain = release.domain
    says = abs(direction) * np.ptp(domain.box, axis=1)
    for i in reversed(domain.log):
        plain = max(-low, high) * domain.axes[i].unit < _LARGEST_LOG * abs(direction[i])
        if plain and says[i] >= _TELLING * says.max():
            return i
    return None


def _sum(weights: dict[str, str]) -> str:
    first, *rest = (f"{text} * {name}" for name, text in weights.items())
    return " ".join([first, *(f"- {t[1:]}" if t[0] == "-" else f"+ {t}" for t in rest)])


def _product(release: Slab | Box, texts: dict[int, str], subject: int) -> str:
    """The exponential of the sum, in which the subject's weight is 1."""
    names, log = words.names(release), release.domain.log
    factors = []
    for i, text in texts.items():
        if i in log and i != subject:
            factors.append(f"{'/' if text[0] == '-' else '*'} {names[i]}^{text.lstrip('-')}")
    if others := {names[i]: text for i, text in texts.items() if i not in log}:
        factors.append(f"* exp({_sum(others)})")
    # Divisions come last, where no reader doubts how far they reach.
    return " ".join([names[subject], *sorted(factors, key=lambda factor: factor[0] == "/")])


def _exponential(log: Fraction, width: float, rounding: str) -> str:
    """Rounded outward, by under a hundredth of the width between the logarithms."""
    shown = min(17, max(4, 4 - math.floor(math.log10(width)))) if width else 17
    # The logarithm of a bound comes back as that bound.
    context = Context(prec=max(shown, 13))
    value = context.exp(Context(prec=30).divide(log.numerator, log.denominator))
    return f"{float(words.rounded(Fraction(value), shown, rounding)):.{max(shown, 9)}g}"
