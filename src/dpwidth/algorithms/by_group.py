"""Any algorithm, on the whole table or once for each group on a public list."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from dpwidth.algorithms.base import Algorithm
from dpwidth.algorithms.contributions import bounded
from dpwidth.core import PrivateTable
from dpwidth.releases import Groups, Release, Terms
from dpwidth.releases.groups import Group
from dpwidth.terms.grouping import Grouping
from dpwidth.terms.parameters import Parameters


def private_whole(
    algorithm: Algorithm[Any], table: PrivateTable, parameters: Parameters, terms: Terms
) -> Release:
    """One release of everyone."""
    table, rest, bound = bounded(algorithm, table, parameters, groups=1)
    return bound.stated(algorithm.release(table, rest, terms)[0])


def private_groups(
    algorithm: Algorithm[Any],
    grouping: Grouping,
    table: PrivateTable,
    parameters: Parameters,
    terms: Terms,
) -> Groups:
    """A release for every group. Counts are of everyone in it, and shapes of those assigned to it.

    Accuracy: each group keeps the algorithm's claim, and `Count`'s, except with probability β.
    """
    table, rest, bound = bounded(algorithm, table, parameters, len(grouping.names))
    each = group_parameters(algorithm, rest, len(grouping.names))
    # Alone, a group reveals what it may spend; or if the groups bear on each other, what all do.
    alone = parameters if each.tilt or table.is_weighted or algorithm.pooled else each
    own = terms | {"epsilon": float(alone.epsilon), "adjacency": alone.adjacency, "in_group": True}
    results, counts = zip(
        *(algorithm.release(p, each, own) for p in table.partition()), strict=True
    )
    needed, members = algorithm.forecast(table.grid, each, None).people_needed, []
    pooled = results if algorithm.pooled is None else algorithm.pooled(list(results))
    for name, result, count in zip(grouping.names, pooled, counts, strict=True):
        people, error = count[:2] if algorithm.own_count is None else algorithm.own_count(result)
        # A table of counts has its own intervals, which hold however few there are.
        if algorithm.pooled is None and (people <= error or people < needed // 2):
            result = replace(result, too_few=True)
        result = bound.stated(result)
        members.append(Group(name, people, error + bound.lost(people + error), result))
    too_few = all(member.release.too_few for member in members)
    return Groups(by=grouping.by, members=tuple(members), too_few=too_few, **terms)


def group_parameters(algorithm: Algorithm[Any], parameters: Parameters, groups: int) -> Parameters:
    """What each group may spend. A replaced person may leave one group and join another."""
    parameters = replace(parameters, in_group=True)
    if groups == 1 or parameters.adjacency == "add-remove":
        return parameters
    tilt = Fraction(algorithm.tilts and parameters.coverage is None)
    return replace(parameters, epsilon=parameters.per_change, adjacency="add-remove", tilt=tilt)
