"""The calls read a file by its path, as the command does."""

import numpy as np
import pandas as pd
import pytest

import dpwidth

BOUNDS = {"x": (0, 9), "y": (0, 9)}
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.integers(0, 9, (600, 2)) / 2, columns=["x", "y"])
TABLE = TABLE.assign(who=np.arange(600) // 2, arm=["a", "a", "b"] * 200)


@pytest.fixture
def path(tmp_path):
    """The table, and two rows that would make pandas keep x and the ids as text."""
    (path := tmp_path / "rows.csv").write_text(TABLE.to_csv(index=False) + "<5,1,x,a\n1,1,,b\n")
    return path


def test_a_path_gives_the_release_of_the_clean_table(path):
    expected = dpwidth.slab(TABLE, BOUNDS, 1, person="who", seed=1)
    for source in (path, str(path), str(path.with_name("*.csv"))):
        assert dpwidth.slab(source, BOUNDS, 1, person="who", seed=1) == expected


def test_a_path_takes_groups(path):
    terms = {"by": "arm", "groups": ["a", "b"], "person": "who", "seed": 1}
    one, other = (dpwidth.by_group(dpwidth.width, p, BOUNDS, 1, **terms) for p in (path, TABLE))
    assert one == other


def test_a_path_by_row(path):
    assert not dpwidth.width(path, BOUNDS, 1, person="row").by_person


@pytest.mark.parametrize(
    ("bounds", "person", "says"),
    [
        ([(0, 9)] * 2, "who", "give bounds as a dict"),
        (BOUNDS, TABLE.who, "name of one of its columns"),
        (BOUNDS, None, "person"),
        (BOUNDS, "nobody", "nobody"),
        ({"arm": (0, 1)}, "who", "have 'arm' missing or not a number"),
        ({"x": (7, 9)}, "who", "have 'x' outside its bounds"),
    ],
)
def test_a_refusal_costs_nothing(path, bounds, person, says):
    budget = dpwidth.Budget(1)
    with pytest.raises((TypeError, ValueError), match=says):
        dpwidth.width(path, bounds, 1, person=person, budget=budget)
    assert budget.spent == 0


def test_a_release_is_not_applied_to_a_path(path):
    with pytest.raises(TypeError, match="load the table first"):
        dpwidth.slab(TABLE[["x", "y"]], BOUNDS, 1).contains(path)
