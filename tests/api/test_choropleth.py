"""`choropleth`, and `counting` and `cap` for it and for `heatmap`."""

import pickle

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.geometry.shrinkage import shrunk

BOUNDS = [(0, 10), (0, 10)]
SQUARES = [shapely.box(x, y, x + 1, y + 1) for x in range(10) for y in range(10)]
EXACT = 1e6
OFFENCES = ["theft", "burglary", "assault", "arson"]


def in_squares(points, weights=None):
    return np.bincount(points.astype(int) @ [10, 1], weights, 100)


@pytest.fixture(scope="module")
def incidents():
    """Addresses with a long tail of incidents, each of one of four offences."""
    rng = np.random.default_rng(0)
    homes = rng.normal(5, 1.5, (8000, 2)).clip(0.01, 9.99)
    address = np.arange(8000).repeat(np.ceil(rng.pareto(1.6, 8000) * 2).astype(int))
    return homes[address], address, rng.choice(OFFENCES, len(address), p=[0.6, 0.25, 0.14, 0.01])


def by_offence(call, incidents, epsilon=1, seed=1, **keywords):
    points, address, offence = incidents
    if call is dpwidth.choropleth:
        keywords["districts"] = SQUARES
    keywords |= {"by": offence, "groups": OFFENCES, "person": address, "seed": seed}
    return dpwidth.by_group(call, points, BOUNDS, epsilon, **keywords)


def test_a_row_counts_once_in_the_first_district_that_holds_it():
    districts = [shapely.box(0, 0, 5, 5), shapely.box(4, 0, 8, 5), shapely.box(0, 5, 10, 20)]
    rows = [(4.5, 1), (2, 5), (0, 0), (8, 1), (10, 10), (9, 1), (11, 11)]
    found = dpwidth.choropleth(rows, BOUNDS, EXACT, districts=districts)
    assert found.counts.tolist() == found.low.tolist() == found.high.tolist() == [3, 1, 1]
    assert (found.count, found.elsewhere, found.cap) == (6, 1, 1)


@pytest.mark.parametrize(("adjacency", "scale"), [("replace", 2), ("add-remove", 1)])
def test_by_row_it_beats_laplace_noise_and_its_intervals_hold(adjacency, scale):
    """Of 4,000 intervals, under 94% hold with a chance below 1e-6."""
    rng = np.random.default_rng(1)
    points = rng.normal(5, 1.5, (5000, 2)).clip(0.01, 9.99)
    true, keywords = in_squares(points), {"districts": SQUARES, "adjacency": adjacency}
    runs = [dpwidth.choropleth(points, BOUNDS, 1, seed=seed, **keywords) for seed in range(40)]
    peer = abs(np.maximum(rng.laplace(true, scale, (400, 100)), 0) - true).mean()
    assert np.mean([abs(each.counts - true) for each in runs]) < peer
    assert np.mean([(each.low <= true) & (true <= each.high) for each in runs]) > 0.94
    noise = np.array([each.noisy - true for each in runs])
    assert abs(noise.mean()) < 0.1 * scale
    assert 0.8 * scale < abs(noise).mean() < 1.05 * scale
    assert all(abs(each.count - 5000) <= each.count_error for each in runs)


@pytest.mark.parametrize("call", [dpwidth.choropleth, dpwidth.heatmap])
def test_people_count_in_every_group_that_they_have_a_row_in(call, incidents):
    _, address, offence = incidents
    true = {name: len(set(address[offence == name])) for name in OFFENCES}
    assert by_offence(call, incidents, EXACT, cap=99).counts == pytest.approx(true, abs=1)
    for cap in (None, 1):
        found = by_offence(call, incidents, 5, cap=cap)
        assert all(
            abs(found.counts[name] - true[name]) <= found.count_errors[name] for name in true
        )
        assert (found["arson"].counting, found["arson"].assigned) == ("people", False)


@pytest.mark.parametrize("call", [dpwidth.choropleth, dpwidth.heatmap])
def test_rows_are_counted_up_to_the_cap(call, incidents):
    _, address, offence = incidents
    sizes = np.bincount(address)
    found = by_offence(call, incidents, EXACT, counting="rows", cap=6)
    weights = np.minimum(1, 6 / sizes)[address]
    assert found.counts == pytest.approx({n: weights[offence == n].sum() for n in OFFENCES}, abs=1)
    assert (found["theft"].cap, found["theft"].over_cap) == (6, (sizes > 6).sum())
    assert (found["theft"].epsilon, found["theft"].adjacency) == (EXACT, "replace")
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_chosen_cap_beats_laplace_noise_with_the_best_cap(incidents):
    points, address, offence = incidents
    rng, sizes = np.random.default_rng(2), np.bincount(address)[address]

    def table(cap):
        weights = np.minimum(1, cap / sizes)
        return np.array([in_squares(points, weights * (offence == name)) for name in OFFENCES])

    true = table(np.inf)
    peer = min(
        abs(np.maximum(rng.laplace(table(cap), 2 * cap, (5, 4, 100)), 0) - true).mean()
        for cap in (4, 6, 9, 13, 20, 30)
    )
    runs = [by_offence(dpwidth.choropleth, incidents, seed=s, counting="rows") for s in range(5)]
    assert (
        np.mean([abs([each.counts for each in run.values()] - true) for run in runs]) < 0.9 * peer
    )


@pytest.mark.parametrize("groups", [1, 3, 12])
@pytest.mark.parametrize("pattern", ["apart", "dense", "sparse", "wild"])
def test_shrinkage_does_no_harm_where_groups_share_no_pattern(pattern, groups):
    rng = np.random.default_rng(groups)
    shape = groups, 6000 // groups
    true = {
        "apart": 60 * (rng.integers(groups, size=shape[1]) == np.arange(groups)[:, None]),
        "dense": rng.integers(50, 5000, shape),
        "sparse": rng.poisson(9, shape) * (rng.uniform(size=shape) < 0.2),
        "wild": np.floor(rng.lognormal(2, 2, shape)),
    }[pattern]
    noisy = rng.laplace(true, 4.0)
    assert abs(shrunk(noisy, 4.0) - true).mean() < 1.005 * abs(np.maximum(noisy, 0) - true).mean()


def test_without_ids_or_groups_nobody_can_pass_a_cap_of_one(incidents):
    points, address, _ = incidents
    for keywords in ({"counting": "rows"}, {"person": address}):
        found = dpwidth.choropleth(points, BOUNDS, 1, districts=SQUARES, cap=9, **keywords)
        assert (found.cap, found.over_cap, found.noise) == (1, None, 2)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cap": 0}, "cap must be from 1 to 10,000"),
        ({"cap": 10_001}, "cap must be from 1 to 10,000"),
        ({"cap": 2.5}, "cap must be a whole number"),
        ({"counting": "incidents"}, "'people' or 'rows'"),
        ({"districts": []}, "district"),
        ({"districts": [shapely.box(20, 20, 30, 30)]}, "no district meets the bounds"),
    ],
)
def test_a_bad_argument_costs_nothing(keywords, message):
    budget = dpwidth.Budget(1)
    with pytest.raises((TypeError, ValueError), match=message):
        dpwidth.choropleth([(1, 1)], BOUNDS, 1, **{"districts": SQUARES} | keywords, budget=budget)
    assert budget.spent == 0


def test_a_table_past_the_limit_is_refused_before_the_charge():
    budget, groups = dpwidth.Budget(1), {"by": [0], "groups": range(10_000)}
    with pytest.raises(ValueError, match="can have 6,666 groups"):
        dpwidth.by_group(
            dpwidth.choropleth, [(1, 1)], BOUNDS, 1, districts=SQUARES * 3, budget=budget, **groups
        )
    assert budget.spent == 0
