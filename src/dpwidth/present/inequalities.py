"""A slab, or a pair of a box's faces, as an inequality in the user's own units."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

import numpy as np

from dpwidth.present import words
from dpwidth.releases import Box, Slab
from dpwidth.releases.printing import idle, zeroed
from dpwidth.terms.arrays import Floats

# The share of each term by which floats may move a sum: the slab's own, and the reader's.
_FLOATS = Fraction(1, 2**49)


def between(release: Slab | Box, direction: Floats, low: float, high: float) -> str:
    """The points with `low <= direction @ p <= high` on the plane.

    The ends are moved out by what rounding the weights can do, so that the inequality holds every
    row within the bounds that the slab holds, but for rows within the resolution of an end that is
    printed as 0. They stop at the least and the most that the sum can be within the bounds.
    """
    domain, shown = release.domain, words.digits(release, high - low)
    kept = np.where(idle(direction, release.resolution, domain), 0.0, direction).tolist()
    units = release.scale or [1] * domain.dimension
    terms, products, error = [], [], Fraction(0)
    for i, (name, ends) in enumerate(zip(words.names(release), release.bounds, strict=True)):
        weight, text = (
            Fraction(direction[i]) / Fraction(units[i]),
            f"{kept[i] / units[i]:z.{shown}g}",
        )
        off = abs(Fraction(text) - weight) + abs(weight) * _FLOATS
        error += off * Fraction(max(-ends[0], ends[1]))
        if kept[i]:
            terms.append(f"{'-' if weight < 0 else '+'} {text.lstrip('-')} * {name}")
            products.append(sorted(Fraction(text) * Fraction(repr(end)) for end in ends))
    terms[0] = terms[0][2:] if terms[0][0] == "+" else f"-{terms[0][2:]}"

    # Floats compute one column by itself exactly.
    floats = 0 if len(terms) == 1 and terms[0].startswith(("1 *", "-1 *")) else _FLOATS
    least = sum(first - abs(first) * floats for first, _ in products)
    most = sum(last + abs(last) * floats for _, last in products)
    bottom, top = Fraction(low) - error, Fraction(high) + error
    if bottom <= most and least <= top:
        bottom, top = max(bottom, Fraction(least)), min(top, Fraction(most))

    def end(value: Fraction, rounding: str) -> str:
        span = abs(direction) @ np.ptp(domain.box, axis=1)
        if not zeroed(float(value), release.resolution, span, high - low):
            return "0"
        # An end near 0 needs fewer digits than the weights do.
        needed = math.log10(abs(value)) - math.log10(high - low) + 5 if high > low else shown
        return words.rounded(value, min(shown, max(4, math.ceil(needed))), rounding)

    return f"{end(bottom, ROUND_FLOOR)} <= {' '.join(terms)} <= {end(top, ROUND_CEILING)}"
