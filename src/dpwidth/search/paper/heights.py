"""The points' products with x = a/w + Σ μ_j·u_j, and the score at a point (Definition 3)."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from dpwidth.geometry.cover import Vector, dot, frame

#: One closed interval for each μ_j. None stands for no end.
Region = Sequence[tuple[Fraction | None, Fraction | None]]


class Heights(NamedTuple):
    """Point i has x·p = (columns[0][i] + Σ μ_j·columns[j][i]) / length, all in integers."""

    columns: list[list[int]]
    length: int

    @classmethod
    def of(cls, points: Sequence[Vector], w: Fraction, a: Vector) -> "Heights":
        vectors = [tuple(x / w for x in a), *frame(a)]
        columns = [[dot(point, vector) for point in points] for vector in vectors]
        length = math.lcm(*(x.denominator for column in columns for x in column))
        return cls([[int(x * length) for x in column] for column in columns], length)

    @property
    def size(self) -> int:
        """The number of points, n."""
        return len(self.columns[0])

    def score_at(self, mu: Sequence[Fraction]) -> int:
        """Definition 3: the most points whose products with x lie in an interval of length 1."""
        scale = math.lcm(*(m.denominator for m in mu))
        weights = [scale, *(int(m * scale) for m in mu)]
        heights = sorted(sum(map(mul, weights, row)) for row in zip(*self.columns, strict=True))
        length = self.length * scale
        return max(
            (bisect_right(heights, low + length) - i for i, low in enumerate(heights)), default=0
        )


def separating_shift(slopes: Sequence[int]) -> int:
    """An s for which (top << s) // slope orders fractions over these slopes exactly, ties too.

    Unequal fractions with denominators up to D are at least 1/D² apart.
    """
    return 2 * max(map(abs, slopes), default=0).bit_length()


def stays(
    bases: Sequence[int], slopes: Sequence[int], length: int, shift: int
) -> tuple[int, list[tuple[int, int]]]:
    """When 0 <= base + t·slope <= length: for how many points it always is, and for those that
    move, the first and last t as ⌊t·2^shift⌋."""
    always, spans = 0, []
    for base, slope in zip(bases, slopes, strict=True):
        if slope:
            bottom, top = (-base << shift) // slope, (length - base << shift) // slope
            spans.append((bottom, top) if slope > 0 else (top, bottom))
        else:
            always += 0 <= base <= length
    return always, spans
