"""`PrivateTable`: all that an algorithm is given. It can make it wrong, but cannot make it leak.

Each query's ε is its loss when a person joins or leaves. What it costs to replace one is stated
with it. Searches are imported by the queries that use them, so that other releases run without.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NoReturn, TypeVar

import numpy as np

from dpwidth import progress
from dpwidth.core import menu, views
from dpwidth.core.account import Loss, limited
from dpwidth.core.arguments import plain, require
from dpwidth.core.holding import Holding
from dpwidth.core.queries.cells import Leaves
from dpwidth.core.queries.count import count
from dpwidth.core.queries.histogram import histogram
from dpwidth.core.queries.occupied import occupied
from dpwidth.core.queries.select import select
from dpwidth.core.queries.sum import vector_sum
from dpwidth.core.queries.surplus import surplus
from dpwidth.core.randomness import Randomness
from dpwidth.geometry.grid import Direction, Grid
from dpwidth.points.store import Points
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.parameters import Adjacency, Countable

Answer = TypeVar("Answer")


def run_privately(
    algorithm: Callable[["PrivateTable"], Answer],
    points: Points,
    epsilon: Fraction,
    adjacency: Adjacency,
    seed: int | None = None,
    groups: int | None = None,
) -> Answer:
    """The algorithm's result. It is `epsilon`-DP, whatever the algorithm asks of its table."""
    run, holding = (
        _Run(seed),
        Holding(points, limited(epsilon, adjacency), Randomness(seed), groups),
    )
    try:
        result = algorithm(PrivateTable(holding, run))
    finally:
        intact = run.close()
    # Whether a query fails may depend on the rows, so an algorithm may not carry on after one.
    require(intact, "the algorithm went on after a query had failed")
    return result


class _Run:
    """What all the views of one release share."""

    def __init__(self, seed: int | None) -> None:
        self._seed, self._context = seed, copy_context()
        self._turn, self._open = threading.Lock(), True

    def ask(self, part: str | None, query: Callable[..., Answer], *arguments: Any) -> Answer:
        """It runs in the caller's context and not the algorithm's, which could listen to it."""
        with self._turn:
            try:
                require(self._open, "an earlier query has failed, or the release is over")
                return self._context.copy().run(self._answer, part, query, arguments)
            except BaseException:
                self._open = False
                raise

    def close(self) -> bool:
        """Refuse all further queries, and say whether every one so far was answered."""
        with self._turn:
            intact, self._open = self._open, False
        return intact

    @staticmethod
    def _answer(part: str | None, query: Callable[..., Answer], arguments: Any) -> Answer:
        # A warning of underflow or overflow would tell of a row.
        with progress.within(part), np.errstate(all="ignore"):
            return query(*plain(arguments))

    @cached_property
    def public(self) -> "np.random.Generator":
        return np.random.default_rng(self._seed)


class _Uncopied:
    """A pickle would hold the rows, and a copy would have an account of its own."""

    def __reduce__(self) -> NoReturn:
        raise TypeError("a private table cannot be copied or pickled")


class PrivateTable(_Uncopied):
    """Rows, secret randomness and an account. A query that would overdraw the account raises."""

    def __init__(self, holding: Holding, run: _Run, part: str | None = None) -> None:
        self._holding, self._run, self._part = holding, run, part
        #: A copy, so that nothing done to it reaches the passes.
        self.grid: Grid = replace(holding.points.grid)
        #: Whether a person may have several rows.
        self.by_person = holding.points.by_person
        #: Whether it is a `weighted` view, or a part of one.
        self.is_weighted = holding.weights is not None

    @property
    def public(self) -> "np.random.Generator":
        """Randomness that need not be secret, as for lists of candidates."""
        return self._run.public

    @property
    def spent(self) -> Loss:
        """What the answers so far have cost. It follows from the queries alone."""
        return self._holding.account.spent

    def count(self, epsilon: Fraction, outside: menu.Family | None = None) -> int:
        """The people, or those with a row in no shape of a family, plus discrete Laplace noise of
        ratio `ratio_for(epsilon)`. Replacing costs nothing, or with a family ε."""
        return self._ask(count, epsilon, outside)

    def surplus(self, epsilon: Fraction, family: menu.Family, share: Fraction) -> Fraction:
        """The people in a family's shapes, less `share` of everyone, plus Laplace noise of scale
        1/ε. Each person is spread over their rows. Replacing costs ε."""
        return self._ask(surplus, epsilon, family, share)

    def histogram(self, epsilon: Fraction, family: menu.Family) -> Floats:
        """The people in each bin, the last too, plus Laplace noise of scale 1/ε. Each person is
        spread over their rows; without ids, the noise is in whole numbers. Replacing costs 2ε."""
        return self._ask(histogram, epsilon, family)

    def occupied(self, epsilon: Fraction, slots: int) -> float:
        """How many slots of a hash table of the rows' places hold someone, plus Laplace noise of
        scale 1/ε. A slot with part of a person counts for that part. Replacing costs ε."""
        return self._ask(occupied, epsilon, slots)

    def sum(
        self, epsilon: Fraction, forms: Floats, norm: Fraction, within: menu.Family | None = None
    ) -> Floats:
        """The sum of a vector for each row, plus Laplace noise of scale `norm`/ε. It needs one row
        a person. Replacing costs 2ε.

        Entry i is the product of the two affine forms `forms[i] @ (*row, 1)`, each clipped to ±1.
        A vector whose L1 norm is over `norm` is shrunk to it. A row in no shape `within` adds 0.
        """
        return self._ask(vector_sum, epsilon, forms, norm, within)

    def select(self, epsilon: Fraction, score: menu.Score, prior: Floats) -> int:
        """The exponential mechanism, among as many of the score's first candidates as the prior
        lists. Candidate j is made exp(-prior[j]) times as likely.

        For a `Quantile` or a `Length`, each person of penalty makes a candidate e^(ε/2) times less
        likely, and for the other scores e^ε times. Replacing costs 2ε for a `Place` or a
        `Shortfall`, and otherwise ε.
        """
        return self._ask(select, epsilon, score, prior)

    def select_within(
        self,
        epsilon: Fraction,
        family: menu.Family,
        mask: menu.Family,
        shares: tuple[Fraction, Fraction],
        prior: Floats,
    ) -> int:
        """As `select` with a `Quantile`, for shapes that are cut to a mask, and last all the mask.

        It prefers the first that holds `shares[0]` of everyone, or `shares[1]` of the people on the
        mask if that is less. Replacing costs ε.
        """
        from dpwidth.core.queries.masked import select_within

        return self._ask(select_within, epsilon, family, mask, shares, prior)

    def quantiles(
        self,
        epsilon: Fraction,
        family: menu.Family,
        share: Fraction,
        prior: Floats,
        split: int | None = None,
    ) -> list[int]:
        """The bin at which the people, counted from the first bin, reach `share`. Bin j is made
        exp(-prior[j]) times as likely. Replacing costs 2ε.

        With a `split`, the same ε also gives that bin counted from the last. Neither is past the
        split. It is the exponential mechanism, with up to half of the noise of `select`.
        """
        from dpwidth.core.queries.quantiles import quantiles

        return self._ask(quantiles, epsilon, family, share, prior, split)

    def above_threshold(
        self,
        for_threshold: Fraction,
        for_queries: Fraction,
        score: menu.Thinnest | menu.Longest,
        widths: Sequence[Fraction],
        level: int,
    ) -> int:
        """The first i with score(widths[i]) <= level - G + H[i], or len(widths). The widths rise.

        G and the H[i] are geometric, with the ratios of the two ε. Joining costs the queries' ε,
        leaving costs both, and replacing costs the queries' once more.
        """
        from dpwidth.core.queries.above_threshold import above_threshold

        return self._ask(above_threshold, for_threshold, for_queries, score, widths, level)

    def sample_slab(
        self, epsilon: Fraction, width: Fraction, cap: int, copies: int = 0
    ) -> tuple[Direction, int]:
        """The direction and offset of a slab, with probability proportional to `ratio_for(epsilon)`
        to the power min(people outside, cap). Replacing costs 2ε.

        Each direction whose entries are all 0 or ±reach counts `copies` more times.
        """
        from dpwidth.core.queries.sample_slab import sample_slab

        return self._ask(sample_slab, epsilon, width, cap, copies)

    def peel(
        self, epsilon: Fraction, paths: Sequence[tuple[Direction, Ints]], margin: int, halvings: int
    ) -> list[int]:
        """For each direction x with its falling lines, the line c of a half-space x·p <= c that
        leaves out about `margin` more people. Replacing costs 2ε.

        A step between lines admits 2^-halvings, ..., 1/2 and then all of its people, so that a
        crowd on one line is not all removed.
        """
        from dpwidth.core.queries.peel import peel

        return self._ask(peel, epsilon, paths, margin, halvings)

    def descend(
        self,
        epsilon: Fraction,
        score: menu.Thinnest | menu.Cover,
        widths: Sequence[Fraction],
        level: int,
    ) -> int:
        """The least i such that every width from i up has score + Z[i] <= level + Z. All the noise
        is discrete Laplace of ratio `ratio_for(epsilon / 2)`. Replacing costs 3ε/2."""
        from dpwidth.core.queries.sparse_vector import descend

        return self._ask(descend, epsilon, score, widths, level)

    def first_to_pass(self, epsilon: Fraction, scores: Sequence[menu.Tilt], level: int) -> int:
        """The first score that passes as in `descend`, at the same cost; or len(scores)."""
        from dpwidth.core.queries.sparse_vector import first_to_pass

        return self._ask(first_to_pass, epsilon, scores, level)

    def at_most(self, epsilon: Fraction, score: menu.Tilt | menu.Offset, level: int) -> bool:
        """Whether the score, with the noise of a `count`, is at most `level`. Replacing costs ε."""
        from dpwidth.core.queries.compare import at_most

        return self._ask(at_most, epsilon, score, level)

    def subsample(self, chance: Fraction, one_row: bool = False) -> "PrivateTable":
        """Each person with this chance, with all their rows or with a random one.

        A total of ε on it costs ln(1 + chance·(e^ε - 1)). With `one_row` it is held in memory.
        """
        return PrivateTable(self._ask(views.subsample, chance, one_row), self._run, self._part)

    def mapped(self, matrix: Floats, box: Floats) -> "PrivateTable":
        """The rows `matrix @ p`, rounded and clipped to a box's grid. It shares the account."""
        return PrivateTable(self._ask(views.mapped, matrix, box), self._run, self._part)

    def jittered(
        self, sides: Floats, globe: tuple[Floats, str] | None = None, axes: Floats | None = None
    ) -> "PrivateTable":
        """Each row at a uniform place in a cell with these sides around it, within the box. It
        shares the account, and keeps any weights and groups.

        With `globe`, which is the plane's (west, east, south, north) and its name, the sides are
        degrees, and the place is within those bounds. With `axes`, which has the fields of each
        column's `Axis`, they are in the columns' own units.
        """
        return PrivateTable(self._ask(views.jittered, sides, globe, axes), self._run, self._part)

    def sizes(self, counting: Countable) -> "PrivateTable":
        """A row for each person, whose one coordinate in steps is their number of rows; or for
        "people", of groups. It needs ids, and shares the account."""
        return PrivateTable(self._ask(views.sizes, counting), self._run, self._part)

    def weighted(self, counting: Countable, cap: int) -> "PrivateTable":
        """A table in which a person weighs their size, or `cap` if that is less. It needs ids.

        It answers only `count` and histograms, in weight, and each costs `cap` times its loss.
        Replacing costs a count ε. Its `partition` leaves each person in all their groups.
        """
        return PrivateTable(self._ask(views.weighted, counting, cap), self._run, self._part)

    def partition(self) -> Iterator["PrivateTable"]:
        """A table for each listed group. Each person is in a random one of their groups.

        Together they cost the most that any spends on joining, and on leaving. Replacing costs
        the sum of those two.
        """
        return _Parts(self._ask(views.partition), self._run, self._holding.groups or 0)

    def partition_cells(self, epsilon: Fraction, frames: Sequence[Floats]) -> "PrivateCells":
        """A cell for the unit square of each frame, to be counted in parts of this ε. A row is in
        the last square that holds it, or else at the edge of the first."""
        return PrivateCells(self._ask(Leaves, epsilon, frames), self._run, self._part)

    def _ask(self, query: Callable[..., Answer], *arguments: Any) -> Answer:
        return self._run.ask(self._part, partial(_answered, query, self._holding), *arguments)


def _answered(query: Callable[..., Answer], holding: Holding, *arguments: Any) -> Answer:
    """The parts of a weighted view share people, so only what is linear in units is safe there."""
    is_linear = query in (count, histogram, Leaves, views.partition, views.jittered)
    require(holding.weights is None or is_linear, "a weighted view answers only counts")
    return query(holding, *arguments)


class _Parts(_Uncopied, Iterator[PrivateTable]):
    """The parts, made one at a time. A generator would show its variables to the algorithm."""

    def __init__(self, parts: Iterator[Holding], run: _Run, groups: int) -> None:
        self._parts, self._run, self._groups, self._given = parts, run, groups, 0

    def __next__(self) -> PrivateTable:
        if self._given == self._groups:
            raise StopIteration
        self._given += 1
        part = f"group {self._given:,} of {self._groups:,}"
        return PrivateTable(self._run.ask(part, self._parts.__next__), self._run, part)


class PrivateCells(_Uncopied):
    """The leaves of a quadtree, in Z-order, each with a balance of its own.

    They cost the most parts of ε that any place has used, and twice that for replacing.
    """

    def __init__(self, cells: Leaves, run: _Run, part: str | None) -> None:
        self._cells, self._run, self._part = cells, run, part

    def histogram(self, levels: Ints, parts: Ints) -> Floats:
        """Quarter each cell `levels` times over. For the pieces of those that are given k > 0
        `parts`: the people in each, plus Laplace noise of scale 1/(k·ε)."""
        return self._run.ask(self._part, self._cells.histogram, levels, parts)
