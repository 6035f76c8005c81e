"""What a call would promise, from its algorithm's forecast. Nothing here sees a row."""

from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction

from dpwidth.algorithms.base import Forecast
from dpwidth.algorithms.by_group import group_parameters
from dpwidth.geometry.grid import Grid
from dpwidth.kinds import Recipe
from dpwidth.releases import Plan
from dpwidth.terms.grouping import MOST_GROUPS
from dpwidth.terms.parameters import checked_count

MOST_PEOPLE = 10**15
# Every number of two digits from 0.001 to 1,000, in ten-thousandths.
_EPSILONS = [n * 10**power for power in range(6) for n in range(10, 100)] + [10**7]


def planned(name: str, recipe: Recipe, people: int | None, groups: int | None = None) -> Plan:
    """The plan of the call with this name and recipe, for a guess of the number of people."""
    domain, parameters = recipe.domain, recipe.parameters
    if groups is not None and not 1 <= (groups := checked_count(groups, "groups")) <= MOST_GROUPS:
        raise ValueError(f"groups must be their number, from 1 to {MOST_GROUPS:,}")
    forecast, coverage = _forecast(recipe, parameters.epsilon, people, groups), parameters.coverage
    likely, least = forecast.likely_outside, None
    if coverage is not None:
        if people is None or likely is None:
            likely = None
        else:
            least = max(0.0, float(coverage) - likely / max(1, people))
            likely += round((1 - coverage) * people)
    return Plan(
        kind=name,
        max_outside=likely if forecast.worst_outside is None else forecast.worst_outside,
        certain=forecast.worst_outside is not None,
        likely_outside=likely,
        resolution=forecast.resolution,
        epsilon=float(parameters.epsilon),
        gamma=float(parameters.gamma),
        beta=float(parameters.beta),
        outliers=parameters.outliers,
        coverage=None if coverage is None else float(coverage),
        adjacency=parameters.adjacency,
        lonlat=domain.plane is not None,
        scale=domain.scale,
        log=domain.log_columns,
        people_needed=forecast.people_needed,
        groups=groups,
        counting=parameters.counting,
        cap=parameters.cap,
        people=people,
        min_coverage=least,
        epsilon_needed=None if people is None else _epsilon_needed(recipe, people, groups),
    )


def _epsilon_needed(recipe: Recipe, people: int, groups: int | None) -> float | None:
    """The least ε of two digits at which so many people are enough, if there is one."""

    def enough(parts: int) -> bool:
        return _forecast(recipe, Fraction(parts, 10**4), people, groups).people_needed <= people

    place = bisect_left(_EPSILONS, True, key=enough)
    return _EPSILONS[place] / 10**4 if place < len(_EPSILONS) else None


def _forecast(
    recipe: Recipe, epsilon: Fraction, people: int | None, groups: int | None
) -> Forecast:
    algorithm, cap = recipe.algorithm, recipe.parameters.cap or 1
    parameters = replace(recipe.parameters, epsilon=epsilon / cap)
    if groups is not None:
        parameters = group_parameters(algorithm, parameters, groups)
    return algorithm.forecast(Grid(recipe.domain.box), parameters, people)
