"""The paper's private searches: Algorithm 1, Algorithm 3's two halves, and the offset.

Each compares n - score with a margin, so that n stays private. Each takes a `target`, a number of
points that some answer is known to leave out at most, and returns the same for its own answer.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from dpwidth import progress
from dpwidth.mechanisms.svt import SparseVector, estimate_width, laplace_bound
from dpwidth.paper.cover import Vector
from dpwidth.paper.heights import Heights, Region
from dpwidth.paper.interval import IntervalScores
from dpwidth.paper.region import region_fits
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for
from dpwidth.terms.parameters import Parameters

Cell = Sequence[tuple[Fraction, Fraction]]
#: Whether something in this cell leaves out at most this many points.
CellFits = Callable[[Cell, int], bool]


def find_width(
    points: Sequence[Vector],
    directions: Sequence[Vector],
    widths: Sequence[Fraction],
    parameters: Parameters,
    randomness: Randomness,
) -> tuple[Fraction, int]:
    """Algorithm 1 on sc(w), the best score of any direction. Its claims are `estimate_width`'s."""

    def fits(a: Vector, w: Fraction, allowed: int) -> bool:
        progress.report("finding the width")
        everywhere: Region = [(None, None)] * (len(a) - 1)
        return region_fits(Heights.of(points, w, a), everywhere, allowed)

    return estimate_width([partial(fits, a) for a in directions], widths, parameters, randomness)


def find_direction(
    points: Sequence[Vector],
    w: Fraction,
    directions: Sequence[Vector],
    region: Cell,
    target: int,
    parameters: Parameters,
    randomness: Randomness,
) -> tuple[Vector, int]:
    """Algorithm 3's first half: the first direction whose region passes, or else the last.

    Privacy: ε-DP, as a sparse vector search on queries of sensitivity 1.
    Accuracy: with probability 1 - β the answer leaves out at most the returned count, which is
    `target` plus about (12/ε)·ln((|V| + 1)/β).
    """
    progress.report("finding the direction")
    noise = SparseVector.of(len(directions), parameters)
    passing = (
        a
        for a, allowed in zip(directions, noise.allowances(target, randomness), strict=True)
        if region_fits(Heights.of(points, w, a), region, allowed)
    )
    return next(passing, directions[-1]), target + noise.loss


def halve(
    fits: CellFits,
    region: Cell,
    halvings: int,
    target: int,
    parameters: Parameters,
    randomness: Randomness,
) -> tuple[Cell, int]:
    """Algorithm 3's second half: halve each side `halvings` times, keeping a half that passes.

    Privacy: ε-DP, as t questions of sensitivity 1 with noise Lap(t/ε) each.
    Accuracy: with probability 1 - β the cell's best point leaves out at most the returned count,
    which is `target` plus about (2t²/ε)·ln(t/β).
    """
    cell, questions = list(region), halvings * len(region)
    if not questions:
        return cell, target
    ratio = ratio_for(parameters.epsilon / questions)
    bound = laplace_bound(ratio, parameters.beta / questions)
    for asked in range(questions):
        progress.report(f"placing the slab: question {asked + 1:,} of {questions:,}")
        side = asked % len(cell)
        low, high = cell[side]
        cell[side] = low, (low + high) / 2
        if not fits(cell, target + (2 * asked + 1) * bound - randomness.laplace(ratio)):
            cell[side] = (low + high) / 2, high
    return cell, target + 2 * questions * bound


def tilt_fits(heights: Heights) -> CellFits:
    """The question about a cell of μ: by Algorithm 2's table in the plane, else Algorithm 4."""
    if len(heights.columns) != 2:
        return partial(region_fits, heights)
    scores = IntervalScores(heights)
    return lambda cell, allowed: heights.size - scores.score(cell) <= allowed


def offset_fits(products: Sequence[Fraction], length: Fraction) -> CellFits:
    """The question about a cell of offsets c, each standing for the interval [c, c + length]."""
    ordered = sorted(products)
    ends = [bisect_right(ordered, start + length) for start in ordered]

    def fits(cell: Cell, allowed: int) -> bool:
        # Raising c loses nothing until it meets a point or the cell's end.
        ((low, high),) = cell
        first, last = bisect_left(ordered, low), bisect_left(ordered, high)
        counts = [ends[i] - i for i in range(first, last)]
        counts.append(bisect_right(ordered, high + length) - last)
        return len(ordered) - max(counts) <= allowed

    return fits
