"""A slab on a secret sample, for a small ε or many outliers. The search is slow if thousands of
people are left out, and on a sample only dozens are. The proof is in docs/theory/coverage.md."""

import math
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from dpwidth.algorithms.sampling import CHANCE_BITS, Sampling, amplified, surprise
from dpwidth.algorithms.slab.position import head_start, position_ratio
from dpwidth.algorithms.slab.stages import (
    EPSILON_SHARE,
    GridSlab,
    find_slab,
    find_width,
    place_slab,
    slab_ladder,
    slabs_in_all,
    stages,
    worst_outside,
)
from dpwidth.algorithms.width import handful, most_outside, searchable, usual_level
from dpwidth.core import PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters
from dpwidth.terms.ratios import log_of, steps_until

# A sample leaves out more people than a search of everyone, so it is taken only where that would
# be slow. By the number of columns: below which ε, and the ε that the sample then gets; and the
# outliers that it keeps, if there are over twice as many.
_EPSILONS = {3: (1 / 15, 0.2), 4: (0.1, 0.4), 5: (0.2, 0.4), 6: (0.2, 0.6)}
_OUTLIERS = {3: 800, 4: 200, 5: 100, 6: 50}
# So many people, over ε, are enough for a sample to place the thinnest slab; and so many for it to
# find the width, which is worth it from so many columns up.
_AMPLE, _ENOUGH, _WIDTH_ONLY = 800, 500, 5
#: Shares of β: for the stages, for a sample with too many of the outliers, and for one with too
#: few of those whom some slab leaves out.
_STAGES, _TOO_MANY, _TOO_FEW = Fraction(1, 2), Fraction(1, 4), Fraction(1, 4)


class Thinning(NamedTuple):
    """How to sample, and the parameters of the stages on the sample. With chance 1 it is none."""

    sampling: Sampling
    inner: Parameters
    outer: Parameters
    #: Stage 2 sees everyone, and `inner` is for stage 1 alone.
    width_only: bool = False

    @classmethod
    def of(cls, grid: Grid, parameters: Parameters, people: float = math.inf) -> "Thinning":
        """With few `people`, by a released count, a sample may be too small to place a thin slab.
        It then takes half the ε for stage 2 to be sampled."""
        epsilon, outliers, share = parameters.epsilon, parameters.outliers, 1.0
        slow, quick = _EPSILONS.get(grid.dimension, (0, 0))
        if epsilon < slow / (1 + (people * epsilon < _AMPLE)):
            share = math.expm1(epsilon) / math.expm1(quick)
        if outliers > 2 * (most := _OUTLIERS.get(grid.dimension, math.inf)):
            share = min(share, most / outliers)
        sampled, enough = parameters, grid.dimension >= _WIDTH_ONLY and people * epsilon >= _ENOUGH
        if width_only := share == 1 and epsilon < slow and enough:
            sampled = stages(parameters)[0]
            quick *= float(EPSILON_SHARE[parameters.adjacency])
            share = math.expm1(sampled.epsilon) / math.expm1(quick)
        if share == 1:
            return cls(Sampling(Fraction(1), epsilon), parameters, parameters)
        chance = Fraction(math.ceil(share * 2**CHANCE_BITS), 2**CHANCE_BITS)
        mean, rare = float(chance * outliers), -log_of(parameters.beta * _TOO_MANY)
        limit = bisect_left(
            range(outliers), True, key=lambda k: k + 1 > mean and surprise(k + 1, mean) >= rare
        )
        sampling = Sampling(chance, amplified(sampled.epsilon, chance))
        # With no outliers, no sample has too many.
        beta = parameters.beta * (_STAGES if outliers else _STAGES + _TOO_MANY)
        inner = replace(sampling.inner(parameters), beta=beta, outliers=limit)
        return cls(sampling, inner, parameters, width_only)

    @classmethod
    def for_any_count(cls, grid: Grid, parameters: Parameters) -> set["Thinning"]:
        counts = 0, (_ENOUGH + _AMPLE) / 2 / float(parameters.epsilon), math.inf
        return {cls.of(grid, parameters, people) for people in counts}

    def find_slab(self, table: PrivateTable, floor: int = 0) -> GridSlab:
        """`find_slab`, with its claim of accuracy for the outer parameters."""
        if self.sampling.chance == 1:
            return find_slab(table, self.inner, floor)
        sample = table.subsample(self.sampling.chance)
        if self.width_only:
            width = find_width(sample, self.inner, floor)
            return place_slab(table, stages(self.outer)[1], width, self._cap(table.grid, width))
        found = find_slab(sample, self.inner, floor)
        return found._replace(max_outside=self._of_everyone(table.grid, found.max_outside))

    def worst_outside(self, grid: Grid) -> int:
        """The largest `max_outside` that `find_slab` can give."""
        if self.width_only:
            return self._cap(grid, slab_ladder(grid, self.outer.gamma).widths[0]) - 1
        worst = worst_outside(grid, self.inner)
        return worst if self.sampling.chance == 1 else self._of_everyone(grid, worst)

    def usual_outside(self) -> int:
        """About how many people it leaves out, on data with tails."""
        first = self.inner if self.width_only else stages(self.inner)[0]
        return math.ceil(usual_level(first) / self.sampling.chance)

    def _cap(self, grid: Grid, width: Fraction) -> int:
        """For stage 2 on everyone. It has half of the β for a sample with too few."""
        ladder, second, half = (
            slab_ladder(grid, self.outer.gamma),
            stages(self.outer)[1],
            _TOO_FEW / 2,
        )
        sampled = most_outside(len(ladder.widths), self.inner) + handful(grid.dimension, self.inner)
        start = head_start(grid, width, width * ladder.ratio, second)
        tail = steps_until(position_ratio(second), self.outer.beta * half)
        return self._of_everyone(grid, sampled, half) + start + tail

    def _of_everyone(self, grid: Grid, sampled: int, share: Fraction = _TOO_FEW) -> int:
        """How many people any slab leaves out at most, if it leaves out so many of the sample."""
        chance = float(self.sampling.chance)
        rare = -log_of(self.outer.beta * share / slabs_in_all(grid, self.outer.gamma))

        def too_rare(most: int) -> bool:
            mean = chance * (most + 1)
            return mean > sampled and surprise(sampled, mean) >= rare

        return bisect_left(range(2**62), True, key=too_rare)


def searchable_slab(grid: Grid, people: int, parameters: Parameters) -> Parameters:
    """The same parameters, with as many `outliers` as so many people can be searched with."""
    outliers = searchable(grid.dimension, people, stages(parameters)[0])
    # A tilt must be the same in every group, and a group that is sampled has none.
    tilt = parameters.tilt * (Thinning.of(grid, parameters).sampling.chance == 1)
    return replace(parameters, outliers=outliers, tilt=tilt)
