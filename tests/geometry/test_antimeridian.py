"""Which way round the globe a long edge goes."""

import geopandas
import numpy as np
import pytest
from shapely import Polygon, affinity, box

import dpwidth
from dpwidth.geometry.degrees import cut_at_antimeridian

BOTH_SIDES = box(178, 0, 180, 2) | box(-180, 0, -179, 2)
COAST = [(lon, -70) for lon in range(-180, 181, 30)]
WIDE = [(30, 40), (170, 40), (-170, 45), (-170, 70), (170, 70), (30, 80), (100, 43)]
CASES = {
    "a square": (box(178, 0, -179, 2), BOTH_SIDES),
    "corners on both names of the meridian": (
        Polygon([(178, 0), (180, 0), (-180, 0), (-179, 0), (-179, 2), (178, 2)]),
        BOTH_SIDES,
    ),
    "a hole on one side": (
        Polygon(box(178, 0, -179, 2).exterior, [box(-179.8, 0.5, -179.5, 1).exterior]),
        BOTH_SIDES - box(-179.8, 0.5, -179.5, 1),
    ),
    "from 0 to 360": (box(358, 0, 1, 2), box(-2, 0, 1, 2)),
    "around a pole": (Polygon([(-120, 85), (0, 85), (120, 85)]), box(-180, 85, 180, 90)),
    "up to a pole": (box(170, -90, -170, -80), box(170, -90, 180, -80) | box(-180, -90, -170, -80)),
    "a wide country": (
        Polygon(WIDE),
        (whole := Polygon([(lon % 360, lat) for lon, lat in WIDE])) & box(0, 0, 180, 90)
        | affinity.translate(whole & box(180, 0, 360, 90), -360),
    ),
}


@pytest.mark.parametrize(("given", "meant"), CASES.values(), ids=CASES)
def test_a_jump_in_longitude_goes_the_short_way(given, meant):
    assert (cut_at_antimeridian([given])[0] ^ meant).area < 1e-9


@pytest.mark.parametrize(
    "area",
    [
        box(-180, -90, 180, 90),
        box(-180, 10, 180, 11),
        Polygon([*COAST, (180, -90), (-180, -90)]),
        Polygon([*COAST, (180, -80), (-180, -80)]),
        Polygon([*COAST[2:], (180, -90), (-120, -90)]),
        BOTH_SIDES,
    ],
    ids=range(6),
)
def test_belts_and_polygons_that_are_cut_already_stay_as_they_are(area):
    assert cut_at_antimeridian([area])[0].equals(area)


def test_an_edge_that_could_go_either_way_is_refused():
    with pytest.raises(ValueError, match=r"has an edge .* either way round"):
        cut_at_antimeridian([box(-170, -80, 170, 80)])


def test_a_cell_across_the_antimeridian_counts_its_own_people():
    crowd = np.random.default_rng(0).uniform([179.3, -17.2], [180.3, -16.4], (3000, 2))
    heatmap = dpwidth.heatmap(crowd, [(177, -177), (-19, -15)], 1, lonlat=True, seed=0)
    cells = [box(179, -17.6, -179.4, -16), box(179.8, -17.6, -179.4, -16)]
    for given in (cells, geopandas.GeoSeries(cells, crs=4326)):
        assert heatmap.count_in(given).people == pytest.approx([3000, 1500], abs=80)
