"""Groups in words, in a picture and on a map."""

import json

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.present import geojson, report
from dpwidth.present.kinds import groups
from dpwidth.present.text import caption

BOUNDS = [(0, 10), (40, 50)]
NAMES = ["$x$ <b>", 2020, "\x1b[31m"]
CENTRES = [(2, 42), (7, 47)]


def made(call, **keywords):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (8000, 2)) + CENTRES * 4000
    by = NAMES[:2] * 4000
    return dpwidth.by_group(call, points, BOUNDS, 2, by=by, groups=NAMES, seed=1, **keywords)


@pytest.fixture(scope="module")
def regions():
    return made(dpwidth.region, lonlat=True, person=range(8000))


def test_the_words_give_each_group_and_one_epsilon(regions):
    words = regions.summary()
    assert f"  2020: about {regions.counts[2020]:,} people (±" in words
    assert "  '\\x1b[31m': about" in words
    assert "\x1b" not in words
    assert words.count("too few") == 1
    assert words.count("epsilon = ") == words.count("Spent: epsilon = 2.") == 1
    assert "that chance is for each group" in words
    assert "Each person counts in one group only" in words


def test_the_caption_gives_the_weakest_promise(regions):
    least = min(regions[name].min_coverage for name in NAMES[:2])
    assert f"at least {int(1000 * least) / 10:g}% of the people counted in it" in caption(regions)
    assert "Except with probability 0.001 for each group, " in caption(regions)
    slabs = made(dpwidth.slab)
    assert f"at most {max(slabs[name].max_outside for name in NAMES[:2]):,} rows" in caption(slabs)


def test_one_groups_release_says_whom_it_is_about_even_when_saved_alone(regions, tmp_path):
    regions[2020].save(tmp_path / "one.json")
    alone = dpwidth.load(tmp_path / "one.json")
    assert (regions.in_group, alone.in_group, alone.heatmap.in_group) == (False, True, True)
    for text in (alone.summary(), caption(alone), report.page(alone)):
        assert "is about the people counted in it" in text
    assert "counted in this group" in alone.__geo_interface__["properties"]["guarantee"]


def test_no_two_names_have_one_label():
    assert len({groups.label(name) for name in (None, "(no group)")}) == 2


def test_a_name_that_cannot_be_saved_is_refused_before_the_charge():
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match="at most 300 digits"):
        dpwidth.by_group(dpwidth.width, [0], [(0, 1)], 1, by=[1], groups=[10**5000], budget=budget)
    assert budget.spent == 0


def test_each_feature_has_its_group_and_the_whole_epsilon(regions):
    features = regions.__geo_interface__["features"]
    for feature, name in zip(features, NAMES, strict=True):
        found = feature["properties"]
        assert (found["group"], found["too_few"]) == (name, name == NAMES[2])
        assert (found["epsilon"], found["adjacency"]) == (2, "replace")
        assert (feature["geometry"] is None) == found["too_few"]
        assert found["too_few"] or found["guarantee"].endswith("people counted in this group.")
    for feature, centre in zip(features, CENTRES, strict=False):
        shape = shapely.geometry.shape(feature["geometry"])
        assert shape.centroid.distance(shapely.Point(centre)) < 0.1


def test_each_cell_of_a_heat_map_has_its_group():
    maps = made(dpwidth.heatmap, lonlat=True)
    found = [each["properties"] for each in json.loads(geojson.dumps(maps))["features"]]
    assert {each["epsilon"] for each in found} == {2}
    for name in NAMES[:2]:
        people = sum(each.get("people", 0) for each in found if each["group"] == name)
        assert people == pytest.approx(maps.counts[name], abs=1)


def test_groups_of_numbers_have_no_map():
    with pytest.raises(ValueError, match="a width is a number with no place on a map"):
        geojson.dumps(made(dpwidth.width, lonlat=True))


def test_the_panels_share_their_axes(regions):
    panels = [axes for axes in regions.plot().axes if axes.get_title("left")]
    assert [axes.get_title("left") for axes in panels] == ["$x$ <b>", "2020", "'\\x1b[31m'"]
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in panels}) == 1


def test_a_picture_of_too_many_groups_says_which_it_shows(monkeypatch):
    monkeypatch.setattr(groups, "MOST_PANELS", 2)
    monkeypatch.setattr("dpwidth.present.drawing.picture.MOST_PANELS", 2)
    picture = made(dpwidth.width).plot()
    assert len(picture.axes) == 2
    assert any("the first 2 are shown" in text.get_text() for text in picture.texts)
