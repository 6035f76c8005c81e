"""The advice that the slab's search takes. Whatever `steering` returns, these contracts hold."""

import math

import numpy as np

from dpwidth.geometry.grid import Direction, Grid
from dpwidth.native import kernel
from dpwidth.points.passes.extremes import Rows
from dpwidth.search.slab.bases import SIDES, Bases
from dpwidth.search.slab.packs import Pack
from dpwidth.search.slab.problem import Cell, Cells, Problem
from dpwidth.search.slab.scratch import Scratch, Vote
from dpwidth.search.slab.steering import pacing, polishing, reduction
from dpwidth.search.slab.steering.pacing import worth_packing
from dpwidth.search.slab.steering.voting import costliest, fine_for, hold_vote
from dpwidth.search.steering.shape import Spread
from dpwidth.terms.arrays import Floats

# Far above any useful advice, and far below a float whose products could overflow.
_LARGEST = 2.0**100
#: With fewer columns than this there are too few cells for sifting to repay its compilation.
SIFTED_FROM = 4


class Guide:
    """Advice that rests on a rough shape of some rows."""

    def __init__(self, grid: Grid, rows: Rows, depth: int) -> None:
        self._grid, self._shape = grid, Spread.of(rows, depth - 1)
        #: A finite point.
        self.centre = _finite(self._shape.centre)

    def bases(self, width: float) -> Bases:
        """Sound bases. A face keeps its axes if none that is offered is sound."""
        faces = self._grid.dimension
        bases = Bases.plain(faces)
        for face in range(faces if faces > 2 else 0):
            for basis, inverse in reduction.bases(self._shape, width, face):
                if bases.adopt_basis(face, basis, inverse, self._grid.reach):
                    break
            bases.adopt_shear(face, *reduction.shear(self._shape, width, face))
        return bases

    def peak(self, width: float) -> float:
        """A guess at log2 of the number of directions that weigh nearly the most."""
        return float(_finite(np.array(pacing.peak(self._shape, width, self._grid.reach))))

    def direction(self, problem: Problem, near: Direction | None, allowed: int) -> Direction:
        """A direction of the lattice. Any other vector could be a false witness."""
        start = None if near is None else np.array(near, np.float64)
        x = _finite(polishing.polish(problem, self._shape, start, allowed))
        x = x.reshape(self._grid.dimension) if x.any() else np.ones(self._grid.dimension)
        on_face = x / x[np.abs(x).argmax()] * self._grid.reach
        return tuple(np.rint(on_face).astype(np.int64).tolist())


@kernel
def steer(problem: Problem, work: Scratch, cell: Cell) -> None:
    """Take a vote on the framed cell, and move its drift. Any finite drift gives true bounds."""
    vote = work.votes[cell.packs]
    hold_vote(problem, work.frames[0], cell, work.order, vote)
    for j in range(SIDES):
        drift = cell.drift[j] + vote.step[j]
        if abs(drift) <= _LARGEST:
            cell.drift[j] = drift


@kernel
def halve(work: Scratch, stack: Cells, top: int) -> bool:
    """Halve `stack[top]` into it and the next place, unless it is one direction.

    Its pack's vote, or else its own, says which side to cut. Any that is longer than one will do.
    """
    cell, cut = stack[top], -1
    advised = costliest(work.votes[cell.packs - cell.tallied], cell)
    for j in range(SIDES):
        if cell.low[j] < cell.high[j] and (cut < 0 or j == advised):
            cut = j
    if cut < 0:
        return False
    stack[top + 1] = cell
    cell.high[cut] = cell.low[cut] + (cell.high[cut] - cell.low[cut]) // 2
    stack[top + 1].low[cut] = cell.high[cut] + 1
    return True


@kernel
def levels_within(problem: Problem, vote: Vote, unit: float) -> float:
    """How many splits deep buckets of this length serve in the cell voted on: 0 or more."""
    advised = fine_for(problem, vote, unit)
    return advised if advised > 0 else 0.0


@kernel
def due_for_packing(pack: Pack, cell: Cell, volume: float, shortfall: float) -> bool:
    """Whether to pack an undecided part anew. One that is too small for its pack always is."""
    members = cell.members[1] - cell.members[0]
    return bool(volume <= pack.coarse or worth_packing(pack, members, volume, shortfall))


def tallied(problem: Problem) -> bool:
    """Whether to use tallies. They need one row a person, and count in 32 bits."""
    alone = len(problem.counts) == len(problem.person)
    return len(problem.faces) >= SIFTED_FROM and alone and problem.people < 2**30


def batch(total: float, most: float, spent: int, problem: Problem) -> int:
    """A positive number of trials."""
    return max(1, int(pacing.batch(total, most, spent, len(problem.person), tallied(problem))))


def refinement(
    masses: Floats, total: float, most: float, likely: float, log_ratio: float
) -> pacing.Refinement:
    """Finite masses, with some cell above `bold`. They say which cells are split and how deep each
    is ranked, and every choice of those gives true bounds."""
    advised = pacing.refinement(masses.copy(), total, most, likely, log_ratio)
    target, bold, negligible, credit = _finite(np.array(advised, np.float64)).tolist()
    bold = min(bold, math.nextafter(masses.max(), -math.inf))
    return pacing.Refinement(target, bold, negligible, int(min(max(credit, 0), 2**32)))


def _finite(values: Floats) -> Floats:
    return np.fmin(np.fmax(values, -_LARGEST), _LARGEST, dtype=np.float64)
