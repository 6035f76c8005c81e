"""All of the package's randomness.

Every draw is made from `Randomness.bits` by integer arithmetic, so each distribution below is
exact: nothing is rounded, truncated or taken from a float.
"""

import random
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


class Randomness:
    """A source of uniform integers, and the exact samplers built on it.

    Without a seed every call reads the operating system's secure source. No state is kept, so a
    forked or copied process cannot repeat a draw. With a seed the draws can be repeated by anyone
    who guesses it, and a release made from them is not private.
    """

    def __init__(self, seed: int | None = None) -> None:
        self.seeded = seed is not None
        self._source = random.SystemRandom() if seed is None else random.Random(seed)

    def bits(self, count: int) -> int:
        """A uniform integer in [0, 2**count)."""
        return self._source.getrandbits(count)

    def below(self, bound: int) -> int:
        """A uniform integer in [0, bound)."""
        if bound < 1:
            raise ValueError("there is no integer in an empty range")
        count = (bound - 1).bit_length()
        while (value := self.bits(count)) >= bound:
            pass
        return value

    def below_each(self, bounds: NDArray[np.int64]) -> NDArray[np.int64]:
        """Independent uniform integers, each in [0, its bound)."""
        flat = bounds.ravel()
        if (flat < 1).any():
            raise ValueError("there is no integer in an empty range")
        masks = flat - 1
        for shift in (1, 2, 4, 8, 16, 32):
            masks |= masks >> shift
        values = np.empty_like(flat)
        missing = np.arange(flat.size)
        while missing.size:
            words = self.bits(64 * missing.size).to_bytes(8 * missing.size, "little")
            values[missing] = np.frombuffer(words, "<i8") & masks[missing]
            missing = missing[values[missing] >= flat[missing]]
        return values.reshape(bounds.shape)

    def coin(self, numerator: int, denominator: int) -> bool:
        """True with probability numerator / denominator."""
        if not 0 <= numerator <= denominator:
            raise ValueError("a probability must lie between 0 and 1")
        return self.below(denominator) < numerator

    def geometric(self, ratio: Fraction) -> int:
        """An integer G >= 0 with Pr[G >= g] = ratio**g. It has no upper limit.

        Pr[G = g] is proportional to the product of ratio**(2**j) over the binary digits j set in
        g, so the low digits are independent coins, and the rest of G is geometric again.
        """
        *digits, (top, bottom) = _squares(ratio.numerator, ratio.denominator)
        value = sum(self.coin(a, a + b) << place for place, (a, b) in enumerate(digits))
        while self.coin(top, bottom):
            value += 1 << len(digits)
        return value

    def laplace(self, ratio: Fraction) -> int:
        """An integer Z with Pr[Z = z] proportional to ratio**|z|: the discrete Laplace law."""
        return self.geometric(ratio) - self.geometric(ratio)


@lru_cache(maxsize=16)
def _squares(top: int, bottom: int) -> tuple[tuple[int, int], ...]:
    """The ratio top/bottom and its repeated squares, up to the first that is at most 1/2."""
    if not 0 <= top < bottom:
        raise ValueError("a geometric ratio must lie in [0, 1)")
    squares = [(top, bottom)]
    while 2 * top > bottom:
        top, bottom = top * top, bottom * bottom
        squares.append((top, bottom))
    return tuple(squares)
