"""The secret stream, from which all noise is drawn.

Every draw is made from `Randomness.bits` by integer arithmetic, so each distribution below is
exact: nothing is rounded, truncated or taken from a float.
"""

import random
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# How many coins are in memory at once.
_MOST_COINS = 2**20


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

    def heads(self, count: int, chance: Fraction) -> NDArray[np.int64]:
        """Which of `count` independent coins, each with this chance, come up heads.

        A coin is a uniform number in [0, 1), of which only as many bytes are drawn as decide it.
        """
        if not 0 <= chance <= 1:
            raise ValueError("a probability must lie between 0 and 1")
        found = [np.empty(0, np.int64)]
        for start in range(0, count, _MOST_COINS):
            going, rest = np.arange(start, min(count, start + _MOST_COINS)), chance
            while len(going) and rest:
                digit, rest = divmod(256 * rest, 1)
                drawn = np.frombuffer(self.bits(8 * len(going)).to_bytes(len(going)), np.uint8)
                found.append(going[drawn < digit])
                going = going[drawn == digit]
        return np.sort(np.concatenate(found))

    def geometric(self, ratio: Fraction) -> int:
        """An integer G >= 0 with Pr[G >= g] = ratio**g. It has no upper limit.

        Pr[G = g] is proportional to the product of ratio**(2**j) over the binary digits j set in
        g, so the low digits are independent coins, and the rest of G is geometric again.
        """
        *digits, (top, bottom) = _squares(ratio.numerator, ratio.denominator)
        value = 0
        for place, (a, b) in enumerate(digits):
            value += self.coin(a, a + b) << place
        while self.coin(top, bottom):
            value += 1 << len(digits)
        return value

    def reaches(self, ratio: Fraction, least: int) -> bool:
        """Whether a new `geometric` is at least `least`. Only the digits that decide are drawn."""
        *digits, (top, bottom) = _squares(ratio.numerator, ratio.denominator)
        while least > 0 and self.coin(top, bottom):
            least -= 1 << len(digits)
        for place in reversed(range(len(digits))):
            if not 0 < least < 2 << place:
                break
            a, b = digits[place]
            least -= self.coin(a, a + b) << place
        return least <= 0

    def laplace(self, ratio: Fraction) -> int:
        """An integer Z with Pr[Z = z] proportional to ratio**|z|: the discrete Laplace law."""
        return self.geometric(ratio) - self.geometric(ratio)

    def decays(self, tops: NDArray[np.int64], bottom: int) -> NDArray[np.bool_]:
        """Independent coins, each true with probability exp(-top/bottom), for tops >= 0.

        That is one coin of exp(-1) for each whole of top/bottom, and one for the rest.
        """
        wholes, rests = np.divmod(tops, bottom)
        alive = np.ones(len(tops), np.bool_)
        while len(going := np.flatnonzero(alive & (wholes > 0))):
            alive[going] = self._short_decays(np.ones(len(going), np.int64), 1)
            wholes[going] -= 1
        alive[alive] = self._short_decays(rests[alive], bottom)
        return alive

    def _short_decays(self, tops: NDArray[np.int64], bottom: int) -> NDArray[np.bool_]:
        """`decays` for x = top/bottom <= 1, after Canonne, Kamath and Steinke (2020).

        Coins of x/1, x/2, x/3, ... give k heads or more with probability x^k/k!, so the number
        of heads before the first tail is even with probability exp(-x).
        """
        even, going, turn = np.ones(len(tops), np.bool_), np.arange(len(tops)), 1
        while len(going):
            if turn > 1:
                going = going[self.below_each(np.full(len(going), turn)) == 0]
            if bottom > 1:
                going = going[self.below_each(np.full(len(going), bottom)) < tops[going]]
            else:
                going = going[tops[going] > 0]
            even[going] ^= True
            turn += 1
        return even

    def geometrics(self, count: int, scale: int) -> NDArray[np.int64]:
        """Independent integers G >= 0 with Pr[G = g] proportional to exp(-g/scale).

        G's remainder by `scale` and its quotient are independent, and are drawn apart.
        """
        values, going = np.empty(count, np.int64), np.arange(count)
        while len(going):
            values[going] = self.below_each(np.full(len(going), scale))
            going = going[~self._short_decays(values[going], scale)]
        going = np.arange(count)
        while len(going := going[self._short_decays(np.ones(len(going), np.int64), 1)]):
            values[going] += scale
        return values

    def laplaces(self, count: int, scale: int) -> NDArray[np.int64]:
        """Independent integers Z with Pr[Z = z] proportional to exp(-|z|/scale)."""
        return self.geometrics(count, scale) - self.geometrics(count, scale)

    def choose(self, penalties: NDArray[np.int64], scale: int) -> int:
        """An index i with probability proportional to exp(-penalties[i]/scale), by rejection."""
        excess = penalties - penalties.min()
        while True:
            tried = self.below_each(np.full(1 + len(excess) // 4, len(excess)))
            if len(accepted := tried[self.decays(excess[tried], scale)]):
                return int(accepted[0])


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
