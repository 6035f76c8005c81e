"""The public grid that rows are rounded to, and the public lattice of directions.

Lengths on the grid are in steps. A direction is an integer vector x with one coordinate equal to
`reach` and none larger in size. The slab (x, c, w) is c <= x·p <= c + span(x, w).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from dpwidth.terms.arrays import Floats, Ranges

Direction = tuple[int, ...]

# Below this a step would not be a normal float.
_SHORTEST_SIDE = 1e-305
# Float error may use up this many 2^-28ths of the longest side. It keeps `resolution` below 2^-22.
_MOST_FLOAT_ERROR = 7


def root_above(value: int | Fraction) -> Fraction:
    """A fraction at least √value, and within 2^-64 of it."""
    scaled = math.ceil(value * 4**64)
    return Fraction(math.isqrt(scaled - 1) + 1 if scaled else 0, 2**64)


def float_above(value: Fraction) -> float:
    """The least float that is at least `value`."""
    nearest = float(value)
    return nearest if nearest >= value else math.nextafter(nearest, math.inf)


def span(direction: Sequence[int], width: Fraction) -> int:
    """⌊width·‖direction‖⌋, exactly."""
    return math.isqrt(width.numerator**2 * sum(x * x for x in direction)) // width.denominator


@dataclass(frozen=True)
class Grid:
    """Integer coordinates for `box`, centred on 0, with one step for all axes.

    With the defaults x·p, and the difference of two such products, fits in int64 up to 6
    dimensions. Tests shrink both numbers until every slab can be listed.
    """

    box: Ranges
    steps: int = 2**28
    reach: int = 2**32

    def __post_init__(self) -> None:
        if self.side < _SHORTEST_SIDE:
            raise ValueError(f"bounds must span at least {_SHORTEST_SIDE:g}: use smaller units")
        if self.float_error * 2**28 > _MOST_FLOAT_ERROR * Fraction(self.side):
            raise ValueError(
                "bounds are too far from 0 for their size, so floats cannot resolve them: widen "
                "them, or subtract a public offset from the points and the bounds"
            )

    @property
    def dimension(self) -> int:
        return len(self.box)

    @cached_property
    def side(self) -> float:
        """The longest side of the box."""
        return max(high - low for low, high in self.box)

    @cached_property
    def centre(self) -> tuple[float, ...]:
        return tuple((low + high) / 2 for low, high in self.box)

    @cached_property
    def step(self) -> Fraction:
        """One step in the user's units."""
        return Fraction(self.side) / self.steps

    @cached_property
    def halves(self) -> tuple[int, ...]:
        """The largest size of each grid coordinate. Rounding is monotone, so the ends give it."""
        return tuple(
            max(abs(round((end - centre) / self.side * self.steps)) for end in ends)
            for ends, centre in zip(self.box, self.centre, strict=True)
        )

    @cached_property
    def diagonal(self) -> Fraction:
        """A width, in steps, that holds the whole grid in every direction."""
        return 2 * root_above(sum(half * half for half in self.halves))

    @cached_property
    def float_error(self) -> Fraction:
        """The most that floats can be off in a row's product with a unit vector, in user units."""
        size = sum((Fraction(max(-low, high)) for low, high in self.box), Fraction(0))
        return (self.dimension + 3) * (size / 2**53 + Fraction(1, 2**1074))

    @cached_property
    def blur(self) -> Fraction:
        """The most, in user units, that a row's height along a unit vector moves by rounding."""
        return (
            root_above(self.dimension) * self.step * Fraction(2**20 + 1, 2**20) / 2
            + self.float_error
        )

    def radius(self, direction: Sequence[int]) -> int:
        """The largest x·p on the grid. A slab's offset runs from -radius - span to radius."""
        return sum(abs(x) * half for x, half in zip(direction, self.halves, strict=True))

    def in_steps(self, places: Floats) -> Floats:
        """Places in the box, as grid coordinates. Rounded, they are where rows there would be."""
        return (places - self.centre) / self.side * float(self.steps)

    def padded(self, width: Fraction) -> Fraction:
        """The released width, in user units, of a slab `width` steps wide on the grid.

        It is a multiple of the spacing of floats near the slab's ends, so that high - low is exact
        and the same in every direction.
        """
        bare = width * self.step + 2 * self.blur
        spacing = self.spacing(bare)
        return (math.ceil(bare / spacing) + 1) * spacing

    def spacing(self, length: Fraction) -> Fraction:
        """The gap between floats as far out as the end of a slab of this width can lie."""
        corner = math.hypot(*(max(-low, high) for low, high in self.box))
        return Fraction(math.ulp((corner + float(length + 2 * self.blur)) * (1 + 2**-20)))

    def hyperplanes(
        self, direction: Sequence[int], offset: int | Fraction, width: Fraction
    ) -> tuple[Floats, float, float]:
        """(unit vector, low, high) in user units, holding every row that the grid's slab holds."""
        norm = root_above(sum(x * x for x in direction) * 4**64) / 2**64
        shift = sum(x * Fraction(c) for x, c in zip(direction, self.centre, strict=True))
        spacing = self.spacing(width * self.step + 2 * self.blur)
        low = math.floor(((offset * self.step + shift) / norm - self.blur) / spacing) * spacing
        unit = np.array([float(x / norm) for x in direction])
        return unit, float(low), float(low + self.padded(width))
