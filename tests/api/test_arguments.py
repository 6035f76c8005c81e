"""A bad argument gets one line that names it and says what to do, and costs no budget."""

from decimal import Decimal, Inexact, localcontext
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

import dpwidth

GOOD = {"points": np.zeros((5, 2)), "bounds": [(0, 1), (0, 1)], "epsilon": 1}
FRAME = pd.DataFrame({"x": [0.5], "y": [0.5], "name": ["a"]})
NAMED = {"x": (0, 1), "y": (0, 1)}

PUBLIC = [
    ({"bounds": None}, "bounds are required"),
    ({"bounds": []}, "bounds must cover 1 to 6"),
    ({"bounds": [(0, 1)] * 7}, "bounds must cover 1 to 6"),
    ({"bounds": [(0, 1), (1, 0)]}, "bounds for column 1 .* low end must come first"),
    ({"bounds": {"x": (1, 1), "y": (0, 1)}}, "bounds for column 'x' .* below the high"),
    ({"bounds": [(0, 1), (0, np.inf)]}, "bounds .* must be finite"),
    ({"bounds": [(0, 1), (np.nan, 1)]}, "bounds .* must be finite"),
    ({"bounds": [(0, 1), (0, Decimal("sNaN"))]}, "bounds .* must be finite"),
    ({"bounds": [(0, 1), (0, 10**400)]}, "bounds .* must be finite"),
    ({"bounds": [(-1e308, 1e308)] * 2}, "bounds .* within"),
    ({"bounds": (0, 1)}, "bounds .* not two numbers: give"),
    ({"bounds": [(0, 1), (0, None)]}, "bounds .* not two numbers: give"),
    ({"bounds": [(0, 1), range(10**15)]}, "bounds .* not two numbers: give"),
    ({"bounds": [(0, 1), {0: 5, 1: 9}]}, "bounds .* not two numbers: give"),
    ({"bounds": "0:1"}, "bounds must be one public"),
    ({"bounds": {0: (0, 1), 1: (0, 1)}}, "keys of bounds"),
    ({"bounds": [(1e15, 1e15 + 1)] * 2}, "bounds are too far from 0"),
    ({"bounds": [(0, 1e-320)] * 2}, "bounds must span"),
    *(({"epsilon": e}, "epsilon must be at least 0.001") for e in (0, -1, 0.00099)),
    *(({"epsilon": e}, "epsilon must be a finite") for e in (np.nan, np.inf, Decimal("NaN"))),
    *(({"epsilon": e}, "epsilon must be a number") for e in (None, "1", True, [1], 1j)),
    ({"epsilon": Decimal("1e999999999")}, "epsilon is out of range"),
    ({"epsilon": 10**400}, "epsilon is out of range"),
    ({"epsilon": Decimal("1." + "1" * 5000)}, "epsilon has too many digits"),
    *(({"gamma": gamma}, "gamma must be from") for gamma in (0, 1e-5, 1.5)),
    *(({"beta": beta}, "beta must be above 0 and below 1") for beta in (0, 1)),
    *(({"outliers": outliers}, "outliers must be") for outliers in (-1, 0.5, 10**10)),
]
PRIVATE = [
    *(
        ({"points": points}, r"points must have shape \(n, 2\)")
        for points in (None, [0, 1], np.zeros((2, 5)), np.zeros((5, 2, 1)), [[0, 1], [0]])
    ),
    ({"points": np.zeros((5, 7)), "bounds": [(0, 1)] * 7}, "1 to 6 columns"),
    ({"points": np.zeros((5, 2), complex)}, "points must hold real numbers"),
    ({"points": np.zeros((5, 2), "M8[D]")}, "points must hold real numbers"),
    ({"points": FRAME}, "points has 3 columns but bounds has 2"),
    ({"points": FRAME, "bounds": {"x": (0, 1), "z": (0, 1)}}, "bounds names the column 'z'"),
    (
        {"points": FRAME[["x"]].assign(y=pd.Timestamp(0)), "bounds": NAMED},
        "'y' of points .* convert",
    ),
    ({"points": FRAME[["x"]].assign(y=1j), "bounds": NAMED}, "'y' of points .* convert"),
    ({"points": FRAME[["x", "x"]]}, "points has two columns of one name"),
    ({"points": FRAME, "bounds": NAMED, "person": "id"}, "person names the column 'id'"),
    ({"points": FRAME, "bounds": NAMED}, r"\('name'\), so say what one person is"),
    ({"person": "id"}, "person names a column, but points is not a table"),
    *(({"person": ids}, "person must hold one id") for ids in ([1, 2], 7, np.zeros((5, 2)))),
    ({"person": [2.0**53] * 5}, "floats too large to be exact"),
    *(({"seed": seed}, "seed must be") for seed in (-1, 1.5, "1", True)),
    ({"budget": 3}, "budget must be a dpwidth.Budget"),
]


@pytest.mark.parametrize("call", ["slab", "width"])
@pytest.mark.parametrize(("change", "message"), PUBLIC + PRIVATE)
def test_a_bad_argument_gets_one_line_and_costs_nothing(call, change, message):
    budget = dpwidth.Budget(5)
    with pytest.raises((ValueError, TypeError), match=message) as caught:
        getattr(dpwidth, call)(**GOOD | {"budget": budget} | change)
    assert "\n" not in str(caught.value)
    assert budget.spent == 0


@pytest.mark.parametrize(("change", "message"), PUBLIC)
def test_plan_refuses_what_slab_refuses(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dpwidth.plan(**{"bounds": GOOD["bounds"], "epsilon": 1} | change)


@pytest.mark.parametrize("name", ["bounds", "epsilon"])
def test_bounds_and_epsilon_have_no_default(name):
    with pytest.raises(TypeError, match=name):
        dpwidth.slab(**{key: value for key, value in GOOD.items() if key != name})


def test_an_unknown_method_costs_nothing():
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match="method must be 'default' or 'svt'"):
        dpwidth.width(**GOOD, method="best", budget=budget)
    assert budget.spent == 0


@pytest.mark.parametrize(
    ("name", "keyword"),
    [*product(["heatmap", "region"], ["gamma", "outliers"]), ("outline", "gamma")],
)
def test_a_keyword_that_would_do_nothing_is_refused(name, keyword):
    budget, call, given = dpwidth.Budget(1), getattr(dpwidth, name), {keyword: 1}
    with pytest.raises(TypeError, match=keyword):
        call(**GOOD, **given, budget=budget)
    with pytest.raises((TypeError, ValueError), match=keyword):
        dpwidth.by_group(call, **GOOD, **given, by=[0] * 5, groups=[0], budget=budget)
    with pytest.raises(ValueError, match=f"takes no {keyword}"):
        dpwidth.plan(GOOD["bounds"], 1, kind=name, **given)
    assert budget.spent == 0


def test_any_kind_of_number_and_of_sequence_means_the_same():
    plain = dpwidth.slab(**GOOD, gamma=0.1, seed=1)
    bounds = np.array(GOOD["bounds"], np.uint8)
    with localcontext(prec=2, traps=[Inexact]):
        other = dpwidth.slab(
            GOOD["points"], bounds, Decimal(1), gamma=Fraction(1, 10), seed=np.int64(1)
        )
    assert other == plain
