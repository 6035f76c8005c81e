"""Contribution bounding for counts: choosing the cap, and saying what it has cost.

The method and its claims are in docs/theory/counting.md.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dpwidth.algorithms.base import Algorithm
from dpwidth.algorithms.certificate import margin
from dpwidth.core import PrivateTable, menu
from dpwidth.releases import Release
from dpwidth.releases.counted import Counted
from dpwidth.terms.arrays import Ints
from dpwidth.terms.parameters import Countable, Parameters

# Shares of ε: for a rough count of the people, for those over the cap, and the least and the most
# for choosing it.
_ROUGH, _OVER, _CHOOSING = Fraction(1, 200), Fraction(3, 200), (Fraction(1, 100), Fraction(1, 5))
_OVER_BETA = Fraction(1, 4)
# One more of cap saves a count for each person over it, and adds to the noise of every cell. After
# shrinkage, about this share of that noise is left as error.
_FELT = Fraction(1, 4)
# No more than this share of the people are meant to be over the cap, however many cells there are:
# most of those are then empty, and feel no noise.
_MOST_OVER = Fraction(1, 20)
# They are at least so many scales of the choice's noise, or a cap far above everyone could win.
_CLEAR = 3
# Each candidate is this many times the last. It is as likely as itself to the minus this, since
# the noise grows with the cap, and rare large caps would else rule the mean error.
_GROWTH, _POWER = 1.12, 3


class Bound(NamedTuple):
    """How contributions were bounded, among so many groups. The fields are those of `Counted`."""

    groups: int
    counting: Countable
    cap: int = 1
    over_cap: int | None = None
    over_cap_error: int = 0

    def lost(self, most: float) -> int:
        """The most people that the cap has hidden in a group that weighs at most so much."""
        if self.counting == "rows" or self.over_cap is None:
            return 0
        kept = min(1, self.cap / self.groups)
        return math.ceil((1 - kept) * min(self.over_cap + self.over_cap_error, most / kept))

    def stated(self, result: Any) -> Release:
        """The result, with what it counts. Its count of people allows for those who are hidden."""
        if not isinstance(result, Counted) or self[1:] == Bound(1, "people")[1:]:
            return result  # type: ignore[no-any-return]
        fields: dict[str, Any] = dict(zip(self._fields[1:], self[1:], strict=True))
        fields["count_error"] = result.count_error + self.lost(result.count + result.count_error)
        return replace(result, **fields)


def bounded(
    algorithm: Algorithm[Any], table: PrivateTable, parameters: Parameters, groups: int
) -> tuple[PrivateTable, Parameters, Bound]:
    """The table and the parameters that the algorithm should have, and how they came about.

    Accuracy: except with probability β/4, at most `over_cap + over_cap_error` people are over the
    cap. The parameters have the rest of β.
    """
    counting, bound = parameters.counting, Bound(groups, parameters.counting)
    if algorithm.cells is None or not table.by_person:
        return table, parameters, bound
    if counting == "people" and groups == 1:
        return table, parameters, bound

    sizes, left = table.sizes(counting), Fraction(1)
    most = min(groups, parameters.most_cap) if counting == "people" else parameters.most_cap
    if parameters.cap is None:
        cap, spent = _chosen(sizes, parameters, algorithm.cells * groups, most)
        left -= spent
    else:
        cap = min(parameters.cap, most)
    bound = bound._replace(cap=cap, over_cap=0)
    if counting == "rows" or cap < groups:
        own = parameters.share(_OVER, _OVER_BETA)
        over = sizes.count(own.epsilon, outside=_up_to(np.array([cap])))
        bound = bound._replace(over_cap=max(0, over), over_cap_error=margin(own))
        left -= _OVER
    # Replacing moves a weight twice, and the view charges `cap` times for each query.
    rest = parameters.share(left / parameters.changes / cap, 1 - _OVER_BETA)
    return table.weighted(counting, cap), replace(rest, adjacency="add-remove"), bound


def _chosen(
    sizes: PrivateTable, parameters: Parameters, cells: int, most: int
) -> tuple[int, Fraction]:
    """A cap, by a private quantile of the sizes; and the share of ε that it took."""
    epsilon = parameters.epsilon
    people = sizes.count(epsilon * _ROUGH)
    over = min(_FELT * cells / parameters.per_change, _MOST_OVER * max(people, 1))
    wanted = Fraction(math.ceil(1000 * 2 * _CLEAR / (over * epsilon)), 1000)
    share = min(max(wanted, _CHOOSING[0]), _CHOOSING[1])
    over = max(over, 2 * _CLEAR / (share * epsilon))
    steps = np.rint(_GROWTH ** np.arange(math.log(most, _GROWTH)))
    caps = np.unique(np.append(steps, most)).astype(np.int64)
    # A last candidate that holds everyone follows the family's own.
    score = menu.Quantile(_up_to(caps[:-1]), Fraction(1), spare=over)
    return int(caps[sizes.select(epsilon * share, score, _POWER * np.log(caps))]), _ROUGH + share


def _up_to(caps: Ints) -> menu.HalfSpaces:
    return menu.HalfSpaces((1,), caps)
