"""KML as Google Earth and My Maps save it."""

import zipfile

import numpy as np
import pytest

from support.geo import read, read_any


def mark(coordinates, more="", name="ann"):
    shape = f"<Point><coordinates>{coordinates}</coordinates></Point>"
    return f"<Placemark><name>{name}</name>{more}{shape}</Placemark>"


def kml(*parts):
    return (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(parts)}</Document></kml>'
    )


def data(name, value):
    return f'<ExtendedData><Data name="{name}"><value>{value}</value></Data></ExtendedData>'


def test_placemarks_in_any_folder_are_rows_and_a_bad_one_is_missing(tmp_path):
    bad = map(mark, ["x,4", "5,", "5", "", "5,6 7,8", "11,5,44,5"])
    inner = f"<Folder><name>f</name><Folder>{mark(' 3 , 4,0 ', name='bo')}</Folder></Folder>"
    (tmp_path / "a.kml").write_text(kml(mark("1,2"), inner, *bad))
    places, people = read_any(tmp_path / "a.kml", "Name")
    assert places[:2].tolist() == [[1, 2], [3, 4]]
    assert np.isnan(places[2:]).any(axis=1).tolist() == [True] * 6
    assert people == [0, 1, *[0] * 6]


def test_plain_and_typed_data_are_one_field(tmp_path):
    typed = '<ExtendedData><SchemaData><SimpleData name="WHO">7.0</SimpleData></SchemaData>'
    marks = mark("1,2", typed + "</ExtendedData>"), mark("1,2", data("who", 7)), mark("1,2")
    (tmp_path / "a.kml").write_text(kml(*marks))
    assert read(tmp_path / "a.kml", "who")[1] == [0, 0, -1]


def test_a_name_in_the_data_of_only_some_is_refused(tmp_path):
    (tmp_path / "a.kml").write_text(kml(mark("1,2", data("name", "bo")), mark("1,2")))
    with pytest.raises(ValueError, match="could split a person"):
        read(tmp_path / "a.kml", "name")


def test_a_kmz_is_its_kml(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml(mark("1,2")))
        archive.writestr("images/icon.png", "")
    assert read_any(tmp_path / "a.kmz").tolist() == [[1, 2]]


def test_gdals_kmz_has_a_file_for_each_layer(tmp_path):
    link = "<NetworkLink><Link><href>layers/a.kml</href></Link></NetworkLink>"
    with zipfile.ZipFile(path := tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml(link))
        archive.writestr("layers/a.kml", kml(mark("\n  1,2,0\n")))
    assert read_any(path).tolist() == [[1, 2]]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("layers/b.kml", kml(mark("3,4")))
    with pytest.raises(ValueError, match="its layers are 'a', 'b': pick one with --layer"):
        read(path)
    assert read(path, layer="b").tolist() == [[3, 4]]
