"""What an `Interval`, a `Band` and an `Ellipsoid` say, in the user's units, and how they load."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from dpwidth.releases import Band, Ellipsoid, Interval, from_dict
from dpwidth.terms.bounds import Domain

TERMS = {"epsilon": 1.0, "gamma": 0.05, "beta": 0.001, "outliers": 0, "max_outside": 9}
TERMS |= {"by_person": False, "seeded": False, "coverage": 0.95, "min_coverage": 0.9}


def domain(**lengths):
    return Domain.checked(
        {name: (-size / 2, size / 2) for name, size in lengths.items()}, scale="bounds"
    )


INTERVAL = Interval(domain=Domain.checked([(-9, 9)]), limits=np.array([-2.0, -1, 3]), **TERMS)
# y = 20·a - 2·b - 50, from 10 below to 25 above.
BAND = Band(
    domain=domain(a=10, b=100, y=100),
    coefficients=np.array([2.0, -2]),
    limits=np.array([-0.6, -0.5, -0.25]),
    **TERMS,
)
# Its radii are 10 along (3, 4) and 5 across, about (1, -20).
ELLIPSE = Ellipsoid(
    domain=domain(a=50, b=200),
    origin=np.array([0.02, -0.1]),
    matrix=np.array([[0.06, 0.08], [0.16, -0.12]]) * [50, 200],
    **TERMS,
)


def test_an_interval():
    assert (INTERVAL.low, INTERVAL.median, INTERVAL.high) == (-2, -1, 3)
    assert INTERVAL.contains([-2, 3, 3.1, np.nan]).tolist() == [True, True, False, False]
    assert repr(INTERVAL).startswith("Interval(low=-2, median=-1, high=3, max_outside=9")


def test_a_band():
    assert [*BAND.slopes, BAND.intercept, BAND.low, BAND.high] == pytest.approx(
        [20, -2, -50, -10, 25]
    )
    rows = [[1, 5, y] for y in (-50.1, -49.9, -15.1, -14.9, np.nan)]
    assert BAND.contains(rows).tolist() == [False, True, True, False, False]
    assert np.ravel(BAND.edges([[1, 5]])) == pytest.approx([-50, -15])
    assert repr(BAND).startswith("Band(slopes=[20, -2], intercept=-50, low=-10, high=25")


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 5], [0, np.nan]],
        np.array([[1, 5, np.nan], [0, np.nan, 3]]),
        {"b": [5, None], "a": [1, 0]},
        pd.DataFrame({"id": ["p", "q"], "b": [5, np.nan], "a": [1, 0]}),
        pd.DataFrame({"y": [0, 0], "b": [5, np.nan], "a": [1, 0]}),
    ],
    ids=["predictors", "whole rows", "by name", "with another column", "with the response"],
)
def test_a_band_predicts_with_or_without_the_response(rows):
    assert BAND.predict(rows) == pytest.approx([-40, np.nan], nan_ok=True)


def test_one_predictor_may_be_a_flat_list():
    line = Band(domain=domain(x=2, y=4), coefficients=np.ones(1), limits=np.zeros(3), **TERMS)
    assert line.predict([0.5, 1]).tolist() == line.predict(pd.Series([0.5, 1])).tolist() == [1, 2]


def test_an_ellipse():
    assert [*ELLIPSE.center, *ELLIPSE.radii, ELLIPSE.volume] == pytest.approx(
        [1, -20, 10, 5, 50 * np.pi]
    )
    assert ELLIPSE.axes == pytest.approx(np.array([[0.6, 0.8], [0.8, -0.6]]))
    # Its covariance is [[52, 36], [36, 73]].
    assert ELLIPSE.correlation[0] == pytest.approx([1, 36 / np.sqrt(52 * 73)])
    assert ELLIPSE.extents == pytest.approx([[1], [-20]] + np.sqrt([[52], [73]]) * [-1, 1])
    rows = [[6.9, -12.1], [7.1, -11.9], [4.9, -22.9], [5.1, -23.1], [np.nan, 0], [np.inf, -np.inf]]
    assert ELLIPSE.contains(rows).tolist() == [True, False, True, False, False, False]


@pytest.mark.parametrize("release", [INTERVAL, BAND, ELLIPSE], ids=lambda release: release.kind)
def test_a_release_comes_back_whole(release):
    saved = json.loads(release.to_json())
    assert saved["format_version"] == 3
    assert from_dict(saved) == pickle.loads(pickle.dumps(release)) == release


@pytest.mark.parametrize(
    ("release", "edit"),
    [
        (INTERVAL, {"limits": [3, 2, 1]}),
        (INTERVAL, {"limits": [1, 2]}),
        (INTERVAL, {"bounds": [[0, 1], [0, 1]]}),
        (INTERVAL, {"coverage": None, "min_coverage": None}),
        (INTERVAL, {"max_outside": -1}),
        (BAND, {"coefficients": [1.0]}),
        (BAND, {"limits": [0, 2, 1]}),
        (ELLIPSE, {"matrix": [[1, 2], [2, 4]]}),
        (ELLIPSE, {"matrix": [[0, 0], [0, 0]]}),
        (ELLIPSE, {"matrix": [1, 2]}),
        (ELLIPSE, {"origin": [0, 0, 0]}),
    ],
)
def test_an_edited_file_is_refused(release, edit):
    with pytest.raises(ValueError, match=r"needs|damaged"):
        from_dict(release.to_dict() | edit)
