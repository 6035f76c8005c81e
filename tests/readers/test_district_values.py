"""Districts from memory keep their fields, are stored whole, and come onto a map's plane."""

import datetime
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import shapely

from dpwidth.geometry import districts as limits
from dpwidth.geometry.districts import Districts
from dpwidth.present.district_tables import content, table
from dpwidth.readers.districts import districts_from
from dpwidth.terms.bounds import Domain

HALVES = [shapely.box(10, 50, 11, 52), shapely.box(11, 50, 13, 52)]
PLAIN = Domain.checked([(10, 12), (50, 52)])


@pytest.fixture
def frame():
    pandas, geopandas = map(pytest.importorskip, ("pandas", "geopandas"))
    fields = {
        "code": pandas.array([2**60 + 1, None], "Int64"),
        "name": pandas.Categorical(["=a", None]),
        "day": [datetime.date(2024, 1, 2), None],
        "rate": [np.inf, np.nan],
        "tags": [["a", 1], {"b": None}],
    }
    index = pandas.Index(["007", "008"], name="key")
    return geopandas.GeoDataFrame(fields, geometry=HALVES, index=index, crs=4326)


def test_a_frame_is_stored_and_written_with_its_own_values(frame):
    given = districts_from(frame)
    loaded = Districts.from_dict(json.loads(json.dumps(given.to_dict(), allow_nan=False)))
    assert loaded == given == pickle.loads(pickle.dumps(given))
    assert loaded.shapes.tolist() == HALVES
    areas = table(loaded, PLAIN, {"n": [[1, 2], [3, 4]]}, {"name": ["x", "y"]})
    assert content(areas, ".csv").decode().splitlines()[:4] == [
        "key,code,name,day,rate,tags,name_,n",
        f'007,{2**60 + 1},\'=a,2024-01-02,inf,"[""a"", 1]",x,1',
        '008,,,,,"{""b"": null}",x,2',
        f'007,{2**60 + 1},\'=a,2024-01-02,inf,"[""a"", 1]",y,3',
    ]
    features = json.loads(content(areas, ".geojson"))["features"]
    assert [each["properties"]["tags"] for each in features] == [["a", 1], {"b": None}] * 2


@pytest.mark.parametrize(
    "damage",
    [{"shapes": ["AAAA", "!"]}, {"shapes": [None, None]}, {"crs": 4326}, {"shapes": []}],
)
def test_damaged_stored_districts_are_refused(frame, damage):
    with pytest.raises(TypeError):
        Districts.from_dict(districts_from(frame).to_dict() | damage)


def test_polygons_need_no_extra():
    script = (
        "import sys, shapely; sys.modules.update(geopandas=None, pyogrio=None, pyarrow=None);"
        "from dpwidth.readers.districts import districts_from as read;"
        "import dpwidth.present.districts; print(len(read([shapely.box(0, 0, 1, 1)])))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def test_areas_are_mended_and_cut_to_the_bounds():
    bow_tie = shapely.Polygon([(10, 50), (12, 52), (12, 50), (10, 52)])
    given = districts_from([*HALVES, bow_tie, shapely.box(0, 0, 1, 1)])
    assert shapely.area(given.on_plane(PLAIN)).tolist() == [2, 2, 2, 0]
    assert given.on_plane(PLAIN, margin=0.25)[1].bounds == (11, 50, 12.5, 52)


def test_too_many_districts_or_corners_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="at most 250,000"):
        districts_from(HALVES * 125_001)
    monkeypatch.setattr(limits, "MOST_CORNERS", 9)
    with pytest.raises(ValueError, match="10 corners"):
        districts_from(HALVES)
