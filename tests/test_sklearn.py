"""The Fattener among scikit-learn's own tools."""

import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import dpwidth
from dpwidth.sklearn import Fattener, TooFewError

BOUNDS = {"x": (-5, 5), "y": (-5, 5)}
PAIRS = list(BOUNDS.values())


def strip(rows=3000):
    along, across = np.random.default_rng(0).uniform(-1, 1, (2, rows))
    return pd.DataFrame({"x": along, "y": along + across / 1000}), across > 0


def test_it_lets_a_pipeline_see_the_thin_direction():
    table, labels = strip()
    fat = make_pipeline(Fattener(bounds=BOUNDS, epsilon=2, seed=0), LogisticRegression())
    assert fat.fit(table, labels).score(table, labels) > 0.95
    assert LogisticRegression().fit(table, labels).score(table, labels) < 0.6


def test_clones_and_pickles_draw_fresh_noise_from_one_budget():
    """Two fits agree with probability under 1e-9."""
    table, budget = strip()[0], dpwidth.Budget(3)
    first = Fattener(bounds=BOUNDS, epsilon=1, budget=budget).fit(table)
    restored = pickle.loads(pickle.dumps(first))
    assert (restored.transform(table) == first.transform(table)).all()
    with pytest.raises(ValueError, match="copy"):
        restored.fit(table)
    others = [clone(first), clone(first), restored.set_params(budget=None)]
    assert len({first.fattening_, *(other.fit(table).fattening_ for other in others)}) == 4
    with pytest.raises(ValueError, match="budget"):
        clone(first).fit(table)


def test_it_keeps_nothing_about_the_rows():
    fitted = Fattener(bounds=PAIRS, epsilon=1).fit(strip()[0], person=np.arange(3000) // 2)
    assert fitted.fattening_.by_person
    kept = set(vars(fitted)) - set(fitted.get_params())
    public = {"n_features_in_", "feature_names_in_", "_n_features_out", "_id_column"}
    assert kept == {"fattening_", *public}
    assert len(pickle.dumps(fitted)) < 2000


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("bounds", [BOUNDS, PAIRS])
def test_tables_keep_their_names_and_may_hold_the_ids(bounds, library):
    table = strip()[0]
    table.insert(0, "who", np.arange(len(table)) // 2)
    fattener = Fattener(bounds=bounds, epsilon=2, person="who").set_output(transform=library)
    fat = fattener.fit_transform(table)
    assert type(fat).__module__.startswith(library)
    assert list(fat.columns) == ["fattener0", "fattener1"]
    assert fattener.feature_names_in_.tolist() == ["who", "x", "y"]
    np.testing.assert_allclose(fattener.inverse_transform(fat), table[["x", "y"]], atol=1e-12)
    with pytest.raises(ValueError, match="feature names"):
        fattener.transform(table[["who", "y", "x"]])


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_columns_keep_the_order_that_fit_saw(make):
    table = strip()[0].assign(y=lambda rows: rows.y + 2, who=range(3000))[["who", "y", "x"]]
    frame = make(table.to_dict("list"))
    fattener = Fattener(bounds=BOUNDS, epsilon=2, person="who", seed=0).fit(frame)
    fat = fattener.transform(frame)
    assert np.array_equal(fattener.transform(table.to_numpy()), fat)
    np.testing.assert_allclose(fattener.inverse_transform(fat), table[["y", "x"]], atol=1e-12)
    swapped = make({"fattener1": fat[:, 1], "fattener0": fat[:, 0]})
    assert np.array_equal(fattener.inverse_transform(swapped), fattener.inverse_transform(fat))


@pytest.mark.parametrize("rows", [np.empty((0, 2)), [], [[1, 1]], [[np.nan, np.inf]]])
def test_what_the_rows_hold_never_raises(rows):
    assert Fattener(bounds=PAIRS, epsilon=1, seed=0).fit(rows).fattening_.too_few
    fitted = Fattener(bounds=PAIRS, epsilon=2, seed=0).fit(strip()[0].to_numpy())
    assert fitted.transform(rows).shape == (len(rows), 2)


def test_a_fit_on_too_few_is_kept_and_refuses_to_transform():
    table, budget = strip(5)[0], dpwidth.Budget(1)
    fattener = Fattener(bounds=BOUNDS, epsilon=1, budget=budget, seed=0)
    for use in (fattener.fit_transform, fattener.transform, fattener.inverse_transform):
        with pytest.raises(TooFewError, match="too few people") as caught:
            use(table)
        # From a worker of a parallel search, the error is all that comes back.
        assert pickle.loads(pickle.dumps(caught.value)).fattening == fattener.fattening_
    assert (fattener.fattening_.too_few, budget.spent) == (True, 1)


def test_a_further_column_needs_the_person_to_be_stated():
    table, budget = strip()[0].assign(who=0), dpwidth.Budget(4)
    fattener = Fattener(bounds=BOUNDS, epsilon=2, budget=budget, seed=0)
    with pytest.raises(ValueError, match='person="row"'):
        fattener.fit(table)
    by_row = clone(fattener).set_params(person="row").fit_transform(table)
    assert np.array_equal(fattener.fit(table, person="row").transform(table), by_row)
    assert budget.unit == "row"


@pytest.mark.parametrize(
    "make",
    [
        lambda table: table.to_dict("series"),
        lambda table: table.to_xarray(),
        lambda table: xr.DataArray(table.T.to_numpy(), dims=["c", "row"], coords={"c": ["x", "y"]}),
        lambda table: [pd.Series({"x": 0, "y": 0, "rare": 1}), *table.to_dict("records")[1:]],
    ],
)
def test_no_row_has_a_say_in_the_number_of_features(make):
    rows = make(strip(50)[0])
    fitted = Fattener(bounds=BOUNDS, epsilon=1000, seed=0).fit(rows, person=range(50))
    assert fitted.n_features_in_ == 2
    assert fitted.transform(rows).shape == (50, 2)


def test_a_refused_fit_spends_nothing_and_leaves_it_unfitted():
    table, budget = strip(10)[0], dpwidth.Budget(1)
    fattener = Fattener(bounds=PAIRS, epsilon=1, budget=budget)
    with pytest.raises(TypeError, match="string names"):
        fattener.fit(table.set_axis(["x", 0], axis=1))
    with pytest.raises(ValueError, match="columns"):
        fattener.fit(table.assign(z=0))
    with pytest.raises(TypeError, match=r"fit\(person=\)"):
        clone(fattener).set_params(person=range(10)).fit(table)
    with pytest.raises(ValueError, match="once"):
        clone(fattener).set_params(person="x").fit(table, person=range(10))
    with pytest.raises(NotFittedError):
        fattener.transform(table)
    assert budget.spent == 0


def test_it_takes_every_keyword_of_fatten():
    ours, theirs = (inspect.signature(call).parameters for call in (Fattener, dpwidth.fatten))
    assert {n: p.default for n, p in ours.items()} == {
        n: p.default for n, p in theirs.items() if n != "points"
    }
    terms = {"bounds": [(-5, 5)] * 2, "epsilon": 1, "seed": 1, "scale": [1, 0.01]}
    terms["adjacency"] = "add-remove"
    strip = np.random.default_rng(0).uniform(size=(2000, 2)) * [1, 0.01]
    assert Fattener(**terms).fit(strip).fattening_ == dpwidth.fatten(strip, **terms)


def test_rows_with_names_go_by_those_that_fit_saw():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(30, 2)), columns=["x", "y"])
    terms = {"bounds": [(0, 1), (0, 2)], "epsilon": 1000, "seed": 1}
    fitted, swapped = Fattener(**terms).fit(frame), frame[["y", "x"]]
    for rows in (list(swapped.itertuples(index=False)), [row for _, row in swapped.iterrows()]):
        np.testing.assert_array_equal(fitted.transform(rows), fitted.transform(frame))
    rows = [row for _, row in frame.iterrows()]
    np.testing.assert_array_equal(Fattener(**terms).fit_transform(rows), fitted.transform(frame))


class AnyWidth(Fattener):
    """The checks bring tables of many widths, and bounds need one pair a column."""

    def fit(self, X, y=None):
        shape, given = getattr(X, "shape", None) or np.asarray(X).shape, self.bounds
        self.bounds = given * (shape[1] if len(shape) > 1 else 1)
        try:
            return super().fit(X, y)
        finally:
            self.bounds = given


CANNOT_APPLY = {
    "check_estimators_empty_data_messages": "an error for no rows would reveal that there are none",
    "check_dtype_object": "it uses 10 columns, and wants an error for what one cell holds",
    "check_fit2d_1sample": "it uses 10 columns; one row of up to 6 is tested above",
    "check_complex_data": "complex input is refused with a TypeError, and it wants a ValueError",
}


@parametrize_with_checks(
    [AnyWidth(bounds=((-200, 200),), epsilon=1e4, gamma=1, seed=0)],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_estimator_checks(estimator, check):
    check(estimator)
