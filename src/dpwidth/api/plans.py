"""The call that says what a release would promise."""

from typing import Any

from dpwidth.kinds import KINDS, recipe_of
from dpwidth.planning import MOST_PEOPLE, planned
from dpwidth.releases import (
    Plan,
)
from dpwidth.terms.bounds import Bounds, Domain
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_GAMMA,
    Adjacency,
    Countable,
    Number,
    Parameters,
    checked_count,
)
from dpwidth.terms.scale import Log, Scale

# The kinds of release whose call has another name.
_CALL_OF = {"fattening": "fatten", "description": "describe"}


def plan(
    bounds: Bounds,
    epsilon: Number,
    *,
    kind: str = "slab",
    people: int | None = None,
    groups: int | None = None,
    gamma: Number = DEFAULT_GAMMA,
    beta: Number = DEFAULT_BETA,
    outliers: int = 0,
    coverage: Number | None = None,
    counting: Countable = "people",
    cap: int | None = None,
    adjacency: Adjacency = "replace",
    scale: Scale | None = None,
    log: Log = (),
    lonlat: bool = False,
    crs: Any = None,
) -> Plan:
    """What a release would promise, and how many people it needs. It reads and spends nothing.

    Args:
        kind: The name of the call to plan, such as "outline". The other arguments are its own.
        people: A public guess of the number of people. With it the plan says whether they are
            enough, and at what `epsilon` they would be.
        groups: How many groups `by_group` will release. The plan is then for one of them.
        cap: For a count with ids, the cap or a guess of it. Without it the plan is for a cap of 1.

    >>> found = plan([(0, 30), (30, 50)], epsilon=1, kind="box", coverage=0.95, people=3000)
    >>> found.enough, round(found.min_coverage, 2)
    (True, 0.94)
    """
    name = _CALL_OF.get(kind, kind) if isinstance(kind, str) else None
    if name not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r:.40}")
    people = None if people is None else checked_count(people, "people")
    if people is not None and people > MOST_PEOPLE:
        raise ValueError(f"people must be at most {MOST_PEOPLE:,}")
    parameters = Parameters.checked(
        epsilon, gamma, beta, outliers, coverage, adjacency, counting=counting, cap=cap
    )
    recipe = recipe_of(name, parameters, Domain.checked(bounds, lonlat, crs, scale, log))
    return planned(name, recipe, people, groups)
