"""Any algorithm, once for each group on a public list, by parallel composition."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from dpwidth.algorithms.base import Algorithm
from dpwidth.core import PrivateTable
from dpwidth.releases import Groups, Terms
from dpwidth.releases.groups import Group
from dpwidth.terms.grouping import Grouping, Name
from dpwidth.terms.parameters import Parameters


def private_groups(
    algorithm: Algorithm[Any],
    grouping: Grouping,
    table: PrivateTable,
    parameters: Parameters,
    terms: Terms,
) -> Groups:
    """A release for every group, of the people assigned to it.

    Accuracy: each group keeps the algorithm's claim, and `Count`'s, except with probability β.
    """
    each = group_parameters(algorithm, parameters, len(grouping.names))
    # Alone, a group reveals what it may spend; or with a tilt, no more than all of them do.
    alone = parameters if each.tilt else each
    own = terms | {"epsilon": float(alone.epsilon), "adjacency": alone.adjacency, "in_group": True}
    parts = zip(grouping.names, table.partition(), strict=True)
    members = tuple(_group(algorithm, name, part, each, own) for name, part in parts)
    too_few = all(member.release.too_few for member in members)
    return Groups(by=grouping.by, members=members, too_few=too_few, **terms)


def group_parameters(algorithm: Algorithm[Any], parameters: Parameters, groups: int) -> Parameters:
    """What each group may spend. A replaced person may leave one group and join another."""
    parameters = replace(parameters, in_group=True)
    if groups == 1 or parameters.adjacency == "add-remove":
        return parameters
    tilt = Fraction(algorithm.tilts and parameters.coverage is None)
    return replace(parameters, epsilon=parameters.per_change, adjacency="add-remove", tilt=tilt)


def _group(
    algorithm: Algorithm[Any], name: Name, table: PrivateTable, parameters: Parameters, terms: Terms
) -> Group:
    result, count = algorithm.release(table, parameters, terms)
    people, error = count[:2] if algorithm.own_count is None else algorithm.own_count(result)
    forecast = algorithm.forecast(table.grid, parameters, None)
    if people <= error or people < forecast.people_needed // 2:
        result = replace(result, too_few=True)
    return Group(name, people, error, result)
