"""A slab on a secret sample, for a small ε or many outliers. The search is slow if thousands of
people are left out, and on a sample only dozens are. The proof is in docs/theory/coverage.md."""

import math
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.sampling import CHANCE_BITS, Sampling, amplified, surprise
from dpwidth.algorithms.slab.stages import GridSlab, find_slab, slabs_in_all, stages, worst_outside
from dpwidth.algorithms.width import searchable, usual_level
from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of

# A sample leaves out more people than a search of everyone, so it is taken only where that would
# be slow. By the number of columns: below which ε, and the ε that the sample then gets; and the
# outliers that it keeps, if there are over twice as many.
_EPSILONS = {3: (1 / 15, 0.2), 4: (0.1, 0.4), 5: (0.2, 0.4), 6: (0.75, 1.1)}
_OUTLIERS = {3: 800, 4: 200, 5: 100, 6: 50}
# With fewer people than this, over ε, a sample may be too small to place a thin slab. So ε must
# then be half as large to bring a sample.
_FEW = 800
# Six columns have these ε instead for so few people; and these from so many up, since a round table
# takes longer the more people it has, and can then spare a few more.
_SIX_FOR_FEW, _SIX_FOR_MANY, _MANY = (0.2, 0.6), (1.3, 1.7), 30_000
#: Shares of β: for the stages, for a sample with too many of the outliers, and for one with too
#: few of those whom some slab leaves out.
_STAGES, _TOO_MANY, _TOO_FEW = Fraction(1, 2), Fraction(1, 4), Fraction(1, 4)


class Thinning(NamedTuple):
    """How to sample, and the parameters of the stages on the sample. With chance 1 it is none."""

    sampling: Sampling
    inner: Parameters
    outer: Parameters

    @classmethod
    def of(
        cls, grid: Grid, parameters: Parameters, people: float, first_side: bool = False
    ) -> "Thinning":
        """For a released or guessed number of people. The `first_side` of a box of six columns has
        more ε to pay for its sample, so it takes one however few they are."""
        epsilon, outliers, share = parameters.epsilon, parameters.outliers, 1.0
        slow, quick = _EPSILONS.get(grid.dimension, (0, 0))
        is_few = people < _FEW / epsilon
        if grid.dimension < 6:
            slow /= 1 + is_few
        elif is_few and not first_side:
            slow, quick = _SIX_FOR_FEW
        elif people >= _MANY:
            slow, quick = _SIX_FOR_MANY
        if epsilon < slow:
            share = math.expm1(epsilon) / math.expm1(quick)
        if outliers > 2 * (most := _OUTLIERS.get(grid.dimension, math.inf)):
            share = min(share, most / outliers)
        if share == 1:
            return cls(Sampling(Fraction(1), epsilon), parameters, parameters)
        chance = Fraction(math.ceil(share * 2**CHANCE_BITS), 2**CHANCE_BITS)
        mean, rare = float(chance * outliers), -log_of(parameters.beta * _TOO_MANY)
        limit = bisect_left(
            range(outliers), True, key=lambda k: k + 1 > mean and surprise(k + 1, mean) >= rare
        )
        sampling = Sampling(chance, amplified(epsilon, chance))
        # With no outliers, no sample has too many.
        beta = parameters.beta * (_STAGES if outliers else _STAGES + _TOO_MANY)
        inner = replace(sampling.inner(parameters), beta=beta, outliers=limit)
        return cls(sampling, inner, parameters)

    def find_slab(self, table: PrivateTable, floor: int = 0) -> GridSlab:
        """`find_slab`, with its claim of accuracy for the outer parameters."""
        if self.sampling.chance == 1:
            return find_slab(table, self.inner, floor)
        found = find_slab(table.subsample(self.sampling.chance), self.inner, floor)
        return found._replace(max_outside=self._of_everyone(table.grid, found.max_outside))

    def worst_outside(self, grid: Grid) -> int:
        """The largest `max_outside` that `find_slab` can give."""
        worst = worst_outside(grid, self.inner)
        return worst if self.sampling.chance == 1 else self._of_everyone(grid, worst)

    def usual_outside(self) -> int:
        """About how many people it leaves out, on data with tails."""
        return math.ceil(usual_level(stages(self.inner)[0]) / self.sampling.chance)

    def _of_everyone(self, grid: Grid, sampled: int) -> int:
        """How many people any slab leaves out at most, if it leaves out so many of the sample."""
        chance = float(self.sampling.chance)
        rare = -log_of(self.outer.beta * _TOO_FEW / slabs_in_all(grid, self.outer.gamma))

        def too_rare(most: int) -> bool:
            mean = chance * (most + 1)
            return mean > sampled and surprise(sampled, mean) >= rare

        return bisect_left(range(2**62), True, key=too_rare)


def may_sample(grid: Grid, parameters: Parameters) -> bool:
    """Whether a slab is found on a sample, for some number of people."""
    return Thinning.of(grid, parameters, math.inf).sampling.chance < 1


def most_outside(grid: Grid, parameters: Parameters) -> int:
    """The largest `max_outside` of `Thinning.find_slab`, for any number of people."""
    either = {
        Thinning.of(grid, parameters, *each) for each in ((0, False), (0, True), (math.inf, False))
    }
    return max(thinning.worst_outside(grid) for thinning in either)


def searchable_slab(grid: Grid, people: int, parameters: Parameters) -> Parameters:
    """The same parameters, with as many `outliers` as so many people can be searched with."""
    outliers = searchable(grid.dimension, people, stages(parameters)[0])
    # A tilt must be the same in every group, and a group that is sampled has none.
    tilt = parameters.tilt * (not may_sample(grid, parameters))
    return replace(parameters, outliers=outliers, tilt=tilt)
