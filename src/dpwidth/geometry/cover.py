"""The public sets that the paper searches: directions, guesses of the width, and the bound X."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from operator import mul

Vector = tuple[Fraction, ...]

# Guesses are rounded up to this many binary digits, to keep their fractions short.
_DIGITS = 32


def cover(dimension: int, gamma: Fraction) -> list[Vector]:
    """V_θ: rational unit vectors, one of which has |u·a| >= 1/(1 + gamma) for any unit vector u.

    They are the stereographic images of a square grid on the unit ball. The first axis is one.

    >>> [tuple(map(str, a)) for a in cover(2, Fraction(1))]
    [('0', '-1'), ('1', '0'), ('0', '1')]
    """
    free = dimension - 1
    # The map at most doubles lengths, so θ <= √free / parts; and cos θ >= 1 - θ²/2.
    parts = math.isqrt(max(0, math.ceil(free * (1 + gamma) / (2 * gamma)) - 1)) + 1
    directions = []
    for node in product(range(-parts, parts + 1), repeat=free):
        if sum(max(0, 2 * abs(i) - 1) ** 2 for i in node) <= 4 * parts**2:
            square = sum(i * i for i in node)
            tops = (parts**2 - square, *(2 * parts * i for i in node))
            directions.append(tuple(Fraction(top, parts**2 + square) for top in tops))
    return directions


def unit_near(vector: Vector) -> Vector:
    """A rational vector of length exactly 1, about as near to `vector` as its length is to 1.

    >>> tuple(map(str, unit_near((Fraction(3, 5), Fraction(-4, 5)))))
    ('3/5', '-4/5')
    """
    # To the plane by a stereographic projection from the farther pole, and back.
    node = [x / (1 + abs(vector[0])) for x in vector[1:]]
    square = sum((x * x for x in node), Fraction(0))
    tops = ((1 - square) * (-1 if vector[0] < 0 else 1), *(2 * x for x in node))
    return tuple(top / (1 + square) for top in tops)


def frame(a: Vector) -> list[Vector]:
    """A rational orthonormal basis of the vectors orthogonal to a rational unit vector.

    It is where the least rotation from the first axis to `a` takes the other axes: in the plane,
    (-a₂, a₁). For a = -e₁ the rotation is a half turn in the first two coordinates.
    """
    axes = [tuple(Fraction(i == j) for i in range(len(a))) for j in range(1, len(a))]
    if a[0] == -1:
        return [tuple(-x for x in axis) for axis in axes[:1]] + axes[1:]
    middle = (Fraction(1), *(x / (1 + a[0]) for x in a[1:]))
    return [
        tuple(e - lean * m for e, m in zip(axis, middle, strict=True))
        for axis, lean in zip(axes, a[1:], strict=True)
    ]


def solution(w: Fraction, a: Vector, mu: Sequence[Fraction]) -> Vector:
    """x = a/w + Σ μ_j·u_j."""
    return tuple(dot((1 / w, *mu), column) for column in zip(a, *frame(a), strict=True))


def dot(first: Sequence[Fraction], second: Sequence[Fraction]) -> Fraction:
    return sum(map(mul, first, second), Fraction(0))


def coordinate_bound(dimension: int, tau: Fraction) -> int:
    """X = (√(d+1)/τ)^(d+1), rounded up: no coordinate of a vertex of Chan's LP is larger."""
    square = ((dimension + 1) / tau**2) ** (dimension + 1)
    return math.isqrt(math.ceil(square) - 1) + 1


def least_width(dimension: int, tau: Fraction) -> Fraction:
    """(τ/(d+1))^(d+1): points on the grid are either flat or at least this wide."""
    return (tau / (dimension + 1)) ** (dimension + 1)


def guesses(dimension: int, tau: Fraction, gamma: Fraction) -> list[Fraction]:
    """Widths from at most the least width up to 1, each at most 1 + gamma times the last."""
    widths, least, unit = [Fraction(1)], least_width(dimension, tau), Fraction(1, 2**_DIGITS)
    while widths[-1] > least:
        if widths[-1] < unit * 2**_DIGITS:
            unit /= 2
        widths.append(math.ceil(widths[-1] / (1 + gamma) / unit) * unit)
    return widths[::-1]
