"""Floors under the ladder of widths, for tight clusters and for tiny tables.

There a thin slab has many ways to choose whom it holds. Each choice has its own family of slabs,
and the search would have to trace them all. A wider slab is found at once. A floor is part of the
release's `resolution`, and the methods are in docs/theory/slab.md.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from dpwidth.algorithms.sampling import Sampling
from dpwidth.core import PrivateTable, menu
from dpwidth.geometry.grid import Grid
from dpwidth.terms.parameters import Parameters

# By the number of columns: from this share of the people left out, a slab may have to choose among
# too few clusters to fix its direction.
_LEFT_OUT = {2: 0.6, 3: 0.27, 4: 0.2, 5: 0.16, 6: 0.13}
# The look takes at most this share of ε, and about so much over the number of people.
_MOST_SHARE, _WORTH = Fraction(1, 3), 1200
_SAMPLE = 2000
# A cluster has this share of the people, and at least so many, whom chance would not bring so near.
# If noise makes it take more than the third number, the look is not made.
_CLUSTER, _FEWEST, _LARGEST = 1 / 8, 6, 0.4
# So many scales of noise keep all the rungs from passing by chance, 49 times in 50.
_DOUBT = 7
# A cluster is tight if this share of the people need 2 to this power times its length.
_BULK, _TIGHT = 0.6, 6
# One tight crowd is no trouble. So this share of the people must be in so few bins of that length,
# among at most the last number.
_CLUSTERED, _FULL_BINS, _MOST_BINS = 0.7, 12, 2**16
# The floor, in lengths of a cluster. That length may hold only the middle quarter of one.
_FLOOR = 5
# In steps. Rows this near are equal or nearly so, and the search merges equal rows.
_TIED = 16
# With fewer outliers than this, over ε, the look would be too noisy for any count that needs it.
_FEW_OUTLIERS = 25

# A table is tiny if a slab must hold fewer than so many people a column, or if it has at most the
# second number and that share of them may be left out.
_TINY, _SMALL = 3, 150
# About so many more, over ε, may be left out for the noise.
_MARGIN = 30
# From this ε a change, its slabs are at least 2 to the minus the first of these powers of a cube's
# diagonal wide; or with outliers the second, which from five columns up takes at most so
# many people.
_LARGE, _TINY_BITS, _SMALLER = 0.75, {3: (20, 16), 4: (16, 12), 5: (12, 9), 6: (10, 7)}, 50


def cluster_floor(
    table: PrivateTable, people: int, parameters: Parameters
) -> tuple[int, Parameters]:
    """The thinnest slab to search for, in steps, or 0; and what is left of the parameters.

    Privacy: two AboveThresholds and a histogram, on a sample. `people` is a released count.
    Nothing rests on their accuracy, since a release's `resolution` has the floor in it.
    """
    size = table.grid.dimension
    if not may_look(size, parameters):
        return 0, parameters
    # A tilt must be the same in every group, and so must the shares that it bears on.
    parameters = replace(parameters, tilt=Fraction(0))
    if parameters.outliers < _LEFT_OUT[size] * people:
        return 0, parameters
    wanted = Fraction(math.ceil(1000 * _WORTH / (max(1, people) * parameters.epsilon)), 1000)
    share = min(wanted, _MOST_SHARE)
    sampling = Sampling.of(_SAMPLE, people, share * parameters.epsilon)
    sampled = float(sampling.chance * people)
    # The three have one, two and two fifths. A threshold has as much ε as its queries.
    fifth = sampling.epsilon / 5
    unit = fifth / (1 + parameters.changes)
    cluster = max(_CLUSTER * sampled, _FEWEST + _DOUBT / float(2 * unit))
    if cluster > _LARGEST * sampled:
        return 0, parameters
    line = _along_a_line(table.subsample(sampling.chance, one_row=True))

    def shortest(lengths: list[Fraction], held: float, each: Fraction) -> int:
        level = math.floor(sampled - held)
        return line.above_threshold(each, each, menu.Thinnest(0), lengths, level)

    lengths = [Fraction(_TIED << power) for power in range((line.grid.steps // _TIED).bit_length())]
    bulk = shortest(lengths[:-1], _BULK * sampled, unit)
    tight = lengths[: max(0, bulk - _TIGHT + 1)]
    rung = shortest(tight, cluster, 2 * unit)
    found = 0 < rung < len(tight)
    found = found and _is_clustered(line, int(tight[-1]), sampled, 2 * fifth / parameters.changes)
    floor = int(_FLOOR * tight[rung] * line.grid.step) if found else 0
    return floor, parameters.share(1 - share, Fraction(1))


def _is_clustered(line: PrivateTable, length: int, people: float, epsilon: Fraction) -> bool:
    """Whether most of so many people are in a few bins of this many steps."""
    [half], reach = line.grid.halves, line.grid.reach
    if 2 * half > _MOST_BINS * length:
        return False
    marks = np.arange(-half, half, length) * reach
    fullest = np.sort(line.histogram(epsilon, menu.HalfSpaces((reach,), marks)))[-_FULL_BINS:]
    # Hardly any empty bin has this much noise.
    seen = fullest > (math.log(len(marks)) + 2) / float(epsilon)
    return bool(fullest[seen].sum() >= _CLUSTERED * people)


def tiny_floor(grid: Grid, people: int, parameters: Parameters) -> int:
    """The thinnest slab to search for, in steps, around a released number of people, or 0.

    At a large ε, a thin slab through any few people of a tiny table weighs as much as one through
    them all, and so does one through a few tied people.
    """
    size, outliers = grid.dimension, parameters.outliers
    if size not in _TINY_BITS or parameters.per_change < _LARGE:
        return 0
    allowed = outliers + _MARGIN / parameters.epsilon
    is_small = outliers and people <= _SMALL and allowed >= _LEFT_OUT[size] * people
    if is_small or people - outliers < _TINY * size:
        # By the shortest side, since another column may be in far smaller units.
        diagonal = math.isqrt(size * (2 * min(grid.halves)) ** 2)
        return diagonal >> _TINY_BITS[size][outliers > 0 and (size < 5 or people <= _SMALLER)]
    return 0


def may_look(dimension: int, parameters: Parameters) -> bool:
    """Whether `cluster_floor` spends anything, for some number of people."""
    return dimension in _LEFT_OUT and parameters.outliers * parameters.epsilon >= _FEW_OUTLIERS


def least_left(dimension: int, parameters: Parameters) -> Parameters:
    """The least that `cluster_floor` leaves, for any number of people."""
    if not may_look(dimension, parameters):
        return parameters
    return replace(parameters.share(1 - _MOST_SHARE, Fraction(1)), tilt=Fraction(0))


def _along_a_line(table: PrivateTable) -> PrivateTable:
    """The rows' heights along a direction that is random once the bounds are a cube. Its unit of
    length is a step of their grid."""
    unit = table.public.standard_normal(table.grid.dimension) / np.maximum(table.grid.halves, 1)
    unit /= math.sqrt(math.fsum(unit**2))
    half = math.fsum(abs(unit) * table.grid.halves) + 1
    return table.mapped(unit[None] * (table.grid.steps / (2 * half)), np.array([[-half, half]]))
