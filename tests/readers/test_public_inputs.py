"""Masks and populations come onto a map's plane from every form, or are refused by their cause."""

import json
import pickle
import shutil

import numpy as np
import pytest
import shapely

from dpwidth.geometry.mask import Mask
from dpwidth.present.basemap import boundaries
from dpwidth.readers.districts import districts_from
from dpwidth.readers.masks import mask_from
from dpwidth.readers.population import population_by_district, population_from
from dpwidth.terms.bounds import Domain

geopandas, pandas = map(pytest.importorskip, ("geopandas", "pandas"))

PLAIN = Domain.checked({"lon": (10, 12), "lat": (50, 52)})
GLOBE = Domain.checked({"lon": (10, 12), "lat": (50, 52)}, lonlat=True)
UTM = Domain.checked([(5.6e5, 7.2e5), (5.5e6, 5.8e6)], crs=25832)
HALVES = [shapely.box(10, 50, 11, 52), shapely.box(11, 50, 12, 52)]
ROWS = np.array([[10.5, 51, 7], [11.5, 51, 3], [11, 51, 2], [11.2, 51, 0], [30, 51, 9]])


def frame(shapes, **fields):
    return geopandas.GeoDataFrame(fields, geometry=shapes, crs=4326)


def test_a_mask_is_one_area_within_the_bounds_and_is_stored_whole():
    mask = mask_from([HALVES[0], shapely.box(10.5, 51, 19, 59)], PLAIN)
    assert (mask.area.area, len(mask.area.geoms), mask.source) == (3, 1, None)
    assert Mask.from_dict(json.loads(json.dumps(mask.to_dict()))) == mask
    assert pickle.loads(pickle.dumps(mask)) == mask_from(mask, PLAIN)
    with pytest.raises(TypeError, match="mask"):
        Mask.from_dict(mask.to_dict() | {"area": "AAAA"})
    with pytest.raises(ValueError, match="other bounds"):
        mask_from(mask, GLOBE)


@pytest.mark.parametrize(
    ("domain", "land", "sea"),
    [
        (Domain.checked([(6, 19), (35, 48)], lonlat=True), (12.5, 41.9), (12, 40)),
        (Domain.checked([(176, -178), (-20, -15)], lonlat=True), (178, -17.8), (-179.5, -19.5)),
        (Domain.checked([(0, 7e5), (0, 1.2e6)], crs=27700), (4e5, 3e5), (6e5, 6e5)),
    ],
)
def test_land_is_the_atlas_s(domain, land, sea):
    mask = mask_from("land", domain)
    places = domain.projected(list(np.transpose([land, sea]).astype(float)))
    assert (mask.source, *shapely.contains_xy(mask.area, *places)) == ("land", True, False)


@pytest.mark.parametrize(
    ("value", "domain", "cause"),
    [
        ("land", PLAIN, "place on Earth"),
        ("land", Domain.checked([(10, 11), (50, 51)], lonlat=True), "too coarse"),
        ("land", Domain.checked([(-40, -35), (20, 25)], lonlat=True), "no land"),
        ([HALVES[0], None], GLOBE, "polygon 2 has no geometry"),
        (shapely.box(50, 10, 52, 12), GLOBE, "no polygon meets the bounds"),
    ],
)
def test_a_bad_mask_is_refused_by_its_cause(value, domain, cause):
    with pytest.raises(ValueError, match=f"^within: .*{cause}"):
        mask_from(value, domain)


def test_points_are_the_same_in_every_form(tmp_path):
    table = pandas.DataFrame(ROWS, columns=["lon", "lat", "population"])
    points = frame(shapely.points(ROWS[:, :2]), POPULATION=ROWS[:, 2], at_risk=ROWS[:, 2])
    table.assign(name="a").to_csv(tmp_path / "p.csv", index=False, sep=";")
    points.to_crs(25832).to_file(tmp_path / "p.gpkg")
    points.to_file(tmp_path / "p:1.geojson")
    forms = [ROWS, ROWS.tolist(), table, table.iloc[:, ::-1], points, (points, "at_risk")]
    forms += [tmp_path / "p.csv", f"{tmp_path}/p.gpkg:at_risk", f"{tmp_path}/p:1.geojson"]
    expected = np.transpose(GLOBE.projected(list(ROWS[:3, :2].T)))
    for form in forms:
        found = population_from(form, GLOBE)
        assert (found.people.tolist(), found.areas) == ([7, 3, 2], None)
        assert found.scattered(1)[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("domain", [PLAIN, GLOBE, UTM])
def test_a_polygon_that_the_bounds_cut_keeps_its_share(domain):
    shapes = [shapely.box(10.5, 51, 11, 51.5), shapely.box(11, 51, 13, 51.1)]
    found = population_from(frame(shapes, population=[10, 80]), domain)
    assert found.people == pytest.approx([10, 45.5 if domain is UTM else 40], rel=0.02)
    assert shapely.contains_xy(found.areas, *found.places.T).all()


def test_polygons_are_scattered_evenly_and_keep_their_people():
    shapes = [shapely.Polygon([(10, 50), (11, 50), (10, 51)]), shapely.box(11.5, 51, 11.5001, 51.1)]
    places, people = population_from(frame(shapes, population=[100, 1e-3]), PLAIN).scattered(1000)
    assert 900 < len(places) < 1050
    assert [people[shapely.intersects_xy(each, *places.T)].sum() for each in shapes] == (
        pytest.approx([100, 1e-3])
    )
    assert people[places[:, 0] < 10.5].sum() == pytest.approx(75, abs=1.5)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[11, 51, 1], [11, 51, -9]], "row 2 has -9 people"),
        ([[11, 51, np.nan]], "row 1 has no number"),
        ([[11, np.nan, 1]], "lacks a coordinate"),
        ([[51, 11, 1]], "longitude comes before latitude"),
        (frame(HALVES, population=["1,200", "3"]), "feature 1 has '1,200'"),
        (frame(HALVES, population=pandas.array([1, None], "Int64")), "feature 2 has no number"),
        (frame(HALVES, people=[1, 2]), "no field 'population'; the fields are 'people'"),
        (frame([HALVES[0], shapely.Point(11, 51)], population=[1, 2]), "not one point"),
    ],
)
def test_a_bad_population_is_refused_by_its_cause(value, cause):
    with pytest.raises(ValueError, match=f"^population: .*{cause}"):
        population_from(value, GLOBE)


def test_a_place_counts_in_the_first_district_that_holds_it():
    districts = districts_from([*HALVES, shapely.box(10, 50, 12, 52)])
    assert population_by_district(ROWS, districts, PLAIN).tolist() == [9, 3, 0]
    across = frame([shapely.box(10.75, 50, 11.75, 51)], population=[100])
    assert population_by_district(across, districts, GLOBE) == pytest.approx([25, 75, 0], abs=0.01)


def test_districts_have_their_own_numbers_unless_the_bounds_cut_them(tmp_path):
    table = frame([*HALVES, shapely.box(12, 50, 13, 52)], name=list("abc"), pop=[5, 6, 7])
    table.to_file(tmp_path / "d.geojson")
    districts = districts_from(table)
    for form in ("pop", [5, 6, 7], table["pop"], (table, "pop"), f"{tmp_path}/d.geojson:pop"):
        assert population_by_district(form, districts, GLOBE).tolist() == [5, 6, 0]
    with pytest.raises(ValueError, match=r"50% of district 2 \('b'\) is outside"):
        population_by_district("pop", districts, Domain.checked([(10, 11.5), (50, 52)]))
    with pytest.raises(ValueError, match="2 numbers for 3 districts"):
        population_by_district([1, 2], districts, GLOBE)


@pytest.mark.parametrize(
    "names",
    [
        "lat lon pop",
        "Latitude Longitude population",
        "y x population",
        "decimalLatitude decimalLongitude n",
        "POINT_Y POINT_X n",
        "northing easting n",
    ],
)
def test_a_table_s_names_say_which_coordinate_is_which(names):
    table = pandas.DataFrame([[11.5, 10.5, 7]], columns=names.split())
    for columns in (None, ("longitude", "latitude"), ("y", "x")):
        sides = [(10, 12), (10, 12)]
        domain = Domain.checked(dict(zip(columns, sides, strict=True)) if columns else sides)
        expected = [11.5, 10.5] if columns == ("y", "x") else [10.5, 11.5]
        for form in (table, table.iloc[:, ::-1]):
            found = population_from(form, domain)
            assert (found.places.tolist(), found.people.tolist()) == ([expected], [7])
    with pytest.raises(ValueError, match="unclear which"):
        population_from(table.set_axis([table.columns[0], "a", "b"], axis=1), domain)


def test_a_series_is_paired_with_the_districts_by_its_labels():
    table = frame(HALVES, code=[1, 0], name=["west", "east"], pop=[9000, 100])
    named, kept = table.set_index("name"), table.set_axis([7, 3])
    for given, series in [
        (named, pandas.Series({"east": 100, "north": 5, "west": 9000})),
        (table, table.groupby("name")["pop"].sum()),
        (table, table.groupby("code")["pop"].sum()),
        (table, table.groupby(["code", "name"])["pop"].sum()),
        (kept, kept["pop"]),
        (kept, kept["pop"].sort_values()),
        (HALVES, table["pop"]),
    ]:
        assert population_by_district(series, districts_from(given), GLOBE).tolist() == [9000, 100]
    for given, series in [
        (named, pandas.Series({"east": 100, "north": 5})),
        (table[::-1], table["pop"]),
        (HALVES, named["pop"]),
    ]:
        with pytest.raises(ValueError, match="does not name each district once"):
            population_by_district(series, districts_from(given), GLOBE)


def test_a_masked_number_is_missing():
    with pytest.raises(ValueError, match="district 2 has no number"):
        population_by_district(np.ma.array([9, 999], mask=[0, 1]), districts_from(HALVES), GLOBE)
    with pytest.raises(ValueError, match="row 1 has no number"):
        population_from(np.ma.masked_equal(ROWS, 7), GLOBE)


def test_a_message_offers_only_flags_that_apply(tmp_path):
    for layer in "ab":
        frame(HALVES, population=[1, 2]).to_file(tmp_path / "two.gpkg", layer=layer)
    (tmp_path / "a.csv").write_text('lon,lat,population\n11,51,"9,000"\n')
    (tmp_path / "b.csv").write_text("11,51,9\n")
    (tmp_path / "c.geojson").write_bytes(b'{"name": "\xe8"}')
    causes = {"a.csv": "'9,000'.*ambiguous: save", "b.csv": "lon.*: save it as CSV"}
    causes |= {"two.gpkg": "it has a, b: save", "c.geojson": "not UTF-8: save"}
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause) as caught:
            population_from(tmp_path / name, GLOBE)
        assert "--" not in str(caught.value)
    for name, flag in {"two.gpkg": "layer", "c.geojson": "encoding"}.items():
        with pytest.raises(ValueError, match=f" --districts-{flag}"):
            districts_from(tmp_path / name, flags="--districts-")


@pytest.mark.parametrize("name", ["d.vrt", "d.gpkg", "d.shp", "d.fgb", "d.json", "d.geojsonl"])
def test_a_file_that_points_to_another_is_not_followed(name, tmp_path):
    frame(HALVES, population=[1, 2]).to_file(other := tmp_path / "other.gpkg")
    (folder := tmp_path / "given").mkdir()
    (folder / name).write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    assert len(geopandas.read_file(shutil.copy(folder / name, tmp_path / "real.vrt"))) == 2
    for path in (folder / name, folder, shutil.make_archive(folder, "zip", folder)):
        for read in (mask_from, population_from, boundaries, lambda path, _: districts_from(path)):
            with pytest.raises(ValueError, match=r"cannot read|no column 'lon'"):
                read(path, GLOBE)


@pytest.mark.parametrize("name", ["d.gpkg", "d.shp", "d.fgb", "d.gdb", "d.geojsonl", "d.geojsons"])
def test_each_documented_format_is_read(name, tmp_path):
    (folder := tmp_path / "given").mkdir()
    frame(HALVES, name=["a", "b"]).to_file(folder / name)
    paths = [folder / name, shutil.make_archive(folder, "zip", folder)]
    for path in paths[:1] if "json" in name else paths + [folder] * (name == "d.shp"):
        assert sorted(districts_from(path).fields["name"].values) == ["a", "b"]
