"""The change between groups: its exact margin, its false alarms and its power."""

import math

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.releases.change import margin_of
from dpwidth.terms.ratios import UNITS

STRIPS = [shapely.box(x, 0, x + 1, 1) for x in range(20)]


def released(by, groups, x, **keywords):
    points = np.column_stack([x + 0.5, np.full(len(x), 0.5)])
    terms = {"by": by, "groups": groups, "districts": STRIPS, "seed": 1, **keywords}
    return dpwidth.by_group(dpwidth.choropleth, points, [(0, 20), (0, 1)], 1, **terms)


@pytest.mark.parametrize("noise", [0.3, 2, 17.5])
@pytest.mark.parametrize("differences", [1, 58, 2_000_000])
def test_the_margin_is_the_least_that_a_convolution_allows(noise, differences):
    law = np.exp(-abs(np.arange(-1000, 1001)) / noise)
    both = np.convolve(law, law) / law.sum() ** 2
    margin = int(margin_of(noise, 1, differences))
    alarms = [1 - (1 - 2 * both[2001 + a :].sum()) ** differences for a in (margin, margin - 1)]
    assert alarms[0] <= 0.05 < alarms[1]


@pytest.mark.parametrize("noise", [0.5, 76, 1e14])
def test_with_ids_it_is_that_of_continuous_noise(noise):
    scales = margin_of(noise, UNITS, 343) / noise
    assert 1 - (1 - (1 + scales / 2) * math.exp(-scales)) ** 343 == pytest.approx(0.05, rel=1e-3)


@pytest.mark.parametrize("ids", [False, True])
def test_equal_counts_are_seldom_marked_and_a_real_change_is(ids):
    """300 independent comparisons. The limits are passed by chance about once in 500 seeds."""
    shift = 110 if ids else 40
    by = np.concatenate([np.arange(600).repeat(20), np.arange(1, 600, 6).repeat(shift)])
    x = np.concatenate([np.tile(np.arange(20), 600), np.full(100 * shift, 7)])
    terms = {"person": np.arange(len(x)) // 3, "counting": "rows", "cap": 3} if ids else {}
    found = released(by, range(600), x, **terms)
    changes = [found.change(group, group + 1) for group in range(0, 600, 2)]
    truth = np.outer(np.arange(300) % 3 == 0, np.arange(20) == 7) * shift
    missed = [((c.low > t) | (t > c.high)).any() for c, t in zip(changes, truth, strict=True)]
    marked = np.array([change.marked for change in changes])
    assert 3 <= sum(missed) <= 28
    assert (marked & (truth == 0)).any(axis=1).sum() <= sum(missed)
    assert marked[truth > 0].mean() >= 0.95


@pytest.fixture(scope="module")
def crossed():
    dates = np.array(["2024-01-05", "2024-02-05", "2024-03-05"], "datetime64[D]")
    by = [
        np.repeat(["a", "b"], 150),
        dpwidth.Period(dates[[2] * 150 + [1] * 150], "month", "2024-01", "2024-03"),
    ]
    return released(by, ["a", "b"], np.full(300, 4))


def test_the_last_period_is_compared_with_the_one_before_in_each_group(crossed):
    change = crossed.change()
    assert change.pairs == tuple(((k, "2024-02"), (k, "2024-03")) for k in "ab")
    assert np.argwhere(change.marked).tolist() == [[0, 4], [1, 4]]
    assert change.difference[:, 4] == pytest.approx([150, -150], abs=25)
    assert np.array_equal(crossed.change("2024-03", "2024-02").difference, -change.difference)
    assert np.array_equal(change.marked, (change.low > 0) | (change.high < 0))


def test_the_margin_allows_for_every_comparison(crossed):
    one, all_three = crossed.change(("a", "2024-01"), ("b", "2024-02")), crossed.change("a", "b")
    assert (one.difference.shape, all_three.difference.shape) == ((20,), (3, 20))
    assert (one.margin, all_three.margin) == (margin_of(2, 1, 20), margin_of(2, 1, 60))


def test_a_chosen_change_leaves_the_saved_release_as_it_is(crossed):
    assert crossed.change("a", "b").shown.to_json() == crossed.to_json()


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        (("a", "a"), "needs two groups"),
        ((("a", "2024-01"), ("a", "2024-01")), "needs two groups"),
        (("a", "2024-01"), "no column lists both"),
        ((("a", "2024-01"), ("c", "2024-01")), "has no group"),
        (("a",), "both before and after"),
    ],
)
def test_wrong_names_are_refused(crossed, ends, message):
    with pytest.raises((ValueError, TypeError), match=message):
        crossed.change(*ends)
