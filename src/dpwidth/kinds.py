"""The table of kinds of release, and a call's public arguments, checked."""

from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

from dpwidth.algorithms.base import Algorithm
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import DEFAULT_COVERAGE, Parameters, exact

#: For each call and each of its methods, where its algorithm is. It is imported when it is asked
#: for, so that the others start without it.
KINDS = {
    "band": {"default": "band:BAND"},
    "box": {"default": "box:BOX"},
    "choropleth": {"default": "choropleth:CHOROPLETH"},
    "describe": {"default": "describe:DESCRIBE"},
    "diameter": {"default": "diameter:DIAMETER"},
    "distribution": {"default": "distribution:DISTRIBUTION"},
    "ellipsoid": {"default": "ellipsoid:ELLIPSOID"},
    "fatten": {"default": "box:FATTEN"},
    "heatmap": {"default": "heatmap:HEATMAP"},
    "hotspots": {"default": "hotspots:HOTSPOTS"},
    "interval": {"default": "interval:INTERVAL"},
    "outline": {"default": "outline:OUTLINE"},
    "region": {"default": "region:REGION"},
    "slab": {"default": "slab:SLAB", "paper": "paper:PAPER_SLAB"},
    "width": {"default": "width:WIDTH", "svt": "svt:SVT_WIDTH"},
}
# The most rows for the paper's method, by the number of columns. A score costs O(n^d log n).
_PAPER_ROWS = {1: 10_000, 2: 500, 3: 40, 4: 10}


class Recipe(NamedTuple):
    """All that a release is made from, apart from the rows."""

    algorithm: Algorithm[Any]
    domain: Domain
    parameters: Parameters
    #: If set, it takes one row a person and no more rows than this. That refusal is not private,
    #: so no algorithm can ask for it.
    most_rows: int | None


def recipe_of(
    name: str, parameters: Parameters, domain: Domain, method: str = "default", **public: Any
) -> Recipe:
    """What the call of this name would run, or a ValueError if it cannot with these arguments.

    `public` are the inputs of `Algorithm.given`.
    """
    if not isinstance(method, str) or method not in KINDS[name]:
        raise ValueError(f"method must be {' or '.join(map(repr, KINDS[name]))}, not {method!r}")
    module, attribute = KINDS[name][method].split(":")
    algorithm = getattr(import_module(f"dpwidth.algorithms.{module}"), attribute)
    usual = Parameters.checked(parameters.epsilon)
    for keyword in ("gamma", "outliers", "coverage", "tau", "counting", "cap", "precision"):
        if keyword not in algorithm.takes and getattr(parameters, keyword) != getattr(
            usual, keyword
        ):
            raise ValueError(f"{name} takes no {keyword}: leave it out")
    if algorithm.needs_coverage and parameters.coverage is None:
        parameters = replace(parameters, coverage=exact(DEFAULT_COVERAGE, "coverage"))
    algorithm.check(domain, parameters)
    if public:
        assert algorithm.given is not None
        algorithm = algorithm.given(domain, **public)
    most_rows = _PAPER_ROWS[domain.dimension] if method == "paper" else None
    return Recipe(algorithm, algorithm.measured(domain), parameters, most_rows)
