"""`distribution` keeps the shape of a table, spends its ε, and survives any rows."""

import dask.array
import numpy as np
import pytest

import dpwidth
from dpwidth import run
from dpwidth.algorithms import reference

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=(4000, 6))
A, B, C = NORMAL[:, :3].T


def released(rows, bounds=(-50, 50), epsilon=1, **keywords):
    bounds = [bounds] * rows.shape[1] if type(bounds) is tuple else bounds
    return dpwidth.distribution(
        rows, bounds, epsilon, seed=1, **{"adjacency": "add-remove"} | keywords
    )


def test_a_thin_sheet_stays_thin():
    found = released(np.column_stack([A, B, A + B + C / 50]))
    a, b, total = found.sample(seed=0).T
    assert np.quantile(abs(total - a - b), 0.9) == pytest.approx(1.645 / 50, rel=0.3)
    assert found.covariance == pytest.approx(np.array([[1, 0, 1], [0, 1, 1], [1, 1, 2]]), abs=0.25)
    assert found.looks_like == "sheet"
    assert "column_3 follows from column_1 and column_2 to within ±0.03" in found.summary()


def test_a_curve_is_followed():
    found = released(np.column_stack([A, B, A**2 + C / 5]), epsilon=5)
    a, _, square = found.sample(seed=0).T
    assert np.median(abs(square - a**2)) < 0.22
    assert "a thin, curved sheet" in found.summary()


def test_clusters_stay_apart():
    centres = np.array([[0, 0, 0, 0], [20, 0, 9, -9], [0, 20, 9, 9]])
    found = released(NORMAL[:, :4] + centres[np.array([0, 0, 0, 1, 1, 2])[np.arange(4000) % 6]])
    near = np.linalg.norm(found.sample(seed=0)[:, None] - centres, axis=2) < 5
    assert near.mean(axis=0) == pytest.approx([1 / 2, 1 / 3, 1 / 6], abs=0.05)
    assert "three separate clusters" in found.summary()


@pytest.mark.parametrize(("size", "spread"), [(1, 0.1), (3, 0), (3, 0.1), (5, 0.1)])
def test_a_small_cluster_far_from_a_tight_one_is_found(size, spread):
    rng, far = np.random.default_rng(0), np.array([35, -40, 20, 30, -25])[:size]
    rows = np.outer(np.arange(6000) < 600, far) + rng.normal(0, spread, (6000, size))
    drawn = released(rows).sample(5000, seed=0)
    assert (abs(drawn - far).max(axis=1) < 10).mean() == pytest.approx(0.1, abs=0.035)


def test_a_heavy_tail_in_very_loose_bounds_stays_near():
    rows = np.exp(NORMAL[:, :3])
    means = [dpwidth.distribution(rows, [(0, 1e5)] * 3, 1, seed=seed).mean for seed in range(4)]
    assert abs(np.array(means) - rows.mean(axis=0)).max() < 0.5


def test_independent_columns_are_drawn_so():
    found = released(np.exp(NORMAL[:, :3] / 2), (0, 100))
    assert (found.independent, found.looks_like) == (True, "cloud")
    assert found.quantile(1, [0.1, 0.5, 0.9]) == pytest.approx(np.exp([-0.64, 0, 0.64]), rel=0.1)


def test_rows_that_fill_their_bounds_evenly_are_drawn_so():
    even = np.random.default_rng(0).random((2000, 3))
    assert (released(even, (0, 1)).uniform, released(even, (0, 1.2)).uniform) == (True, False)


def test_ties_within_the_bounds_keep_their_people():
    """Cuts close in on a tie until no component has places in its cell."""
    spots = np.random.default_rng(0).uniform(0, 9, (8, 3))
    rows = spots[np.arange(4000) % 8]
    nearest = np.linalg.norm(released(rows, epsilon=4).sample(seed=0)[:, None] - spots, axis=2)
    assert (nearest < 0.5).mean(axis=0) == pytest.approx(np.full(8, 1 / 8), abs=0.03)


def test_ties_on_a_bound_and_in_whole_numbers_are_kept():
    rows = np.column_stack([np.maximum(A, 0), B + A > 1, np.round(np.exp(C / 2))])
    drawn = released(rows, [(0, 30), (0, 1), (0, 99)], 2, whole=[1, 2]).sample(seed=0)
    assert (drawn == 0).mean(axis=0) == pytest.approx((rows == 0).mean(axis=0), abs=0.04)
    assert np.array_equal(drawn[:, 1:], drawn[:, 1:].round())
    assert np.corrcoef(drawn.T)[0, 1] == pytest.approx(np.corrcoef(rows.T)[0, 1], abs=0.12)


def test_a_rare_flag_is_found_beside_a_constant_column():
    rows = np.column_stack([A, B > 1.75, np.full(4000, 0.3)])
    found = released(rows, [(-9, 9), (0, 1), (0, 1)], 2)
    assert "column_3: median 0.3; 95% are from 0.3 to 0.3." in found.summary()
    _, flag, constant = found.sample(seed=0).T
    assert (flag > 0.5).mean() == pytest.approx(rows[:, 1].mean(), abs=0.015)
    assert np.median(abs(constant - 0.3)) < 1e-6


def test_a_flag_too_rare_for_the_first_count_is_not_taken_for_constant():
    rows = np.column_stack([A, B, C > 1.85])
    flag = released(rows, [(-9, 9), (-9, 9), (0, 1)]).sample(seed=0)[:, 2]
    assert (flag > 0.5).mean() == pytest.approx(rows[:, 2].mean(), abs=0.012)


@pytest.mark.parametrize("log", [(), [0]])
def test_whole_columns_are_cut_only_between_whole_numbers(log):
    """Most are at 1, which is a 10,000th of the bounds beside a long tail."""
    rows = np.column_stack([np.where(A > 0, np.ceil(300 * A), 1), B > 0, C])
    found = released(rows, [(1, 10_001), (0, 1), (-9, 9)], whole=[0, 1], log=log)
    levels = np.concatenate([2 ** np.arange(depth) for depth in found.depths])
    columns = found.cut_columns.repeat(levels)
    places = found.thresholds[columns == 0]
    assert (10_001**places if log else 1 + 10_000 * places) % 1 == pytest.approx(0.5, abs=0.01)
    assert set(found.thresholds[columns == 1]) == {0.5}
    assert (found.sample(seed=0)[:, 0] == 1).mean() == pytest.approx(0.5, abs=0.03)


def test_the_words_are_of_the_whole_rows():
    rows = np.column_stack([A > 0, A <= 0, np.full(4000, 3)])
    summary = released(rows, [(0, 1), (0, 1), (0, 9)], 2, whole=[0, 1, 2]).summary()
    assert "column_2 follows from column_1" in summary
    assert "column_3 is all but constant" in summary


def test_a_long_cloud_has_its_correlation_said():
    found = released(np.column_stack([A, B, C / 2 - B]))
    assert found.looks_like == "cloud"
    assert "But column_2 and column_3 have a correlation of about -0." in found.summary()


def test_units_make_no_difference():
    rows, units = NORMAL[:1500, :3], np.array([2.0**-30, 1, 2.0**40])
    one, other = (released(rows * by, np.outer(by, [-9, 9])) for by in (np.ones(3), units))
    assert np.array_equal(one.sample(seed=0) * units, other.sample(seed=0))


def test_on_a_log_scale_figures_are_in_the_users_units():
    found = released(np.exp(3 * NORMAL[:, :1]), (1e-9, 1e9), log=[0])
    assert np.log(found.quantile(0, [0.16, 0.5, 0.84])) == pytest.approx([-3, 0, 3], abs=0.3)


def test_two_columns_are_a_heat_map():
    found = released(NORMAL[:, :2])
    assert np.array_equal(found.sample(9, seed=0), found.heatmap.sample(9, seed=0))
    assert found.marginal(1).quantile(0, 0.84) == pytest.approx(1, abs=0.15)


def test_a_person_counts_once():
    rows = np.append(A[:2000], np.full(2000, 20))[:, None]
    found = released(rows, person=np.minimum(np.arange(4000), 2000))
    assert abs(found.count - 2001) <= found.count_error
    assert found.quantile(0, 0.9) < 2


def test_dask_gives_the_same_release():
    rows = NORMAL[:1500, :3]
    assert released(dask.array.from_array(rows, (400, 3))) == released(rows)


@pytest.mark.parametrize("adjacency", ["replace", "add-remove"])
@pytest.mark.parametrize(
    ("size", "way"), [(1, "sampled ids"), (2, "plain"), (3, "groups"), (3, "constant")]
)
def test_all_of_epsilon_is_spent(size, way, adjacency, monkeypatch):
    run_privately, tables = run.run_privately, []

    def watched(algorithm, *rest):
        return run_privately(lambda table: tables.append(table) or algorithm(table), *rest)

    monkeypatch.setattr(run, "run_privately", watched)
    given, keywords = (
        (NORMAL[:, :size].copy(), [(-5, 5)] * size, 1),
        {"adjacency": adjacency, "seed": 0},
    )
    if way == "sampled ids":
        monkeypatch.setattr(reference, "_SAMPLE_WORK", 500)
        keywords["person"] = np.arange(4000) // 2
    if way == "constant":
        given[0][:, 1:] = 0
    if way == "groups":
        by = np.arange(4000) // 3900
        dpwidth.by_group(dpwidth.distribution, *given, by=by, groups=[0, 1], **keywords)
    else:
        dpwidth.distribution(*given, **keywords)
    assert 0.9999 < tables[0].spent.under(adjacency) <= 1


@pytest.mark.parametrize(
    ("rows", "epsilon"),
    [
        (NORMAL[:0, :3], 1),
        (NORMAL[:1, :3], 0.001),
        (NORMAL[:40, :3], 1e300),
        (np.full((3000, 3), 50.0), 1),
        (np.full((3000, 1), 0.3), 1),
        (np.column_stack([A, A, -A]), 1),
    ],
    ids=["nobody", "one", "no noise", "a corner", "a point", "a line"],
)
def test_any_rows_give_a_release_that_can_be_read(rows, epsilon):
    found = released(rows, epsilon=epsilon)
    assert dpwidth.from_dict(found.to_dict()) == found
    assert ("No finding" in found.summary()) == found.too_few
    if len(rows) > 1000:
        assert found.quantile(0, 0.5) == pytest.approx(np.median(rows[:, 0]), abs=0.1)
