"""Heat maps that are given a mask or a population."""

import json
import pickle

import numpy as np
import pytest
import shapely

import dpwidth

UNIT = [(0, 1)] * 2
DEGREES = [(0, 20), (50, 70)]
# A coast with a lake, an island, and a road far thinner than any cell.
MASK = shapely.union_all(
    [
        shapely.Polygon([(0, 0), (0.55, 0), (0.3, 1), (0, 1)])
        - shapely.Point(0.2, 0.5).buffer(0.1),
        shapely.Point(0.8, 0.8).buffer(0.004),
        shapely.LineString([(0.6, 0.1), (0.95, 0.45)]).buffer(0.0005),
    ]
)


def towns(rows, seed):
    rng = np.random.default_rng(seed)
    middles = np.random.default_rng(0).uniform(0.1, 0.9, (150, 2))
    return rng.choice(middles, rows) + rng.normal(0, 0.004, (rows, 2))


def residents(places):
    return np.column_stack([places, np.full(len(places), 10)])


def range_error(found, cases):
    squares = shapely.buffer(shapely.points(cases[:200]), 0.012, cap_style="square")
    true = np.array([shapely.contains_xy(each, *cases.T).sum() for each in squares])
    return np.mean(abs(found.count_in(squares).people - true) / true)


@pytest.mark.parametrize("lonlat", [False, True])
def test_a_mask_moves_everyone_onto_it_and_drops_nobody(lonlat):
    bounds = DEGREES if lonlat else UNIT
    low, side = np.min(bounds, axis=1), np.ptp(bounds, axis=1)
    mask = shapely.transform(MASK, lambda places: low + side * places)
    points = low + side * np.random.default_rng(0).uniform(size=(3000, 2))
    found = dpwidth.heatmap(points, bounds, 1, within=mask, lonlat=lonlat, seed=1)
    assert found.count == dpwidth.heatmap(points, bounds, 1, lonlat=lonlat, seed=1).count
    assert found.people.sum() == pytest.approx(found.count, abs=1)

    sample = found.sample(20_000, seed=1)
    assert shapely.intersects_xy(mask, *sample.T).all()
    whole = shapely.box(*low, *low + side)
    areas = [whole, whole - mask, *mask.geoms, shapely.box(*low, *low + side / 3)]
    people, _, least, most = found.count_in(areas)
    shares = np.array([shapely.contains_xy(each, *sample.T).mean() for each in areas])
    assert people == pytest.approx(shares * found.count, abs=6)
    true = np.array([shapely.contains_xy(each, *points.T).sum() for each in areas])
    assert ((least <= true) & (true <= most)).all()

    [contour] = found.contours([0.99])
    edge = shapely.get_coordinates(shapely.segmentize(contour, contour.length / 5000))
    assert shapely.intersects_xy(mask, *found.domain.unprojected(edge).T.round(12)).all()
    assert found.within.area.buffer(1e-9).covers(contour)


def test_people_at_sea_go_to_the_nearest_land():
    islands = [shapely.box(0.1, 0.1, 0.2, 0.2), shapely.box(0.8, 0.8, 0.9, 0.9)]
    points = np.random.default_rng(0).normal([0.7, 0.6], 0.01, (2000, 2))
    found = dpwidth.heatmap(points, UNIT, 1, within=islands, seed=1)
    assert found.count_in(islands).people == pytest.approx([0, 2000], abs=25)
    assert found.sketch.density_at(points).max() == 0


def test_a_map_of_nobody_is_within_its_mask_too():
    for seed in range(3):
        found = dpwidth.heatmap([], UNIT, 1, within=MASK, population=[[0.5, 0.5, 9]], seed=seed)
        assert found.too_few
        assert found.risks.population.sum() == 9


@pytest.mark.parametrize(
    ("places", "most"),
    [(towns(20_000, 1), 0.8), (towns(20_000, 1)[:, ::-1], 1.2), (towns(20_000, 1) / 9, 1.2)],
    ids=["right", "mirrored", "elsewhere"],
)
def test_a_population_helps_if_it_is_right_and_does_little_harm_if_not(places, most):
    cases = towns(1000, 2)
    plain, given = (
        np.mean(
            [
                range_error(dpwidth.heatmap(cases, UNIT, 1, population=each, seed=s), cases)
                for s in range(2)
            ]
        )
        for each in (None, residents(places))
    )
    assert given < most * plain


def test_risks_show_an_outbreak_and_little_else():
    rng = np.random.default_rng(0)
    homes = rng.beta(2, 2, (50_000, 2))
    inside = (abs(homes - 0.375) < 0.125).all(axis=1)
    cases = homes[rng.uniform(size=len(homes)) < np.where(inside, 0.2, 0.08)]
    found = dpwidth.heatmap(cases, UNIT, 1, population=residents(homes), seed=1)
    assert found.population.sum() == pytest.approx(500_000)
    assert found.mean_rate == pytest.approx(len(cases) / 500_000, rel=0.01)
    assert np.nansum(found.relative_risk * found.population) == pytest.approx(500_000, rel=0.02)

    risks = found.risks
    assert 20 < len(risks.areas) < 400
    assert shapely.area(risks.areas).sum() == pytest.approx(1)
    hot = shapely.covers(shapely.box(0.25, 0.25, 0.5, 0.5), risks.areas)
    true = np.where(hot, 0.2, 0.08) * len(homes) / len(cases)
    assert ((risks.low <= true) & (true <= risks.high)).mean() > 0.88
    assert (risks.low[hot] > 1).mean() > 0.8
    assert (risks.low[~hot] > 1).mean() < 0.05


def test_a_thin_road_takes_its_population_into_its_window():
    frame = np.array([[0.8, 0.6], [-0.0006, 0.0008]])
    homes = np.random.default_rng(0).uniform(size=(20_000, 2)) @ frame + 0.1
    found = dpwidth.heatmap(homes[:5000], UNIT, 1, population=residents(homes), seed=1)
    assert found.window is not None
    assert np.nanmedian(found.risks.relative_risk) == pytest.approx(1, abs=0.15)
    assert shapely.area(found.risks.areas).sum() == pytest.approx(1)


@pytest.mark.parametrize("grouped", [False, True])
def test_a_saved_map_is_whole_and_has_its_mask_once(grouped, tmp_path):
    cases, known = towns(1500, 2), {"within": MASK, "population": residents(towns(9000, 1))}
    if grouped:
        by = np.arange(1500) % 2
        found = dpwidth.by_group(
            dpwidth.heatmap, cases, UNIT, 1, by=by, groups=[0, 1], seed=1, **known
        )
    else:
        found = dpwidth.heatmap(cases, UNIT, 1, seed=1, **known)
    found.save(tmp_path / "map.json")
    loaded = dpwidth.load(tmp_path / "map.json")
    assert loaded == found == pickle.loads(pickle.dumps(found))
    assert (tmp_path / "map.json").read_text().count('"area"') == 1
    one, other = (each[0] if grouped else each for each in (found, loaded))
    assert (one.sample(seed=1) == other.sample(seed=1)).all()


@pytest.mark.parametrize("field", ["population", "layout"])
@pytest.mark.parametrize(
    "damage", [lambda _: None, lambda x: x[1:], lambda x: np.negative(x).tolist()]
)
def test_a_damaged_population_is_refused(field, damage, tmp_path):
    saved = dpwidth.heatmap(towns(300, 2), UNIT, 1, population=[[0.5, 0.5, 9]], seed=1).to_dict()
    (tmp_path / "map.json").write_text(json.dumps(saved | {field: damage(saved[field])}))
    with pytest.raises(ValueError, match="population needs"):
        dpwidth.load(tmp_path / "map.json")
