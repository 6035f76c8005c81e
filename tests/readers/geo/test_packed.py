"""The parts of a shapefile, archives, and compressed text."""

import gzip
import zipfile

import pytest

from dpwidth.readers.geo import read_batches

from support.geo import FRAME, NAMES, PLACES, collection, point, read, read_any


def zipped(folder, *patterns):
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for part in (part for pattern in patterns for part in sorted(folder.glob(pattern))):
            archive.write(part, f"export/{part.name}")
            archive.writestr(f"__MACOSX/export/._{part.name}", "")
    return folder / "all.zip"


@pytest.mark.parametrize("name", ["odd! [name]?.v2.{}", "CAPITALS.{upper}"])
def test_a_shapefile_may_have_any_name(name, tmp_path):
    FRAME.to_file(tmp_path / "a.shp")
    for part in list(tmp_path.iterdir()):
        part.rename(tmp_path / name.format(part.suffix[1:], upper=part.suffix[1:].upper()))
    path = tmp_path / name.format("shp", upper="SHP")
    assert read_any(path, "who")[1] == [0, 1, 0, -1]


@pytest.mark.parametrize("suffix", [".shx", ".prj", ".dbf"])
def test_a_missing_part_is_named(suffix, tmp_path):
    FRAME.to_file(tmp_path / "a.shp")
    (tmp_path / f"a{suffix}").unlink()
    with pytest.raises(ValueError, match=f"its {suffix} file is missing"):
        read_any(tmp_path / "a.shp", "who")


@pytest.mark.parametrize("name", ["a.shp", "a.shx", "a.dbf", "a.fgb"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    path = tmp_path / ("a.fgb" if name == "a.fgb" else "a.shp")
    FRAME.to_file(path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-28])
    with pytest.raises(ValueError, match="damaged"):
        read_any(path, "who")


def test_the_fields_of_another_shapefile_are_refused(tmp_path):
    FRAME.to_file(tmp_path / "a.shp")
    FRAME[1:].to_file(tmp_path / "b.shp")
    (tmp_path / "b.dbf").replace(tmp_path / "a.dbf")
    with pytest.raises(ValueError, match="damaged"):
        read_any(tmp_path / "a.shp", "who")


def test_a_part_that_changes_during_the_reading_is_refused(tmp_path):
    FRAME.to_file(tmp_path / "a.shp")
    batches = read_batches(str(tmp_path / "a.shp"), NAMES, "who", lonlat=True)
    next(batches), next(batches)
    (tmp_path / "a.dbf").write_bytes(b"")
    with pytest.raises(ValueError, match="changed while it was read"):
        list(batches)


def test_a_wrong_cpg_is_overruled_by_the_encoding(tmp_path):
    FRAME.assign(Who=["Zoë", "Zoé"] * 2).to_file(tmp_path / "a.shp", encoding="cp1252")
    (tmp_path / "a.cpg").write_text("UTF-8")
    with pytest.raises(ValueError, match="--encoding cp1252"):
        read(tmp_path / "a.shp", "who")
    assert read(tmp_path / "a.shp", "who", encoding="cp1252")[1] == [0, 1, 0, 1]


def test_an_archive_of_several_things_needs_one_picked(tmp_path):
    FRAME.to_file(tmp_path / "homes.shp")
    FRAME[:1].to_file(tmp_path / "shops.shp")
    (tmp_path / "README.txt").touch()
    (tmp_path / "rows.csv").touch()
    assert read_any(zipped(tmp_path, "homes.*", "*.txt")) == pytest.approx(PLACES)
    with pytest.raises(ValueError, match=r"homes\.shp' and 'export/rows\.csv'"):
        read_any(zipped(tmp_path, "homes.*", "*.csv"))
    with pytest.raises(ValueError, match="'homes', 'shops': pick one with --layer"):
        read_any(zipped(tmp_path, "homes.*", "shops.*"))
    assert len(read(tmp_path / "all.zip", layer="shops")) == 1


def test_compressed_text_is_read_but_not_if_cut_short_or_one_endless_line(tmp_path):
    path, packed = tmp_path / "a.geojson.gz", gzip.compress(collection(point(1, 2)).encode())
    path.write_bytes(packed)
    assert read_any(path).tolist() == [[1, 2]]
    for content, message in [(packed[:-9], "whole copy"), (gzip.compress(b"7" * 2**22), "limit")]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            read_any(path)
