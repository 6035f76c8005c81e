"""Hale and Sheffet's whole pipeline, and the limits within which it can run."""

from fractions import Fraction

from dpwidth.algorithms.base import Algorithm
from dpwidth.algorithms.count import Counting
from dpwidth.algorithms.paper.pipeline import GAMMA_SHARE, paper_forecast, paper_slab
from dpwidth.geometry.cover import cover
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import Parameters

_MOST_COLUMNS = 4
_MOST_DIRECTIONS = 500
_LEAST_GAMMA = Fraction(1, 100)
# A binary search divides ε among hundreds of questions, and exact noise costs more as it widens.
_LEAST_EPSILON = Fraction(1, 10)
_POINTER = "use the default method, dpwidth.slab"

_COUNTING = Counting(free=Fraction(15, 100), paid=Fraction(3, 100))


def _check(domain: Domain, parameters: Parameters) -> None:
    if (dimension := domain.dimension) > _MOST_COLUMNS:
        raise ValueError(
            f"bounds cover {dimension} columns, but the paper's method takes at most "
            f"{_MOST_COLUMNS}: {_POINTER}"
        )
    if parameters.epsilon < _LEAST_EPSILON:
        raise ValueError(f"epsilon must be at least 0.1 for the paper's method; or {_POINTER}")
    if (
        parameters.gamma < _LEAST_GAMMA
        or len(cover(dimension, parameters.gamma * GAMMA_SHARE)) > _MOST_DIRECTIONS
    ):
        raise ValueError(
            f"gamma={float(parameters.gamma):g} is too small for the paper's method in "
            f"{dimension}-D: raise it, or {_POINTER}"
        )


PAPER_SLAB = Algorithm(
    "slab",
    ("gamma", "outliers", "tau"),
    lambda _: _COUNTING,
    paper_slab,
    paper_forecast,
    check=_check,
    needs=("paper",),
)
