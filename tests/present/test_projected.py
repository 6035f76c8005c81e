"""Releases in eastings and northings line up with the world."""

import json

import numpy as np
import pyproj
import pytest
import shapely

import dpwidth
from dpwidth.present.basemap import boundaries
from dpwidth.readers.geo import read_batches
from dpwidth.releases.printing import area_text, length_text
from dpwidth.terms.bounds import Domain

geopandas = pytest.importorskip("geopandas")

LEEDS = {"x": (390_000, 470_000), "y": (395_000, 475_000)}
NEW_YORK = [(9e5, 1.1e6), (1e5, 3e5)]
#: A system, bounds in it, and the middle and the spread of some rows.
PLACES = {
    "another datum": (27700, list(LEEDS.values()), (430_000, 435_000), 5000),
    "feet": (2263, NEW_YORK, (1e6, 2e5), 17_000),
    "antimeridian": (3460, [(1.5e6, 2.6e6), (3.6e6, 4.4e6)], (2.13e6, 4e6), 50_000),
    "pole": (3031, [(-3e6, 3e6)] * 2, (0, 0), 400_000),
}


def released(call, place):
    crs, bounds, middle, spread = PLACES[place]
    rows = np.random.default_rng(0).normal(middle, spread, (1500, 2))
    return call(rows, bounds, 1, crs=crs, seed=0), rows


def in_degrees(crs, rows):
    return pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(*np.transpose(rows))


@pytest.mark.parametrize("place", PLACES)
def test_geojson_is_in_degrees_and_holds_the_same_rows(place):
    box, rows = released(dpwidth.box, place)
    rows = rows.mean(axis=0) + 2 * (rows - rows.mean(axis=0))
    area = shapely.geometry.shape(box.__geo_interface__["geometry"])
    assert area.is_valid
    assert 0.2 < box.contains(rows).mean() < 0.9
    assert (shapely.intersects_xy(area, *in_degrees(box.crs, rows)) == box.contains(rows)).all()


def test_cells_keep_their_place_in_every_file(tmp_path):
    heatmap, _ = released(dpwidth.heatmap, "feet")
    heatmap.save(tmp_path / "a.gpkg")
    heatmap.save(tmp_path / "a.geojson")
    own, degrees = (geopandas.read_file(tmp_path / name) for name in ("a.gpkg", "a.geojson"))
    assert own.crs == heatmap.to_geopandas().crs == "EPSG:2263"
    assert own.centroid.distance(degrees.to_crs(2263).centroid).max() < 10


@pytest.mark.parametrize(
    ("place", "land", "sea"),
    [("feet", (-73.85, 40.72), (-74.05, 40.66)), ("antimeridian", (179.3, -16.6), (-179.5, -17.5))],
)
def test_the_atlas_is_drawn_in_the_user_s_system(place, land, sea):
    heatmap, _ = released(dpwidth.heatmap, place)
    axes = heatmap.plot().axes[0]
    [ground] = (patch for patch in axes.patches if patch.get_gid() == "backdrop-land")
    project = pyproj.Transformer.from_crs(4326, heatmap.crs, always_xy=True).transform
    assert ground.get_path().contains_point(project(*land))
    assert not ground.get_path().contains_point(project(*sea))
    assert axes.get_xlabel() == f"easting ({'US ft' if place == 'feet' else 'm'})"


def test_a_basemap_is_reprojected_unless_it_names_no_system():
    domain, square = Domain.checked(LEEDS, crs=27700), shapely.box(42e4, 42e4, 44e4, 44e4)
    own = geopandas.GeoSeries([square], crs=27700)
    for given in (square, own, own.to_crs(4326), own.to_crs(3857)):
        [placed] = boundaries(given, domain)
        assert placed.hausdorff_distance(square) < 20
    with pytest.raises(ValueError, match="none of the basemap"):
        boundaries(geopandas.GeoSeries([shapely.box(100, 0, 101, 1)], crs=4326), domain)
    with pytest.raises(ValueError, match="made with --lonlat or --crs"):
        boundaries(own.to_crs(4326), Domain.checked(LEEDS))


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("a.gpkg", 27700),
        ("a.gpkg", 3857),
        ("a.shp", None),
        ("a.geojson", 4326),
        ("a.parquet", 4326),
    ],
)
@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_file_of_points_is_read_in_the_user_s_system(tmp_path, name, crs):
    rows = np.array([[430_000.0, 435_000], [400_000, 460_000]])
    points = geopandas.GeoDataFrame(geometry=shapely.points(rows), crs=crs and 27700)
    points = points.to_crs(crs) if crs else points
    (points.to_parquet if "parquet" in name else points.to_file)(tmp_path / name)
    batches = read_batches(str(tmp_path / name), ["x", "y"], None, lonlat=False, crs="EPSG:27700")
    assert pytest.approx(rows, abs=0.05) == np.hstack([batch.columns for batch in batches]).T


def test_one_feature_s_system_does_not_change_how_another_is_read(tmp_path):
    def read(*points):
        features = [{"type": "Feature", "geometry": {"type": "Point", **each}} for each in points]
        (path := tmp_path / "a.geojson").write_text("\n".join(map(json.dumps, features)))
        [batch] = read_batches(str(path), ["x", "y"], None, lonlat=False, crs="EPSG:27700")
        return np.transpose(batch.columns)

    usual, grid = {"coordinates": [-1.5, 53.8]}, {"coordinates": [430_000, 435_000]}
    found = read(grid | {"crs": "EPSG:27700"}, grid, usual)
    assert (found[0] == grid["coordinates"]).all()
    assert np.isnan(found[1]).all()
    assert (found[2] == read(usual)[0]).all()


def test_sizes_name_their_true_unit():
    feet = Domain.checked(NEW_YORK, crs=2263)
    mercator = Domain.checked([(-2e5, -1e5), (7e6, 7.1e6)], crs=3857)
    assert length_text(52_800, feet) == "52,800 US ft"
    assert area_text(5280**2, feet) == "27,900,000 US ft² (2.59 km²)"
    assert area_text(3e6, mercator) == "3 km² on the map"
    assert length_text(3000, Domain.checked(LEEDS, crs=27700)) == "3 km"
