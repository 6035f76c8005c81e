"""The exponential mechanism over all slabs of one width, sampled exactly by rejection."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from dpwidth.core.account import Loss
from dpwidth.core.arguments import as_epsilon, as_whole, as_widths, require
from dpwidth.core.holding import Holding
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Direction
from dpwidth.search.slab import Run, Search
from dpwidth.terms.ratios import ratio_for

#: A trial is decided by a uniform integer of this many bits, whose leading bits are drawn first.
UNIFORM_BITS, LEADING_BITS = 128, 60
# Below this, the rounding in `accepted` could pass what the envelope allows for it.
_LEAST_EPSILON = Fraction(1, 2**22)


class EnvelopeError(RuntimeError):
    """A direction weighed more than its bound. That is a bug, and nothing may be released."""


def sample_slab(
    holding: Holding, epsilon: Fraction, width: Fraction, cap: int, copies: int
) -> tuple[Direction, int]:
    """Privacy: a person who joins multiplies each slab's weight by 1 or by the ratio."""
    grid, epsilon, cap = holding.points.grid, as_epsilon(epsilon), as_whole(cap, 1)
    require(epsilon >= _LEAST_EPSILON, "ε is too small for the search")
    [width] = as_widths((width,), grid)
    copies = as_whole(copies, 0, grid.reach ** (grid.dimension - 1))
    holding.account.debit(Loss(epsilon, epsilon, 2 * epsilon))
    search = holding.kept(Search, partial(Search, holding.points))
    return by_rejection(search, width, ratio_for(epsilon), cap, holding.randomness, copies)


def by_rejection(
    search: Search,
    width: Fraction,
    ratio: Fraction,
    cap: int,
    randomness: Randomness,
    copies: int = 0,
) -> tuple[Direction, int]:
    """A slab (x, c) with probability proportional to ratio**min(out(x, c), cap).

    Each trial accepts each slab with probability proportional to its weight, whatever the
    envelope is, so the envelope may depend on the data and change between trials. It raises
    EnvelopeError if the search's bound proves too low.
    """
    envelope = search.envelope(width, ratio, cap, copies)
    while True:
        ends = np.cumsum(envelope.masses)
        tickets = randomness.below_each(np.full(envelope.batch, ends[-1]))
        cells = np.searchsorted(ends, tickets, side="right")
        places = randomness.below_each(envelope.sizes[cells])
        leading = randomness.below_each(np.full(envelope.batch, 2**LEADING_BITS))
        for trial, direction in envelope.hopeful(cells, places, leading / 2**LEADING_BITS):
            rest = UNIFORM_BITS - LEADING_BITS
            uniform = int(leading[trial]) << rest | randomness.bits(rest)
            runs = search.offsets(direction, width, cap)
            offset = accepted(uniform, runs, ratio, envelope.bound(cells[trial]), randomness)
            if offset is not None:
                return direction, offset
        envelope.refine()


def accepted(
    uniform: int, runs: Sequence[Run], ratio: Fraction, bound: Fraction, randomness: Randomness
) -> int | None:
    """For a uniform integer, each offset with probability exactly ratio**out / bound; else None.

    Each offset owns a whole number of the integer's values, its share rounded up. One coin then
    takes back the rounding.
    """

    def share(out: int) -> tuple[int, int]:
        return (
            ratio.numerator**out * bound.denominator << UNIFORM_BITS,
            ratio.denominator**out * bound.numerator,
        )

    least = min(run.out for run in runs)
    top, bottom = share(least)
    owned = [-(-top // bottom)]
    for _ in range(max(run.out for run in runs) - least):
        owned.append(-(-owned[-1] * ratio.numerator // ratio.denominator))
    if sum(run.length * owned[run.out - least] for run in runs) > 1 << UNIFORM_BITS:
        raise EnvelopeError("a weight exceeded its bound; nothing was released; please report this")
    for run in runs:
        each = owned[run.out - least]
        if uniform < run.length * each:
            top, bottom = share(run.out)
            return run.start + uniform // each if randomness.coin(top, bottom * each) else None
        uniform -= run.length * each
    return None
