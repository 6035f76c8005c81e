"""What is read off a distribution, and its saved form."""

import pickle

import numpy as np
import pytest

import dpwidth

BOUNDS = {"age": (0, 120), "=pulse$": (20.5, 250), "visits": (0, 50)}


@pytest.fixture(scope="module")
def law():
    age, noise, visits = np.random.default_rng(0).normal(size=(3, 4000))
    rows = np.column_stack([50 + 10 * age, 70 + 9 * age + noise, np.round(np.exp(visits / 2))])
    return dpwidth.distribution(rows, BOUNDS, 2, whole="visits", seed=1)


def test_it_is_small_and_comes_back_whole(law, tmp_path):
    law.save(path := tmp_path / "law.json")
    assert path.stat().st_size < 30_000
    for again in (dpwidth.load(path), pickle.loads(pickle.dumps(law))):
        assert np.array_equal(again.sample(50, seed=3), law.sample(50, seed=3))


def test_rows_are_distinct_within_the_bounds_and_whole_where_asked(law):
    rows, (low, high) = law.sample(40_000, seed=0), np.transpose(law.bounds)
    assert ((low <= rows) & (rows <= high)).all()
    assert len(np.unique(rows, axis=0)) == len(rows)
    assert (rows % 1 == 0).all(axis=0).tolist() == [False, False, True]
    assert (law.sample(9, whole=["age"]) % 1 == 0).all(axis=0).tolist() == [True, False, True]
    assert (law.sample().shape, law.sample(0).shape) == ((law.count, 3), (0, 3))


def test_a_marginal_is_a_distribution_of_its_columns(law):
    part = dpwidth.from_dict(law.marginal(["visits", 0]).to_dict())
    assert (part.columns, part.bounds) == (("visits", "age"), ((0, 50), (0, 120)))
    assert np.array_equal(part.sample(9, seed=1), law.sample(9, seed=1)[:, [2, 0]])
    assert part.mean == pytest.approx(law.mean[[2, 0]])
    counts, [edges] = part.marginal("age").histogram([[0, 50, 120]])
    assert counts == pytest.approx([2000, 2000], rel=0.06)
    assert edges.tolist() == [0, 50, 120]


def test_a_whole_column_has_whole_ticks():
    flag = dpwidth.distribution(np.arange(900)[:, None] % 2, [(0, 1)], 1, whole=[0], seed=0)
    assert set(flag.plot().axes[0].get_xticks() % 1) == {0}


def test_its_picture_is_a_pair_plot_with_the_thinnest_view(law, tmp_path):
    picture = law.plot()
    *panels, corner = picture.axes
    assert [len(panel.patches) for panel in panels] == [1, 0, 0, 1, 0, 1]
    assert corner.child_axes[0].get_xlabel() == "predicted =pulse$"
    law.save(path := tmp_path / "law.html")
    assert "Correlations" in path.read_text()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda law: law.quantile("height", 0.5), "among the columns of bounds, 'age'"),
        (lambda law: law.quantile(0, 50), "share from 0 to 1"),
        (lambda law: law.quantile([0, 1], 0.5), "one column"),
        (lambda law: law.marginal(["age", 0]), "none twice"),
        (lambda law: law.sample(10**8), "at most 10,000,000"),
        (lambda law: law.histogram(1000), "fewer bins"),
        (lambda _: dpwidth.distribution([0.5], [(0.2, 0.7)], 1, whole=0), "no whole number"),
        (lambda _: dpwidth.distribution([0.5], [(0, 1)], 1, seed=0).sample(), "too few people"),
    ],
)
def test_a_bad_question_is_refused(law, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(law)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("components", lambda rows: [row[:-1] for row in rows]),
        ("components", lambda rows: [[0, *row[1:]] for row in rows]),
        ("components", lambda _: None),
        ("depths", lambda depths: [64, *depths[1:]]),
        ("cut_columns", lambda columns: [3, *columns[1:]]),
        ("thresholds", lambda values: values[1:]),
        ("factors", lambda values: [-1, *values[1:]]),
        ("piled", lambda rows: rows[1:]),
        ("whole", lambda _: [3]),
        ("kept", lambda _: [0, 0, 1]),
    ],
)
def test_a_damaged_file_is_refused(law, name, edit):
    saved = law.to_dict()
    with pytest.raises(ValueError, match="a distribution"):
        dpwidth.from_dict(saved | {name: edit(saved[name])})


def test_too_few_get_a_report_without_a_finding(tmp_path):
    dpwidth.distribution(np.full((9, 3), 30), BOUNDS, 1, seed=0).save(path := tmp_path / "few.html")
    assert "Too few rows" in path.read_text()


def test_a_plan_says_how_many_it_takes():
    assert dpwidth.plan(BOUNDS, 1, kind="distribution").people_needed == 1500
