"""The exact score, in Python integers: how many people a slab leaves out."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from dpwidth.geometry.grid import Direction, Grid, span


class Run(NamedTuple):
    """`length` consecutive offsets from `start`, whose slabs all leave out `out` people."""

    start: int
    length: int
    out: int


class Profile(NamedTuple):
    """The most extreme people along a direction, as (x·p, person), most extreme first.

    With k people on each side, or all there are, it fixes min(out, k) for every slab.
    """

    direction: Direction
    tops: list[tuple[int, int]]
    bottoms: list[tuple[int, int]]

    def runs(self, grid: Grid, width: Fraction, cap: int) -> Iterator[Run]:
        """min(out, cap) at every offset, in order. A person out on both sides counts once."""
        length, radius = span(self.direction, width), grid.radius(self.direction)
        tops, bottoms = self.tops[:cap], self.bottoms[:cap]
        # As the offset rises, a person stops being above the slab and starts being below it.
        events = [(height - length, -1, person) for height, person in tops]
        events += [(height + 1, 1, person) for height, person in bottoms]
        sides = {person: 1 for _, person in tops}
        start, out = -radius - length, len(tops)
        for offset, change, person in sorted(events):
            if offset > start:
                yield Run(start, offset - start, min(out, cap))
                start = offset
            before = sides.get(person, 0)
            sides[person] = before + change
            out += (before + change > 0) - (before > 0)
        if start <= radius:
            yield Run(start, radius + 1 - start, min(out, cap))

    def fits(self, grid: Grid, width: Fraction, allowed: int) -> bool:
        """Whether some slab of this width and direction leaves out at most `allowed` people."""
        if allowed >= len(self.tops):
            return True
        if allowed < 0 or self._apart(allowed) > span(self.direction, width):
            return False
        return any(run.out <= allowed for run in self.runs(grid, width, allowed + 1))

    def _apart(self, rank: int) -> int:
        return self.tops[rank][0] - self.bottoms[rank][0]
