"""by_group, from the arguments to the saved release."""

import copy
import datetime
import json
import pickle
from functools import partial
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dpwidth
from dpwidth import Budget, Groups, Ledger, by_group

BOUNDS = {"x": (-10, 10), "y": (-10, 10)}
PAIRS = list(BOUNDS.values())
CENTRES = {"east": (5, 0), "west": (-5, 0), "tiny": (0, 5), "unlisted": (0, -5)}
LISTED = ["west", "east", "tiny", "empty"]
# So large that a count has no noise.
EXACT = 10_000


@pytest.fixture(scope="module")
def table():
    """A unit square for each group, shuffled. Some people have rows in several groups."""
    rng = np.random.default_rng(0)
    kind = rng.permutation(np.repeat(list(CENTRES), [6000, 6000, 5, 500]))
    x, y = (rng.uniform(-0.5, 0.5, (len(kind), 2)) + [CENTRES[each] for each in kind]).T
    return pd.DataFrame({"x": x, "y": y, "kind": kind, "who": rng.integers(10_000, size=len(x))})


def widths(points, bounds=BOUNDS, epsilon=1, by="kind", groups=LISTED, **keywords):
    keywords.setdefault("person", "row")
    return by_group(
        dpwidth.width, points, bounds, epsilon, by=by, groups=groups, seed=1, **keywords
    )


def counts(cells, groups, **keywords):
    points = np.zeros(len(cells))
    return widths(points, [(0, 1)], EXACT, cells, groups, **keywords).counts


@pytest.mark.parametrize(
    "name",
    ["slab", "width", "diameter", "box", "fatten", "outline", "describe", "heatmap", "region"],
)
def test_every_call_gives_one_release_for_each_group_for_one_charge(table, name, tmp_path):
    budget, call = Budget(2), getattr(dpwidth, name)
    terms = {"by": "kind", "groups": LISTED[1:], "person": "row"}
    found = by_group(call, table, BOUNDS, 2, **terms, budget=budget, seed=1)
    assert (budget.remaining, found.epsilon, found.adjacency) == (0, 2, "replace")
    assert {name: each.too_few for name, each in found.items()} == {
        "east": False,
        "tiny": True,
        "empty": True,
    }
    for group, people in {"east": 6000, "tiny": 5, "empty": 0}.items():
        assert abs(found.counts[group] - people) <= found.count_errors[group]
    if hasattr(found["east"], "contains"):
        assert found["east"].contains(table[table.kind == "east"]).mean() > 0.9
    assert found.summary().count("too few") == 2
    (tmp_path / "groups.json").write_text(found.to_json())
    assert dpwidth.load(tmp_path / "groups.json") == found


def test_the_papers_call_works_too():
    points, by = np.linspace(0, 1, 20), ["a", "b"] * 10
    found = by_group(dpwidth.paper.slab, points, [(0, 1)], 2, by=by, groups=["a", "b"], seed=1)
    assert [(each.method, each.too_few) for each in found.values()] == [("paper", True)] * 2


def test_a_region_holds_its_own_group_and_no_other(table):
    found = by_group(
        dpwidth.region, table, BOUNDS, 1, by="kind", groups=LISTED, person="who", seed=1
    )
    held = pd.Series(found["west"].contains(table)).groupby(table.kind).mean()
    assert 0.92 < held.pop("west") < 0.98
    assert not held.any()


@pytest.mark.parametrize("name", ["slab", "box", "outline", "region"])
def test_a_group_of_658_rows_is_promised_three_in_four(name):
    """If a promise falls short 1 time in 20, the median of seven does 1 time in 5,000."""
    by = np.repeat(range(7), 658)
    points = np.random.default_rng(0).normal(size=(len(by), 2)) * [2, 1]
    found = by_group(
        getattr(dpwidth, name), points, PAIRS, 1, by=by, groups=range(7), coverage=0.95, seed=1
    )
    assert np.median([each.min_coverage for each in found.values()]) >= 0.75
    # Only a region's varies: its count is the map's, which differs a little from the first.
    assert np.median(list(found.count_errors.values())) <= 122
    for group, each in found.items():
        assert not each.too_few
        assert each.contains(points[by == group]).mean() >= each.min_coverage
        assert abs(found.counts[group] - 658) <= found.count_errors[group]


@pytest.mark.parametrize(
    ("call", "adjacency", "groups", "own"),
    [
        # These spend more on a person who leaves than on one who joins, so half of ε is no bound.
        *(
            (call, "replace", LISTED[2:], (1, "replace"))
            for call in (dpwidth.width, dpwidth.diameter, dpwidth.slab, dpwidth.box)
        ),
        (partial(dpwidth.slab, coverage=0.9), "replace", LISTED[2:], (0.5, "add-remove")),
        (dpwidth.heatmap, "replace", LISTED[2:], (0.5, "add-remove")),
        (dpwidth.width, "add-remove", LISTED, (1, "add-remove")),
        (dpwidth.heatmap, "replace", ["east"], (1, "replace")),
    ],
)
def test_a_group_states_what_it_alone_reveals(table, call, adjacency, groups, own):
    terms = {"by": "kind", "groups": groups, "person": "row", "adjacency": adjacency}
    found = by_group(call, table, BOUNDS, 1, **terms, seed=1)
    assert {(each.epsilon, each.adjacency) for each in found.values()} == {own}
    assert (found.epsilon, found.adjacency) == (1, adjacency)


def test_each_person_counts_once_and_unlisted_rows_take_no_one_away(table):
    found = widths(table, epsilon=EXACT, person="who")
    assert sum(found.counts.values()) == table[table.kind != "unlisted"].who.nunique()


def test_a_dropped_row_takes_no_one_away():
    points, by, person = [0.5, 7, np.nan] * 50, ["a", "b", "b"] * 50, np.repeat(range(50), 3)
    found = widths(points, [(0, 1)], EXACT, by, ["a", "b"], person=person)
    assert found.counts == {"a": 50, "b": 0}


CONTAINERS = {
    "polars": lambda t: (pl.from_pandas(t), BOUNDS, "kind", "who"),
    "lazy": lambda t: (pl.from_pandas(t).lazy(), BOUNDS, "kind", "who"),
    "arrow": lambda t: (pa.Table.from_pandas(t), BOUNDS, "kind", "who"),
    "categorical": lambda t: (t.astype({"kind": "category"}), BOUNDS, "kind", "who"),
    "text ids": lambda t: (t.assign(who="p" + t.who.astype(str)), BOUNDS, "kind", "who"),
    "series": lambda t: (t, BOUNDS, t.kind, t.who),
    "all other columns": lambda t: (t, PAIRS, "kind", "who"),
    "arrays": lambda t: (t[["x", "y"]].to_numpy(), PAIRS, list(t.kind), t.who.to_numpy()),
    "dask frame": lambda t: (dd.from_pandas(t, npartitions=3), BOUNDS, "kind", "who"),
    "dask array": lambda t: (
        da.from_array(t[["x", "y"]].to_numpy(), chunks=5000),
        PAIRS,
        t.kind.to_numpy(),
        da.from_array(t.who.to_numpy(), chunks=3000),
    ),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_release(table, container):
    points, bounds, by, person = CONTAINERS[container](table)
    found, expected = (
        widths(points, bounds, by=by, person=person, groups=LISTED[:3]),
        widths(table, person="who", groups=LISTED[:3]),
    )
    assert found.counts == expected.counts
    assert [each.width for each in found.values()] == [each.width for each in expected.values()]


def test_a_series_is_paired_by_its_labels(table):
    rows = table.set_axis(table.index * 2)
    assert widths(rows, by=rows.kind[::-1]).counts == widths(table).counts


def test_a_column_type_that_one_row_forces_moves_no_other_row():
    for odd in (3, None, 2.5, "n/k", [1, 2], object()):
        assert counts(pd.Series([1, 1, 2, odd]), [1, 2]) == {1: 2, 2: 1}
    assert counts(["1", "1.0", " 01", "2"], [1, "2"]) == {1: 3, "2": 1}


def test_names_are_kept_as_given_and_as_saved():
    day = datetime.date(2020, 1, 31)
    names = [np.int64(3), 0.5, True, day, "é", None]
    cells = [3, 3, 0.5, True, pd.Timestamp(day), "e\u0301", "É", None, np.nan, ""]
    found = widths(np.zeros(len(cells)), [(0, 1)], EXACT, cells, names)
    for each in (found, pickle.loads(pickle.dumps(found)), copy.deepcopy(found)):
        assert each.counts == {3: 2, 0.5: 1, True: 1, "2020-01-31": 1, "é": 1, None: 3}
        assert [name in each for name in (*names, "É", [])] == [True] * 6 + [False] * 2
        assert (each, hash(each)) == (found, hash(found))


def test_no_rows_give_a_release():
    found = widths(np.empty((0, 2)), PAIRS, by=[], person=[])
    assert (list(found), found.too_few) == (LISTED, True)
    assert repr(found).startswith("Groups(['west', 'east', 'tiny', 'empty'], by=None, of=width")


@pytest.mark.parametrize(
    "text", ["a\nb, c\n", '\ufeffkind\r\n a \r\n\r\n"b, c"', "a\rb, c"], ids=ascii
)
def test_the_list_may_be_a_file(tmp_path, text):
    (path := tmp_path / "groups.txt").write_bytes(text.encode())
    rows = {"x": [0, 0, 0], "kind": ["a", "b, c", "b, c"]}
    assert widths(rows, {"x": (0, 1)}, EXACT, groups=path).counts == {"a": 1, "b, c": 2}


def test_a_ledger_keeps_the_whole_release_as_one_entry(table, tmp_path):
    ledger = Ledger.create(tmp_path / "study.ledger", 3)
    found = widths(table, budget=ledger, adjacency="add-remove")
    [entry] = ledger.entries()
    assert (entry.kind, entry.epsilon, entry.release) == ("groups", 2, found.to_json())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"groups": None}, "must be public"),
        ({"groups": []}, "is empty"),
        ({"groups": "east"}, "a list of names"),
        ({"groups": ["a", "b", "a"]}, "'a' is listed twice"),
        ({"groups": [7, "007"]}, "'007' is listed twice, since 7 is read alike"),
        ({"groups": ["NA", "EU"]}, "'NA' cannot be told from an empty cell"),
        ({"groups": ["1.1", "1.10"]}, "since '1.1' is read alike"),
        ({"groups": ["", None]}, "listed twice"),
        ({"groups": [("a", 1)]}, "text, a number or a date"),
        ({"groups": range(10**12)}, "at most 10,000 groups"),
        ({"groups": Path("no-such-list")}, "cannot read the list"),
        ({"by": "knid"}, "knid"),
        ({"by": None}, "by must be"),
        ({"by": ["east"]}, "by must hold one id for each row"),
        ({"by": pd.Series(["east"], [-1])}, "by and points have different indexes"),
        ({"coverage": 0.9}, "coverage"),
    ],
)
def test_a_bad_argument_costs_nothing(table, keywords, message):
    budget = Budget(1)
    with pytest.raises((TypeError, ValueError, OSError), match=message):
        widths(table, budget=budget, **keywords)
    assert budget.spent == 0


def test_the_call_must_be_one_that_releases(table):
    for call in ("slab", dpwidth.plan, lambda *_: 1):
        with pytest.raises(TypeError, match="call must"):
            by_group(call, table, BOUNDS, 1, by="kind", groups=LISTED)
    svt = partial(dpwidth.width, method="svt")
    found = by_group(svt, table, BOUNDS, 1, by="kind", groups=["east"], person="row")
    assert found["east"].method == "svt"


def test_the_stored_release_opens():
    path = Path(__file__).parents[1] / "fixtures" / "format2-groups.json"
    found, saved = dpwidth.load(path), json.loads(path.read_text())
    assert isinstance(found, Groups)
    assert (found.by, found.of, list(found)) == ("kind", "width", ["a", 2, None])
    assert found.counts == {each["name"]: each["count"] for each in saved["members"]}
    assert found["a"].width == saved["members"][0]["release"]["width"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda saved: saved["members"].clear(),
        lambda saved: saved["members"].append(saved["members"][0]),
        lambda saved: saved["members"].append(3),
        lambda saved: saved["members"][0].update(count="many"),
        lambda saved: saved["members"][0].update(name=[]),
        lambda saved: saved["members"][0].pop("release"),
        lambda saved: saved["members"][0]["release"].update(bounds=[[0, 1], [0, 1]]),
        lambda saved: saved.update(by=3),
    ],
)
def test_a_damaged_release_is_refused(spoil):
    saved = widths(np.empty((0, 2)), PAIRS, by=[]).to_dict()
    spoil(saved)
    with pytest.raises(ValueError, match="release"):
        dpwidth.from_dict(saved)
