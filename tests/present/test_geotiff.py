"""A GeoTIFF, read back by rasterio, holds the heat map's people where they are."""

import numpy as np
import pytest
import shapely

import dpwidth
from dpwidth.geometry.pixel_shares import shared_out
from dpwidth.terms.bounds import Domain

rasterio = pytest.importorskip("rasterio")
from dpwidth.present import geotiff  # noqa: E402

#: Keywords, bounds, the middle and the spread of some rows, and the file's EPSG code.
CASES = {
    "degrees": ({"lonlat": True}, [(6, 19), (35, 48)], (11, 44), (1, 0.5), 4326),
    "antimeridian": ({"lonlat": True}, [(170, -172), (-22, -12)], (180, -16), (2, 1), 4326),
    "feet": ({"crs": 2263}, [(9e5, 1.1e6), (1e5, 3e5)], (9.7e5, 2.2e5), (15e3, 9e3), 2263),
    "thin": ({"scale": "bounds"}, [(0, 100), (-1, 1)], (40, 0.3), (12, 0.002), None),
}


def opened(release):
    return rasterio.MemoryFile(geotiff.geotiff(release))


def test_quadrilaterals_are_shared_out_by_their_exact_areas():
    rng = np.random.default_rng(0)
    turns = (np.arange(4) + rng.uniform(0, 0.9, (40, 4))) * np.pi / 2 * rng.choice([-1, 1], (40, 1))
    reach = rng.uniform(0.1, 2, (40, 1, 1)) * np.stack([np.cos(turns), np.sin(turns)], axis=-1)
    corners, weights = rng.uniform(2, (5, 3), (40, 1, 2)) + reach, rng.uniform(0, 9, 40)
    y, x = np.indices((5, 7))[..., None]
    areas = shapely.polygons(corners)
    common = shapely.area(shapely.intersection(shapely.box(x, y, x + 1, y + 1), areas))
    expected = common @ (weights / shapely.area(areas))
    assert shared_out(corners, weights, 5, 7) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_pixels_sum_to_the_count_and_agree_with_count_in(case):
    keywords, bounds, middle, spread, code = CASES[case]
    rows = np.random.default_rng(0).normal(middle, spread, (3000, 2))
    heatmap = dpwidth.heatmap(rows, bounds, 1, seed=0, **keywords)
    with opened(heatmap) as memory, memory.open() as file:
        people = file.read(1)
        assert (file.crs and file.crs.to_epsg()) == code
        assert (file.bounds.left, file.bounds.top) == (bounds[0][0], bounds[1][1])
        assert "NOT PRIVATE" in file.tags()["TIFFTAG_IMAGEDESCRIPTION"]
        row, column = file.index(middle[0] + spread[0] / 2, middle[1] + spread[1])
        corner = shapely.box(*file.xy(row, 0, offset="ul"), *file.xy(0, column, offset="ul"))
    assert people.min() >= 0
    assert people.sum() == pytest.approx(heatmap.count, abs=0.5)
    assert people[:row, :column].sum() == pytest.approx(heatmap.count_in(corner).people, abs=3)


def test_each_group_has_a_named_band_and_one_of_too_few_has_no_values():
    rows, names = np.random.default_rng(0).normal(5, 1, (4000, 2)), ["<b>&é", "b", "none"]
    by = np.where(rows[:, 0] < 5.5, *names[:2])
    regions = dpwidth.by_group(dpwidth.region, rows, [(0, 10)] * 2, 2, by=by, groups=names, seed=0)
    with opened(regions) as memory, memory.open() as file:
        assert list(file.descriptions) == names
        sums = [file.read(band).sum() for band in (1, 2)]
        assert sums == pytest.approx([regions[name].heatmap.count for name in names[:2]], abs=0.5)
        assert file.read(3, masked=True).mask.all()


def test_a_distribution_of_two_columns_is_saved_as_its_heat_map(tmp_path):
    rows = np.random.default_rng(0).normal(5, 1, (2000, 3))
    found = dpwidth.distribution(rows[:, :2] * [1, 1000], [(0, 10), (0, 20_000)], 1, seed=0)
    found.save(tmp_path / "a.tif")
    with rasterio.open(tmp_path / "a.tif") as file:
        assert tuple(file.bounds) == (0, 0, 10, 20_000)
        people = file.read(1)
        row, column = file.index(5, 5000)
    assert people.sum() == pytest.approx(found.count, abs=0.5)
    assert people[row:, :column].sum() == pytest.approx(500, abs=80)
    wider = dpwidth.distribution(rows, [(0, 10)] * 3, 1, seed=0)
    for marginal in (found.marginal([1, 0]), wider.marginal([0, 1])):
        with pytest.raises(ValueError, match="a marginal has none"):
            marginal.save(tmp_path / "b.tif")


def test_the_pixels_are_bounded_however_small_the_cells_or_many_the_bands():
    rows = np.random.default_rng(0).normal(5, 1e-4, (2000, 2))
    maps = [dpwidth.heatmap(rows, [(0, 10)] * 2, 1, seed=0)]
    assert geotiff._across(maps, 1) == geotiff.MOST_ACROSS
    assert 10_000 * geotiff._across(maps, 10_000) ** 2 <= geotiff.MOST_PIXELS


@pytest.mark.parametrize(("kind", "columns"), [("outline", 2), ("description", 3)])
def test_a_release_without_a_heat_map_is_refused(kind, columns):
    with pytest.raises(ValueError, match="holds a heat map"):
        geotiff.check(kind, Domain.checked([(0, 1)] * columns))
