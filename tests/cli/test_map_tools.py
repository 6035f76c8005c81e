"""From eastings and northings, by the command, to the files that map tools open."""

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.cli import main

geopandas = pytest.importorskip("geopandas")
rasterio = pytest.importorskip("rasterio")
pytest.importorskip("folium")

FLAGS = "--crs EPSG:2263 --bound x=9e5:1.1e6 --bound y=1e5:3e5 --epsilon 1 --seed 0"


@pytest.fixture
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).normal((1e6, 2e5), 15_000, (3000, 2))
    points = geopandas.GeoSeries(shapely.points(rows), crs=2263).to_crs(4326)
    points.to_file("points.gpkg")
    return points


def test_points_in_degrees_are_released_in_feet_and_go_out_to_every_tool(points, capsys):
    assert main(f"region points.gpkg {FLAGS} --out a.json --out a.tif".split()) == 0
    assert "US ft²" in capsys.readouterr().out
    region = dpwidth.load("a.json")
    assert region.contains(points).mean() == pytest.approx(0.95, abs=0.03)
    assert main(["plot", "a.json", "--out", "b.tif"]) == 0
    for name in ("a.tif", "b.tif"):
        with rasterio.open(name) as file:
            assert file.crs.to_epsg() == 2263
            assert file.read(1).sum() == pytest.approx(region.heatmap.count, abs=0.5)
    assert main(["explore", "a.json", "--out", "a.html"]) == 0
    assert "fetches" in capsys.readouterr().err
    with open("a.html", encoding="utf-8") as page:
        assert "95% region" in page.read()
    assert "leaflet" in region.explore().get_root().render()


def test_a_geotiff_of_a_shape_is_refused_before_the_rows_are_read(points, capsys):
    assert main(f"outline points.gpkg {FLAGS} --out a.tif".split()) == 1
    error = capsys.readouterr().err
    assert "holds a heat map" in error
    assert "confidential" not in error
