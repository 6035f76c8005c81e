"""Any mechanism, once for each group on a public list. The proof is in docs/theory/groups.md."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from dpwidth import progress
from dpwidth.mechanisms.base import Forecast, Mechanism
from dpwidth.mechanisms.count import noisy_count
from dpwidth.points.grid import Grid
from dpwidth.points.passes.homes import at_home
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Groups, Terms
from dpwidth.releases.groups import Group
from dpwidth.terms.groups import Grouping, Name
from dpwidth.terms.parameters import Parameters

#: The shares of a group's ε and β for its count, unless the mechanism counts people itself.
COUNT_SHARES = (Fraction(1, 20), Fraction(1, 10))


def for_each_group(mechanism: Mechanism[Any], grouping: Grouping) -> Mechanism[Groups]:
    """The mechanism that runs `mechanism` on each group of points that were read with groups."""
    forecast = None if mechanism.forecast is None else partial(_forecast, mechanism, grouping)
    return Mechanism(
        "groups", partial(private_groups, mechanism, grouping), forecast, mechanism.needs
    )


def private_groups(
    mechanism: Mechanism[Any],
    grouping: Grouping,
    points: Points,
    parameters: Parameters,
    randomness: Randomness,
    terms: Terms,
) -> Groups:
    """Assign each person to a random one of their groups, and release every group.

    Privacy: ε-DP. Given the assignment, a person who leaves or joins changes one group's table,
    and a neighbour has at most `parameters.changes` such people.
    Accuracy: each group keeps the mechanism's claim, and `Count`'s, about the people assigned to
    it, except with probability β for that group.
    """
    each = group_parameters(parameters, len(grouping.names))
    own = terms | {"epsilon": float(each.epsilon), "adjacency": each.adjacency, "in_group": True}
    tables = at_home(points, len(grouping.names), randomness.below_each)
    members = []
    for number, (name, table) in enumerate(zip(grouping.names, tables, strict=True), 1):
        with progress.within(f"group {number:,} of {len(grouping.names):,}"):
            members.append(_group(mechanism, name, table, each, randomness, own))
    too_few = all(member.release.too_few for member in members)
    return Groups(by=grouping.by, members=tuple(members), too_few=too_few, **terms)


def group_parameters(parameters: Parameters, groups: int) -> Parameters:
    """What each group may spend. A replaced person may leave one group and join another."""
    if groups == 1:
        return parameters
    return replace(
        parameters, epsilon=parameters.epsilon / parameters.changes, adjacency="add-remove"
    )


def _group(
    mechanism: Mechanism[Any],
    name: Name,
    points: Points,
    parameters: Parameters,
    randomness: Randomness,
    terms: Terms,
) -> Group:
    """One group's count and release. It is ε-DP, by composition."""
    rest = _after_count(mechanism, parameters)
    result = mechanism.run(points, rest, randomness, terms)
    if mechanism.count is None:
        people, error = noisy_count(points, parameters.share(*COUNT_SHARES), randomness)
    else:
        people, error = mechanism.count(result)
    if mechanism.forecast is None:
        # With no more people than may be left out, a promise is empty.
        fewest = getattr(result, "max_outside", 0)
    else:
        fewest = mechanism.forecast(points.grid, rest, None).people_needed // 2
    if people <= error or people < fewest:
        result = replace(result, too_few=True)
    return Group(name, people, error, result)


def _after_count(mechanism: Mechanism[Any], parameters: Parameters) -> Parameters:
    """What is left of a group's parameters for the mechanism itself."""
    if mechanism.count is not None:
        return parameters
    return parameters.share(*(1 - share for share in COUNT_SHARES))


def _forecast(
    mechanism: Mechanism[Any],
    grouping: Grouping,
    grid: Grid,
    parameters: Parameters,
    people: int | None,
) -> Forecast:
    """That of one group of so many people."""
    assert mechanism.forecast is not None
    each = group_parameters(parameters, len(grouping.names))
    return mechanism.forecast(grid, _after_count(mechanism, each), people)
