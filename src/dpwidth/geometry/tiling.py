"""Squares cut into quadtree cells, and listed along the Z-order curve.

A place has a *key*: the number of its square, then the bits of its two coordinates, interleaved.
A cell is a run of keys, so the depths of the cells, in order, describe a whole tiling.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from dpwidth.terms.arrays import Floats, Ints

#: The smallest cell is quartered this often, and is still 64 steps of the grid across.
DEEPEST = 22
#: Keys go two levels deeper, to the pixels of such a cell.
DEPTH = DEEPEST + 2
#: No tiling has more cells, whatever the rows are.
MOST_CELLS = 2**17
#: The lowest corners of a cell's quarters, in their order.
QUARTERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])

_MASKS = (
    0x5555555555555555,
    0x3333333333333333,
    0x0F0F0F0F0F0F0F0F,
    0x00FF00FF00FF00FF,
    0x0000FFFF0000FFFF,
    0x00000000FFFFFFFF,
)


def spread(values: Any) -> Any:
    """Each bit i of these numbers, moved to place 2i."""
    for step in reversed(range(5)):
        values = (values | values << 2**step) & _MASKS[step]
    return values


def _gathered(values: Ints) -> Ints:
    values = values & _MASKS[0]
    for step in range(5):
        values = (values | values >> 2**step) & _MASKS[step + 1]
    return values


def span(depth: Any) -> Any:
    """How many keys a cell of this depth has."""
    return 1 << 2 * (DEPTH - depth)


def places(keys: Ints) -> tuple[Ints, Ints]:
    """The square of each key, and its two coordinates in cells of the greatest depth."""
    squares, within = np.divmod(keys, span(0))
    return squares, np.stack([_gathered(within >> 1), _gathered(within)], axis=-1)


@dataclass(frozen=True, eq=False)
class Tiling:
    """Cells that cover one or more unit squares, each place once."""

    depths: Ints

    @classmethod
    def whole(cls, squares: int) -> Self:
        return cls(np.zeros(squares, np.int64))

    def __len__(self) -> int:
        return len(self.depths)

    def covers(self, squares: int) -> bool:
        """Whether these depths do describe a tiling of so many squares."""
        depths = self.depths
        return bool(
            depths.ndim == 1
            and 0 < len(depths) <= MOST_CELLS
            and 0 <= depths.min() <= depths.max() <= DEEPEST
            and self.edges[-1] == squares * span(0)
            and not (self.starts % span(depths)).any()
        )

    @cached_property
    def edges(self) -> Ints:
        """The first key of each cell, and then the end of the last."""
        return np.concatenate([[0], np.cumsum(span(self.depths))])

    @property
    def starts(self) -> Ints:
        return self.edges[:-1]

    @property
    def squares(self) -> Ints:
        """The square that each cell lies in."""
        return np.asarray(self.starts // span(0))

    @cached_property
    def lows(self) -> Floats:
        """The lowest corner of each cell, in its unit square."""
        return np.asarray(places(self.starts)[1] / 2**DEPTH)

    @property
    def sides(self) -> Floats:
        return np.asarray(0.5**self.depths)

    def cut(self, levels: Ints) -> tuple["Tiling", Ints]:
        """Each cell quartered so many times over; and for each new cell, the one it came from."""
        sources = np.repeat(np.arange(len(self)), 4**levels)
        return Tiling((self.depths + levels)[sources]), sources
