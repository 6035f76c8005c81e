"""Whole releases in longitude and latitude, from Python and from the command."""

import json
import shlex
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

import dpwidth
from dpwidth.cli import main
from dpwidth.present.presenter import presenter
from dpwidth.present.text import caption
from dpwidth.readers.frames import coordinates

GEOD = Geod(ellps="WGS84")
ROOT = Path(__file__).parents[2]
DATA = ROOT / "examples" / "data"
PACIFIC = [(160, -170), (-30, -10)]
FLAGS = "--lonlat --bound longitude=160:-170 --bound latitude=-30:-10 --epsilon 5 --seed 1"


def strip(lon, lat, bearing):
    """3,000 places within 5 km of a geodesic that runs 300 km each way, some at its very edges."""
    along, across = np.random.default_rng(0).uniform(-1.05, 1.05, (2, 3000)).clip(-1, 1)
    ones = np.ones(3000)
    lon, lat, back = GEOD.fwd(lon * ones, lat * ones, bearing * ones, along * 300e3)
    return np.column_stack(GEOD.fwd(lon, lat, back + 90, across * 5e3)[:2])


STRIP = strip(180, -20, 70)
FRAME = geopandas.GeoDataFrame(
    {"who": np.arange(3000) // 2}, geometry=shapely.points(STRIP), crs=4326
)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(STRIP, columns=["longitude", "latitude"]).assign(who=FRAME.who)
    table.to_csv("a.csv", index=False)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


@pytest.mark.parametrize(
    ("name", "bounds"), [("italy", [(0, 30), (30, 50)]), ("japan", [(120, 155), (20, 50)])]
)
def test_lengths_agree_with_geodesics_within_the_distortion(name, bounds):
    places = pd.read_csv(DATA / f"{name}_places.csv").to_numpy()
    options = {"lonlat": True, "gamma": 0.001, "seed": 1}
    slab = dpwidth.slab(places, bounds, 1000, **options)
    # Cross the slab from each of 50 places, and measure the crossings on the ground.
    flat = np.column_stack(coordinates(places[:: len(places) // 50], slab.domain))
    near, far = (
        slab.domain.unprojected(flat + np.outer(edge - flat @ slab.direction, slab.direction))
        for edge in (slab.low, slab.high)
    )
    assert abs(slab.width / GEOD.inv(*near.T, *far.T)[2] - 1).max() <= slab.distortion

    # The width of the places it holds, by geodesics from their middle and no code of ours.
    held = places[slab.contains(places)]
    assert len(places) - len(held) <= slab.max_outside
    azimuth, _, metres = GEOD.inv(*np.broadcast_to(held.mean(axis=0), held.shape).T, *held.T)
    turns = np.radians(azimuth[:, None] - np.arange(0, 180, 0.25))
    width = np.ptp(metres[:, None] * np.cos(turns), axis=0).min()
    assert slab.width == pytest.approx(width, rel=slab.distortion + slab.gamma)


@pytest.mark.parametrize(
    ("middle", "bounds"),
    [
        ((180, -20), [(170, -170), (-30, -10)]),
        ((0, 89), [(-180, 180), (80, 90)]),
        ((10, 60), [(0, 20), (55, 65)]),
    ],
)
def test_a_strip_gives_its_width_in_metres_and_its_bearing(middle, bounds):
    places = strip(*middle, 70)
    slab = dpwidth.slab(places, bounds, 100, lonlat=True, gamma=0.001, seed=1)
    assert slab.width == pytest.approx(10e3, rel=slab.distortion + 2 * slab.gamma)
    box = dpwidth.box(places, bounds, 100, lonlat=True, gamma=0.001, seed=1)
    assert box.widths == pytest.approx([10e3, 600e3], rel=box.distortion + 2 * box.gamma)
    assert box.bearing == pytest.approx(70, abs=0.5)
    if middle[1] < 80:
        assert slab.bearing == pytest.approx(70, abs=0.5)


def test_a_geodataframe_in_any_crs_gives_the_same_release():
    options = {"lonlat": True, "seed": 1}
    expected = dpwidth.slab(STRIP, PACIFIC, 5, person=FRAME.who, **options)
    moved = FRAME.to_crs(3832)
    assert dpwidth.slab(moved, PACIFIC, 5, person="who", **options) == expected
    assert dpwidth.slab(moved.geometry, PACIFIC, 5, person=FRAME.who, **options) == expected
    assert (expected.contains(moved) == expected.contains(STRIP)).all()
    with pytest.raises(ValueError, match="lonlat=True"):
        dpwidth.slab(moved, [(0, 1), (0, 1)], 1)
    with pytest.raises(ValueError, match="set_crs"):
        dpwidth.slab(moved.geometry.set_crs(None, allow_override=True), PACIFIC, 1, **options)


def test_geo_interface_is_there_only_for_shapes_on_the_globe():
    found = dpwidth.describe(STRIP, PACIFIC, 1, lonlat=True, seed=1)
    assert list(geopandas.GeoDataFrame.from_features(found).kind) == ["box", "outline", "region"]
    assert shapely.geometry.shape(found.outline).is_valid
    cells = geopandas.GeoDataFrame.from_features(found.density)
    assert list(cells["count"]) == found.density.counts.ravel().tolist()
    frame = shapely.geometry.shape(found.outline.box)
    assert cells.union_all().area == pytest.approx(frame.area, 1e-3)
    assert not hasattr(found.diameter, "__geo_interface__")
    assert not hasattr(dpwidth.slab([], [(0, 1), (0, 1)], 1, seed=1), "__geo_interface__")


def test_a_fattening_goes_back_to_degrees():
    fattening = dpwidth.fatten(STRIP, PACIFIC, 5, lonlat=True, seed=1)
    assert fattening.inverse_transform(fattening.transform(STRIP)) == pytest.approx(STRIP)


@pytest.mark.parametrize("command", ["slab", "box", "outline", "fatten", "describe"])
def test_the_command_writes_geojson_that_covers_what_contains_accepts(run, command):
    status, out, _ = run(f"{command} a.csv {FLAGS} --person row --out r.json --out r.geojson")
    assert status == 0
    assert "on the ground by at most 1.2%" in out
    assert "columns' units" not in out
    release = dpwidth.load("r.json")
    for _, feature in geopandas.read_file("r.geojson").iterrows():
        part = release if feature.kind == command else getattr(release, feature.kind)
        assert feature.geometry.is_valid
        assert feature.max_outside == part.max_outside
        assert "NOT PRIVATE" in feature.warning
        assert shapely.intersects_xy(feature.geometry, *STRIP[part.contains(STRIP)].T).all()
    assert run("plot r.json --out again.geojson")[0] == 0
    assert Path("again.geojson").read_text() == Path("r.geojson").read_text()


def test_every_kind_of_file_gives_the_same_release(run):
    FRAME.to_file("a.geojson", COORDINATE_PRECISION=17)
    FRAME.to_file("a.gpkg", layer="homes")
    FRAME.to_parquet("a.parquet")
    tracks = (
        f'<rte><name>{row // 2}</name><rtept lon="{lon!r}" lat="{lat!r}"/></rte>'
        for row, (lon, lat) in enumerate(STRIP.tolist())
    )
    Path("a.gpx").write_text(f"<gpx>{''.join(tracks)}</gpx>")
    status, expected, _ = run(f"slab a.csv {FLAGS} --person who --json")
    assert status == 0
    assert json.loads(expected)["bearing"] == pytest.approx(71.6, abs=1)  # At 175° E.
    for file in ("a.geojson", "a.gpkg --layer homes", "a.parquet"):
        assert run(f"slab {file} {FLAGS} --person who --json")[1] == expected
    named = run(f"slab a.gpx {FLAGS} --person name --json")[1]
    assert json.loads(named) == json.loads(expected) | {"person": "name"}


@pytest.mark.parametrize("command", ["slab", "width", "diameter"])
def test_the_command_reports_metres_on_a_named_projection(run, command):
    status, out, _ = run(f"{command} a.csv {FLAGS} --person row --crs EPSG:3832 --out r.json")
    release = dpwidth.load("r.json")
    assert (status, release.to_dict()["crs"]) == (0, "EPSG:3832")
    assert f"{release.diameter if command == 'diameter' else release.width:,.0f} m" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"width a.csv {FLAGS} --out r.geojson", "no place on a map"),
        ("box a.csv --bound longitude=0:9 --epsilon 1 --out r.geojson", "--lonlat"),
        (f"slab a.csv {FLAGS} --person who --column longitude=2 --column latitude=1", "wrong way"),
        ("slab a.csv --lonlat --bound latitude=0:9 --bound longitude=0:9 --epsilon 1", "wrong way"),
        ("slab a.csv --lonlat --bound lon=-180:180 --bound lat=-90:90 --epsilon 1", "--crs"),
        (f"slab a.csv {FLAGS} --layer homes", "leave --layer out"),
        (f"slab a.csv {FLAGS} --format gpx --scheduler unused", "omit --scheduler"),
        (f"slab a.csv {FLAGS} --method paper --scheduler unused", "omit --scheduler"),
    ],
)
def test_a_refusal_is_one_line_and_spends_nothing(run, line, message):
    ledger = dpwidth.Ledger.create("study.ledger", 10)
    status, out, err = run(f"{line} --ledger study.ledger")
    assert (status, out, len(err.splitlines()), ledger.spent) == (1, "", 1, 0)
    assert message in err
    assert not Path("r.geojson").exists()


def test_a_picture_states_the_bearing_and_the_distortion():
    east = np.column_stack([np.linspace(9, 11, 2000), np.zeros(2000)])
    slab = dpwidth.slab(east, [(0, 20), (-10, 10)], 1, lonlat=True, seed=0)
    assert presenter(slab).title().endswith("at bearing 90°")
    assert f"at most {100 * slab.distortion:.3g}%" in caption(slab)
