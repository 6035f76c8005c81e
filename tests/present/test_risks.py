"""Rates, relative risks and hot spots in words, pictures and tables."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.cli import main
from dpwidth.present import report
from dpwidth.present.presenter import presenter
from dpwidth.releases.views import viewed

BOUNDS = [(0, 4), (40, 41)]
SQUARES = [shapely.box(x, 40, x + 1, 41) for x in range(4)]
RANDOM = np.random.default_rng(0)
HOMES = np.column_stack([RANDOM.uniform((0, 40), (3, 41), (12_000, 2)), np.full(12_000, 100)])
# The first square has half as many again as the second, and the third half as many.
CASES = np.concatenate(
    [RANDOM.uniform((x, 40), (x + 1, 41), (n, 2)) for x, n in enumerate((900, 600, 300))]
)
TERMS = {"lonlat": True, "seed": 1}


@pytest.fixture(scope="module")
def rates():
    people = [400_000, 400_000, 400_000, 0]
    return dpwidth.choropleth(CASES, BOUNDS, 1, districts=SQUARES, population=people, **TERMS)


@pytest.fixture(scope="module")
def scans():
    even = HOMES[:900, :2]
    by = ["skewed"] * len(CASES) + ["even"] * len(even)
    terms = {"by": by, "groups": ["skewed", "even"], "population": HOMES, **TERMS}
    return dpwidth.by_group(dpwidth.hotspots, np.vstack([CASES, even]), BOUNDS, 1, **terms)


def rows_of(release, path):
    release.save(path)
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_risk_is_drawn_about_one_and_grey_at_the_mean(rates):
    [fills] = presenter(rates).fills()
    assert fills.values == pytest.approx([1.5, np.nan, 0.5, np.nan], abs=0.03, nan_ok=True)
    assert fills.marked.tolist() == [True, False, False, False]
    panel, bar = rates.plot().axes
    assert (bar.get_yscale(), np.prod(bar.get_ylim())) == ("log", pytest.approx(1))
    assert "within the noise of the mean, or no population" in str(panel.get_legend().texts)


def test_show_chooses_rates_or_counts_and_changes_no_release(rates, tmp_path):
    [rate], [count] = (presenter(viewed(rates, show)).fills() for show in ("rate", "count"))
    assert rate.label == "rows per 100,000 people"
    assert rate.values[:3] == pytest.approx([225, 150, 75], abs=4)
    assert np.array_equal(count.values, rates.counts)
    assert viewed(rates, "rate").to_json() == rates.to_json()
    rates.save(tmp_path / "r.json")
    assert not main(f"plot {tmp_path}/r.json --show rate --out {tmp_path}/a.svg".split())
    assert rate.label in (tmp_path / "a.svg").read_text("utf-8")


def test_show_is_refused_where_it_means_nothing(rates, scans):
    for release, show, message in [
        (replace(rates, population=None), "rate", "made with a population"),
        (rates, "odds", "show must be"),
        (scans, "count", "for a choropleth or a heat map"),
    ]:
        with pytest.raises(ValueError, match=message):
            release.plot(show=show)


def test_the_table_and_the_words_have_the_rates(rates, tmp_path):
    first, *_, empty = rows_of(rates, tmp_path / "r.csv")
    for name, truth in [("rate_per_100k", 225), ("relative_risk", 1.5)]:
        assert float(first[f"{name}_low"]) <= truth <= float(first[f"{name}_high"]) < 1.04 * truth
        assert empty[name] == empty[f"{name}_low"] == ""
    assert first["population"] == "400000.0"
    assert "higher in 1 of 4 districts, and lower in 1" in rates.summary()
    assert f"district 0: {rates.relative_risk[0]:.2f} (" in rates.summary()
    assert "1,200,000 people" in report.page(rates)


def test_a_heat_map_is_drawn_and_mapped_by_zones_within_its_mask(tmp_path):
    mask = shapely.Polygon([(0, 40), (3, 40), (3, 40.6), (0, 41)])
    by, terms = ["all"] * len(CASES), {"population": HOMES, "within": mask, **TERMS}
    maps = dpwidth.by_group(
        dpwidth.heatmap, CASES, BOUNDS, 1, by=by, groups=["all", "nil"], **terms
    )
    found, nil = presenter(maps).fills()
    assert (found.relative, nil.title, np.isnan(nil.values).all()) == (
        True,
        "nil: too few to show",
        True,
    )
    assert shapely.union_all(found.areas).difference(maps["all"].within.area).area < 1
    assert not presenter(viewed(maps, "count")).fills()
    assert "mask is public input" in report.page(maps)

    maps.save(tmp_path / "m.geojson", show="count")
    features = json.loads((tmp_path / "m.geojson").read_text("utf-8"))["features"]
    [west] = [
        each["properties"]
        for each in features
        if each["properties"]["kind"] == "zone"
        and shapely.geometry.shape(each["geometry"]).contains(shapely.Point(0.2, 40.1))
    ]
    assert 1 < west["relative_risk"] <= west["relative_risk_high"]
    assert west["rate_per_100k"] == pytest.approx(150 * west["relative_risk"], rel=0.05)


def test_clusters_are_told_drawn_and_mapped(scans, tmp_path):
    first = scans["skewed"].clusters[0]
    assert f"relative risk {first.relative_risk:.2f}, p = 0.001" in scans.summary()
    assert "1" in [text.get_text() for text in scans.plot().axes[0].texts]
    feature = scans.__geo_interface__["features"][0]
    assert shapely.geometry.shape(feature["geometry"]).contains(shapely.Point(0.5, 40.5))
    own = feature["properties"]
    assert (own["group"], own["cluster"], own["observed"]) == ("skewed", 1, first.observed)
    page = report.page(scans["skewed"])
    assert "public input" in page
    assert "gamma" not in page


def test_to_find_none_is_a_result(scans, tmp_path):
    assert "Found: no significant cluster among about" in scans["even"].summary()
    last = rows_of(scans, tmp_path / "s.csv")[-1]
    assert (last["group"], last["cluster"], last["clusters"]) == ("even", "", "0")
    [feature] = scans["even"].__geo_interface__["features"]
    assert feature["geometry"] is None


def test_a_cluster_is_shown_however_few_the_cases(scans):
    assert "Cluster 1: " in replace(scans["skewed"], too_few=True).summary()
