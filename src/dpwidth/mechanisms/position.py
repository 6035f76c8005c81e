"""Stage 2: choose a direction and an offset, by the exponential mechanism, sampled exactly."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from dpwidth.mechanisms.ladder import THINNEST
from dpwidth.points.grid import Direction, Grid, root_above
from dpwidth.privacy.randomness import Randomness
from dpwidth.privacy.ratios import ratio_for, steps_until
from dpwidth.search.slab import Run, Search
from dpwidth.terms.parameters import Parameters

#: A dart is a uniform integer of this many bits; its leading bits are drawn first, in batches.
DART_BITS, LEADING_BITS = 128, 60
# Plain directions are favoured from so many columns up, in slabs up to so many steps wide.
_PLAIN_COLUMNS, _FLAT = 4, 2 * THINNEST


class EnvelopeError(RuntimeError):
    """A direction weighed more than its bound. That is a bug, and nothing may be released."""


def position_ratio(parameters: Parameters) -> Fraction:
    """ρ such that each person who leaves or joins moves a probability by at most a factor 1/ρ."""
    return ratio_for(parameters.epsilon / parameters.changes)


def plain_copies(grid: Grid, width: Fraction) -> int:
    """How many more times each plain direction counts: one whose entries are all 0 or ±reach.

    Exactly flat tables nearly always have such a normal, as one-hot columns, totals and copies do.
    Without it their slabs would be slow to find, and would leave out whole rare categories. All
    the copies together are fewer than the lattice's directions.
    """
    favoured = grid.dimension >= _PLAIN_COLUMNS and width <= _FLAT
    return int((grid.reach // 2) ** (grid.dimension - 1)) if favoured else 0


def head_start(grid: Grid, width: Fraction, wider: Fraction, parameters: Parameters) -> int:
    """An a such that, if some slab of `width` leaves out k people, the chosen slab of width `wider`
    leaves out k + a + j or more with probability at most `position_ratio`**j."""
    free, reach = grid.dimension - 1, grid.reach
    slack = (wider - width) * reach
    cost = 2 * (sum(grid.halves) - min(grid.halves)) + wider * root_above(free)
    turns = min(reach, math.floor(slack * free / ((free + 1) * cost))) if free else 0
    good = (turns + 1) ** free * (math.floor(slack / (free + 1)) + 1)
    offsets = reach * (2 * sum(grid.halves) + wider * root_above(free + 1)) + 1
    copied = plain_copies(grid, wider) * 3**grid.dimension * offsets
    return steps_until(position_ratio(parameters), good / (slabs_of(grid, wider) + copied))


def slabs_of(grid: Grid, width: Fraction) -> Fraction:
    """At least the number of slabs of this width."""
    free, reach = grid.dimension - 1, grid.reach
    mean_size = Fraction(reach + free * Fraction(reach + 1, 2), free + 1)
    offsets = 2 * mean_size * sum(grid.halves) + reach * width * root_above(free + 1) + 1
    return offsets * (free + 1) * int((2 * reach + 1) ** free)


def choose_position(
    search: Search,
    width: Fraction,
    ratio: Fraction,
    cap: int,
    randomness: Randomness,
    copies: int = 0,
) -> tuple[Direction, int]:
    """A slab (x, c) of this width, with probability proportional to ratio**min(out(x, c), cap).
    Each plain direction counts `copies` more times.

    Privacy: ε-DP for ratio >= e^(-ε/changes), since a person who joins adds 0 or 1 to `out`.
    Accuracy: see `head_start`.
    Failure: raises EnvelopeError if the search's bound proves too low.

    Each trial accepts each slab with probability proportional to its weight, whatever the
    envelope is, so the envelope may depend on the data and change between trials.
    """
    envelope = search.envelope(width, ratio, cap, copies)
    while True:
        ends = np.cumsum(envelope.masses)
        tickets = randomness.below_each(np.full(envelope.batch, ends[-1]))
        cells = np.searchsorted(ends, tickets, side="right")
        places = randomness.below_each(envelope.sizes[cells])
        leading = randomness.below_each(np.full(envelope.batch, 2**LEADING_BITS))
        for trial, direction in envelope.hopeful(cells, places, leading / 2**LEADING_BITS):
            rest = DART_BITS - LEADING_BITS
            dart = int(leading[trial]) << rest | randomness.bits(rest)
            runs = search.offsets(direction, width, cap)
            offset = land(dart, runs, ratio, envelope.bound(cells[trial]), randomness)
            if offset is not None:
                return direction, offset
        envelope.refine()


def land(
    dart: int, runs: Sequence[Run], ratio: Fraction, bound: Fraction, randomness: Randomness
) -> int | None:
    """For a uniform dart, each offset with probability exactly ratio**out / bound; else None.

    Each offset owns a whole number of the dart's values, its share rounded up. One coin then
    takes back the rounding.
    """

    def share(out: int) -> tuple[int, int]:
        return (
            ratio.numerator**out * bound.denominator << DART_BITS,
            ratio.denominator**out * bound.numerator,
        )

    least = min(run.out for run in runs)
    top, bottom = share(least)
    owned = [-(-top // bottom)]
    for _ in range(max(run.out for run in runs) - least):
        owned.append(-(-owned[-1] * ratio.numerator // ratio.denominator))
    if sum(run.length * owned[run.out - least] for run in runs) > 1 << DART_BITS:
        raise EnvelopeError("a weight exceeded its bound; nothing was released; please report this")
    for run in runs:
        each = owned[run.out - least]
        if dart < run.length * each:
            top, bottom = share(run.out)
            return run.start + dart // each if randomness.coin(top, bottom * each) else None
        dart -= run.length * each
    return None
