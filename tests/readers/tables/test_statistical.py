"""SAS, Stata and SPSS."""

import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dpwidth.readers.id_keys import one_by_one
from dpwidth.readers.id_numbers import refuse_shortened

TABLE = pd.DataFrame({"Y": [0.0, 2.5, np.nan], "X": ["1.5", "<5", "3"], "id": [7.0, np.nan, 8.0]})
ROWS = [[1.5, 0], [None, 2.5], [3, None]]
WRITERS = {
    "a.XPT": lambda table, path: pyreadstat.write_xport(table, path, file_format_version=5),
    "a.xpt": pyreadstat.write_xport,
    "a.dta": pyreadstat.write_dta,
    "old.dta": lambda table, path: table.to_stata(path, write_index=False, version=114),
    "a.sav": pyreadstat.write_sav,
    "a.zsav": lambda table, path: pyreadstat.write_sav(table, path, compress=True),
    "a.por": lambda table, path: pyreadstat.write_por(table.rename(columns=str.upper), path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_rows_and_ids(name, tmp_path, rows, keys, refusal):
    WRITERS[name](TABLE, tmp_path / name)
    assert rows(tmp_path / name) == ROWS
    assert keys(tmp_path / name) == [7, None, 8]
    assert "there is no column 'z'" in refusal(tmp_path / name, "xz")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / name, name)
    assert rows(tmp_path / "a.zip") == ROWS


@pytest.mark.parametrize("name", list(WRITERS)[1:])
def test_a_file_that_is_cut_short_or_of_another_kind_is_refused(name, tmp_path, refusal):
    WRITERS[name](pd.concat([TABLE] * 50), path := tmp_path / name)
    for content in (path.read_bytes()[:-201], b"x,y\n1,2\n", b""):
        path.write_bytes(content)
        assert "--encoding" not in refusal(path)


def test_declared_missing_values_are_missing_and_labelled_ones_are_their_codes(tmp_path, rows):
    table = pd.DataFrame({"x": [1, 99, -8.0], "y": [1, 2, 1.0]})
    terms = {"variable_value_labels": {"y": {1: "yes", 2: "no"}}}
    ranges = {"x": [99, {"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(table, tmp_path / "a.sav", missing_ranges=ranges, **terms)
    tagged = table.assign(x=pd.Series([1.0, "a", "z"], dtype=object))
    pyreadstat.write_dta(tagged, tmp_path / "a.dta", missing_user_values={"x": ["a", "z"]}, **terms)
    for name in ("a.sav", "a.dta"):
        assert rows(tmp_path / name) == [[1, 1], [None, 2], [None, 1]]


def test_ids_in_statas_float_are_refused_once_they_may_be_rounded(tmp_path, keys):
    TABLE.assign(id=np.float32(2**24 - 1)).to_stata(tmp_path / "a.dta")
    assert keys(tmp_path / "a.dta") == [2**24 - 1] * 3
    TABLE.assign(id=np.float32(2**24 + 1)).to_stata(tmp_path / "a.dta")
    with pytest.raises(ValueError, match="could split a person"):
        keys(tmp_path / "a.dta")


@pytest.mark.parametrize(("width", "limit"), [(3, 8192), (4, 2_097_152), (5, 536_870_912)])
def test_ids_of_a_short_sas_length_are_refused_from_its_limit(width, limit):
    refuse_shortened(np.array([limit - 1, np.nan]), width)
    with pytest.raises(ValueError, match="could split a person"):
        refuse_shortened(np.array([-limit]), width)


def test_a_transport_file_of_two_data_sets_is_refused(tmp_path, refusal):
    WRITERS["a.XPT"](TABLE, path := tmp_path / "a.xpt")
    path.write_bytes(path.read_bytes() + path.read_bytes()[240:])
    assert "several data sets" in refusal(path)


def test_a_transport_file_in_another_encoding_is_read_once_that_is_named(tmp_path, keys):
    pyreadstat.write_xport(TABLE.assign(id=["Zo?", "Zo!", "Zo?"]), path := tmp_path / "a.xpt")
    path.write_bytes(path.read_bytes().replace(b"Zo?", b"Zo\xeb").replace(b"Zo!", b"Zo\xe9"))
    with pytest.raises(ValueError, match="--encoding cp1252"):
        keys(path)
    one, other, again = keys(path, encoding="cp1252")
    assert one == again != other
    for name in ("latin_1", "iso8859_15", "mac_roman"):
        assert len({*keys(path, encoding=name)}) == 2


def test_utf_8_overrules_the_encoding_that_a_file_declares(tmp_path, keys):
    TABLE.assign(id="Zo??").to_stata(path := tmp_path / "a.dta", version=114)
    path.write_bytes(path.read_bytes().replace(b"Zo??", "Zoë".encode()))
    [right] = one_by_one(["Zoë"]).keys.tolist()
    assert keys(path, encoding="utf-8")[0] == keys(path, encoding="utf_8_sig")[0] == right
    assert keys(path)[0] != right


@pytest.mark.parametrize(("name", "cut"), [("a.xpt", 240), ("a.XPT", 80), ("a.dta", 30)])
def test_a_file_that_is_cut_where_its_reader_would_not_notice(name, cut, tmp_path, rows, refusal):
    table = pd.DataFrame({"x": np.arange(100.0), "y": 2.0, "z": 3.0})
    WRITERS[name](table, path := tmp_path / name)
    assert len(rows(path)) == 100
    path.write_bytes(path.read_bytes()[:-cut])
    assert "get a whole copy" in refusal(path)
