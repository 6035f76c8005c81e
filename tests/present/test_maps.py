"""Pictures on the globe, the atlas under them, and the user's own boundaries."""

import json
import shutil
import zipfile

import geopandas
import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar
from pyproj import Geod

import dpwidth
from dpwidth.geometry import atlas
from dpwidth.present.basemap import boundaries
from dpwidth.present.presenter import presenter

from support.written import box_at, releases

ITALY, FIJI = [(0, 30), (30, 50)], [(170, -170), (-25, -10)]
DISTRICT = shapely.box(12, 41, 13, 42)


def panel(release, **options):
    picture = release.plot(**options)
    picture.draw_without_rendering()
    return picture.axes[0]


def edge(axes):
    [patch] = [patch for patch in axes.patches if patch.get_gid() == "area"]
    return patch.get_path()


def labels(axis):
    low, high = axis.get_view_interval()
    return [
        tick.label1.get_text() for tick in axis.get_major_ticks() if low < tick.get_loc() < high
    ]


def notes(axes):
    return " ".join(text.get_text() for text in axes.texts)


def test_the_atlas_is_small_credited_and_true():
    assert atlas.FILE.stat().st_size < 1_000_000
    assert "Natural Earth" in atlas.FILE.with_name("CREDIT.txt").read_text()
    land, borders = atlas.atlas()
    ashore = [(12.5, 41.9), (-95.4, 29.8), (178, -17.8), (-179, 67.5), (0, -89), (28.2, -29.6)]
    at_sea = [(12, 40), (0, 89), (180, 0), (51, 42)]
    found = [shapely.contains_xy(land, *place).any() for place in ashore + at_sea]
    assert found == [True] * len(ashore) + [False] * len(at_sea)
    assert shapely.dwithin(borders, shapely.Point(-110, 49), 0.02).any()


@pytest.mark.parametrize("crs", [None, "EPSG:3035"])
def test_a_map_is_in_degrees_with_north_up_and_true_proportions(crs):
    box = box_at(12, 42, ITALY, crs=crs)
    axes = panel(box)
    corners = box.domain.unprojected(box.corners)
    assert (
        shapely.distance(shapely.LineString(edge(axes).vertices), shapely.points(corners)).max()
        < 1e-4
    )
    assert axes.get_aspect() == pytest.approx(1 / np.cos(np.radians(42)), rel=0.01)
    assert "12°E" in labels(axes.xaxis)
    assert "42°N" in labels(axes.yaxis)
    assert "Natural Earth" in notes(axes)


@pytest.mark.parametrize(("side", "unit"), [(2e5, "km"), (300, "m")])
def test_the_scale_bar_is_as_long_as_it_says(side, unit):
    axes = panel(box_at(12, 45, ITALY, sides=(side, side)))
    [bar] = axes.findobj(AnchoredSizeBar)
    number, named = bar.txt_label.get_text().split()[:2]
    degrees = bar.size_bar.get_children()[0].get_width()
    metres = Geod(ellps="WGS84").inv(12, 45, 12 + degrees, 45)[2]
    assert named == unit
    assert metres == pytest.approx(float(number) * {"km": 1000, "m": 1}[unit], rel=0.005)
    # On a map of a few streets the atlas's coast would be in the wrong place.
    assert ("Natural Earth" in notes(axes)) == (unit == "km")


@pytest.mark.parametrize(("lat", "bounds"), [(-17, FIJI), (65, [(-180, 180), (60, 90)])])
def test_the_antimeridian_leaves_no_tear_and_no_seam(lat, bounds):
    axes = panel(box_at(180, lat, bounds))
    assert np.ptp(axes.get_xlim()) < 20
    assert "180°" in labels(axes.xaxis)
    assert labels(axes.xaxis)[0].endswith("E")
    assert labels(axes.xaxis)[-1].endswith("W")
    path = edge(axes)
    assert np.ptp(path.vertices[:, 0]) < 10
    on_cut = abs(path.vertices[:, 0]) == 180
    assert not (on_cut[:-1] & on_cut[1:] & (path.codes[1:] == path.LINETO)).any()


@pytest.mark.parametrize(("pole", "side"), [(90, "N"), (-90, "S")])
def test_a_shape_around_a_pole_is_seen_from_above(pole, side):
    box = box_at(0, pole, [(-180, 180), sorted([pole, pole * 2 / 3])], sides=(2e6, 2e6))
    axes = panel(box)
    kilometres = np.hypot(*edge(axes).vertices.T)
    assert kilometres.max() == pytest.approx(1414, rel=0.05)
    assert f"80°{side}" in notes(axes)
    assert "90°W" in notes(axes)


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.fgb", "a.gdb"])
def test_a_basemap_in_any_crs_takes_the_place_of_the_atlas(tmp_path, name):
    frame = geopandas.GeoDataFrame(geometry=[DISTRICT], crs=4326).to_crs(3035)
    frame.to_file(tmp_path / name)
    axes = Figure().subplots()
    box_at(12, 42, ITALY).plot(ax=axes, basemap=tmp_path / name)
    extents = axes.patches[1].get_path().get_extents().extents
    np.testing.assert_allclose(extents, DISTRICT.bounds, atol=1e-6)
    assert "Natural Earth" not in notes(axes)


def test_a_basemap_has_every_layer_each_from_its_own_crs(tmp_path):
    (folder := tmp_path / "shapes").mkdir()
    road, town = shapely.LineString([(10, 40, 5), (11, 44, 7)]), shapely.Point(12, 42)
    for name, shapes, crs in [
        ("a", [DISTRICT], 3035),
        ("b", [road, None], 4326),
        ("c", [town], 4326),
    ]:
        layer = geopandas.GeoSeries(shapes, crs=4326).to_crs(crs)
        layer.to_file(tmp_path / "all.gpkg", layer=name)
        layer.to_file(folder / f"{name}.shp")
    layer[:0].to_file(tmp_path / "all.gpkg", layer="empty")
    for path in (tmp_path / "all.gpkg", folder, shutil.make_archive(folder, "zip", folder)):
        found = sorted(shapely.bounds(boundaries(path, box_at(12, 42, ITALY).domain)).tolist())
        np.testing.assert_allclose(found, [road.bounds, DISTRICT.bounds], atol=1e-6)


def test_a_basemap_may_be_a_bare_line_in_geojson_but_not_in_an_unknown_crs(tmp_path):
    line, domain = (
        '{"type": "LineString", "coordinates": [[10, 40], [11, 44]]}',
        box_at(12, 42, ITALY).domain,
    )
    (path := tmp_path / "a.json").write_text(line)
    assert boundaries(path, domain)[0].bounds == (10, 40, 11, 44)
    crs = '{"properties": {"name": "nowhere"}}'
    path.write_text(f'{{"type": "Feature", "crs": {crs}, "geometry": {line}}}')
    with pytest.raises(ValueError, match="unknown CRS"):
        boundaries(path, domain)


LAKESIDE = shapely.Polygon(
    [(10, 40), (13, 40), (13, 44), (10, 44)], [[(11, 41), (12, 41), (12, 42)]]
)
ROAD = shapely.LineString([(10, 40), (13, 40), (13, 44)])
TOPOLOGY = {
    "type": "Topology",
    "transform": {"scale": [0.5, 1], "translate": [10, 40]},
    "arcs": [
        [[0, 0], [6, 0], [0, 4]],
        [[0, 0], [0, 4], [6, 0]],
        [[2, 1], [2, 0], [0, 1], [-2, -1]],
        [[1, 1], [0, 0]],
    ],
    "objects": {
        "land": {
            "type": "GeometryCollection",
            "geometries": [
                {"type": "MultiPolygon", "arcs": [[[0, -2], [2]], [[3]]]},
                {"type": None},
            ],
        },
        "road": {"type": "LineString", "arcs": [0]},
    },
}
KML = """<kml xmlns="http://www.opengis.net/kml/2.2"><Folder xsi:schemaLocation="a b">
<Placemark><MultiGeometry><Polygon>
<innerBoundaryIs><LinearRing><coordinates>11,41 12,41 12,42 11,41</coordinates></LinearRing>
</innerBoundaryIs><outerBoundaryIs><LinearRing><coordinates>
10,40,0 13,40,0 13,44,0 10,44,0 10,40,0</coordinates></LinearRing></outerBoundaryIs></Polygon>
<Point><coordinates>12,42</coordinates></Point></MultiGeometry></Placemark></Folder>
<NetworkLink><Link><href>other.kml</href></Link></NetworkLink><Placemark>
<LineString><coordinates>10, 40 13, 40 13, 44</coordinates></LineString></Placemark></kml>"""
TEXTS = {
    "a.kml": KML,
    "a.json": json.dumps(TOPOLOGY),
    "a.topojson": json.dumps(TOPOLOGY),
    "a.geojson": shapely.to_geojson(shapely.GeometryCollection([LAKESIDE, ROAD])),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_basemap_may_be_kml_or_topojson_and_zipped_and_no_link_is_followed(name, tmp_path):
    (tmp_path / name).write_text(TEXTS[name])
    (tmp_path / "other.kml").write_text(KML)
    zipped = tmp_path / ("a.kmz" if name == "a.kml" else "a.zip")
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(f"maps/{name}", TEXTS[name])
        archive.writestr(f"__MACOSX/._{name}", b"\x00\xff")
        archive.writestr("about.json", "{}")
    domain = box_at(12, 42, ITALY).domain
    for path in (tmp_path / name, zipped):
        line, area = sorted(boundaries(path, domain), key=shapely.area)
        assert line.equals(ROAD)
        assert area.equals(LAKESIDE)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.kml", KML.replace("13,44,0", "13,5,44,5"), "damaged: export"),
        ("a.kml", KML.replace("13,44,0", "nan,44"), "damaged: export"),
        ("a.kml", KML[:-9], "well-formed"),
        ("a.kmz", KML, "get a whole copy"),
        ("a.json", json.dumps(TOPOLOGY | {"arcs": []}), "damaged: export"),
        ("a.json", json.dumps(TOPOLOGY | {"objects": 3}), "damaged: export"),
        (
            "a.json",
            json.dumps(TOPOLOGY | {"arcs": [[[0, 0]] * 10**4]}).replace("[0]}", f"{[0] * 10**4}}}"),
            "corners: simplify",
        ),
        ("a.json", "[]", "give KML, TopoJSON, GeoJSON"),
        ("a.gml", "<FeatureCollection/>", "give GeoJSON"),
    ],
    ids=lambda value: value[:15],
)
def test_a_basemap_that_cannot_be_read_says_what_to_do(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"basemap: .*{cause}"):
        boundaries(tmp_path / name, box_at(12, 42, ITALY).domain)


@pytest.mark.parametrize(("east", "crs"), [(181, 4326), (-179, 4326), (181, 3460)])
def test_a_basemap_may_cross_the_antimeridian(east, crs):
    island = geopandas.GeoSeries([shapely.box(179, -18, east, -17)], crs=4326).to_crs(crs)
    found = sorted(shapely.bounds(boundaries(island, box_at(180, -17, FIJI).domain)).tolist())
    np.testing.assert_allclose(found, [[-180, -18, -179, -17], [179, -18, 180, -17]], atol=1e-3)


def test_off_the_globe_a_basemap_is_in_the_columns_units():
    axes = releases(2, units=(2, 3))["box"].plot(basemap=[shapely.box(0, 0, 1, 2)]).axes[0]
    assert [0, 0, 1, 2] in [
        patch.get_path().get_extents().extents.tolist() for patch in axes.patches
    ]


@pytest.mark.parametrize(
    ("basemap", "cause"),
    [
        (shapely.points([[12, 42], [13, 41]]), "no lines or polygons"),
        (shapely.box(100, 0, 101, 1), "none of the basemap lies within the bounds"),
        (shapely.box(4e6, 2e6, 5e6, 3e6), "not longitude and latitude"),
        ("absent.geojson", "basemap: there is no file"),
        (__file__, "basemap: cannot read"),
        (3, "basemap must be"),
        ([[1, 2], [3]], "basemap must be"),
    ],
    ids=range(7),
)
def test_a_bad_basemap_is_named(basemap, cause):
    with pytest.raises((ValueError, TypeError, OSError), match=cause):
        box_at(12, 42, ITALY).plot(basemap=basemap)


def test_what_the_axes_hold_stays_in_view_under_one_scale_bar():
    axes = Figure().subplots()
    axes.plot(18, 40, "o")
    for place in ((8, 45), (12, 38)):
        box_at(*place, ITALY).plot(ax=axes)
    assert all(axes.viewLim.contains(*place) for place in ((18, 40), (8, 45), (12, 38)))
    assert np.ptp(axes.get_xlim()) < 20
    assert len(axes.findobj(AnchoredSizeBar)) == notes(axes).count("Natural Earth") == 1


@pytest.mark.parametrize("terms", [{"lonlat": True}, {"scale": [2, 5]}], ids=["map", "scaled"])
def test_a_heat_map_is_dark_where_the_people_are_and_counts_them_in_the_axes_units(terms):
    crowd = np.random.default_rng(0).normal([12, 42], [1, 0.5], (3000, 2))
    heatmap = dpwidth.heatmap(crowd, ITALY, 4, seed=0, **terms)
    [image] = heatmap.plot().axes[0].images
    left, right, bottom, top = image.get_extent()
    darkness = np.asarray(3 - image.get_array()[..., :3].sum(axis=2)) * image.get_array()[..., 3]
    up, across = (np.indices(darkness.shape) * darkness).sum(axis=(1, 2)) / darkness.sum()
    middle = [
        left + (right - left) * across / darkness.shape[1],
        bottom + (top - bottom) * up / len(darkness),
    ]
    np.testing.assert_allclose(middle, [12, 42], atol=0.15)
    # A Gaussian's people live at a mean density of n / (4π σ σ'). A square degree is 9,200 km².
    mean = 3000 / (2 * np.pi) / (9200 if "lonlat" in terms else 1)
    # Others from the same law: the map follows the chance clusters of its own people.
    others = np.random.default_rng(1).normal([12, 42], [1, 0.5], (3000, 2))
    people = np.column_stack(heatmap.domain.projected(list(others.T)))
    assert presenter(heatmap).cells().smooth(people).mean() == pytest.approx(mean, rel=0.15)
