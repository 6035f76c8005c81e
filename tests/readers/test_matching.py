"""Which cells of a file are in a group, or meet a condition."""

import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from dpwidth.readers.files import Reading
from dpwidth.readers.listing import Listing, placed
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.where import Condition
from dpwidth.terms.grouping import Grouping

from support.geo import NAMES, ON_THE_GLOBE, collection, point


def frame(cells):
    return pd.DataFrame(
        {"longitude": np.arange(len(cells), dtype=float), "latitude": 1.0, "k": cells}
    )


def write_xlsx(cells, path):
    book = openpyxl.Workbook()
    for row in [[*NAMES, "k"], *([x, 1, cell] for x, cell in enumerate(cells))]:
        book.active.append(row)
    book.save(path)


def write_json(cells, path):
    rows = [{"longitude": x, "latitude": 1, "k": cell} for x, cell in enumerate(cells)]
    path.write_text(json.dumps(rows))


#: In these, each cell has its own type.
MIXED = {
    "xlsx": write_xlsx,
    "json": write_json,
    "geojson": lambda cells, path: path.write_text(
        collection(*(point(x, 1, k=cell) for x, cell in enumerate(cells)))
    ),
}
WRITERS = MIXED | {
    "csv": lambda cells, path: frame(cells).to_csv(path, index=False),
    "parquet": lambda cells, path: frame(cells).to_parquet(path),
    "bytes.parquet": lambda cells, path: frame([c.encode() for c in cells]).to_parquet(path),
    "npy": lambda cells, path: np.save(path, frame(cells).to_records(column_dtypes={"k": "U9"})),
    "sav": lambda cells, path: pyreadstat.write_sav(frame(cells), path),
}


@pytest.fixture
def saved(tmp_path):
    def saved(cells, suffix="csv"):
        WRITERS[suffix](cells, path := tmp_path / f"a.{suffix}")
        return path

    return saved


def groups(path, *names):
    listing = Listing(Grouping(("k",), (names,)), in_file=True)
    reading = Reading(str(path), NAMES, "row", ON_THE_GLOBE, labels=["k"])
    found = [place for b in placed(reading.batches(), listing) for place in b.group.tolist()]
    listing.refuse_misreading()
    return found


def kept(path, *conditions, person="row", columns=NAMES):
    where = [*map(Condition.parsed, conditions)]
    batches = Reading(str(path), columns, person, ReadOptions(globe=ON_THE_GLOBE.globe), where)
    return [x for batch in batches.batches() for x in batch.columns[0].tolist()]


@pytest.mark.parametrize("suffix", WRITERS)
def test_text_is_matched_as_text(suffix, saved):
    path = saved(["NA", "", "1.1", "1.10", " 7 ", "007", "Zoe\u0308"], suffix)
    assert groups(path, "NA", "1.1", "7", "Zoë", "007") == [0, -1, 1, -1, 2, 4, 3]
    assert groups(path, "", "NA", "1.10", "1.1") == [1, 0, 3, 2, -1, -1, -1]
    assert kept(path, "k!=NA", "k!=1.1") == [1, 4, 5, 6]
    assert kept(path, "k=", "k=1.10", "k=7.0") == [1, 3, 4, 5]


@pytest.mark.parametrize("suffix", MIXED)
def test_each_cell_goes_by_its_own_type(suffix, saved):
    path = saved([7, 7.0, "007", "8", 1.1, "1.1", True, None, "NA"], suffix)
    assert groups(path, "007", "1.10", "true", "", "NA") == [0, 0, 0, -1, 1, -1, 2, 3, 4]
    with pytest.raises(ValueError, match=r"not text, in which '1.1' and '1.10' are one value"):
        groups(path, "1.1", "1.10")


def test_typed_columns_and_typed_names(saved):
    assert groups(saved([7.0, np.nan, 7.5], "parquet"), "7", "", "7.50") == [0, 1, 2]
    days = [datetime.datetime(2020, 1, 31), datetime.datetime(2020, 2, 1)]
    assert groups(saved(days, "parquet"), "2020-01-31") == [0, -1]
    assert groups(saved(["7.0", "007", "", "TRUE"]), 7, None, True) == [0, 0, 1, 2]
    for names in [(7, "007"), ("a", "a "), (None, "")]:
        with pytest.raises(ValueError, match="listed twice"):
            Listing(Grouping(("k",), (names,)), in_file=True)


@pytest.mark.parametrize(("name", "cell"), [("7", "7.0"), ("fox", "Fox"), ("NA", ""), ("", "NA")])
def test_a_group_without_rows_is_told_its_near_miss(name, cell, saved):
    with pytest.raises(ValueError, match=f"group '{name}'.*some have '{cell}'"):
        groups(path := saved([cell, "a"]), "a", name)
    assert groups(path, cell, name, "b") == [0, -1]


@pytest.mark.parametrize(("value", "cell"), [("no", "No"), ("NA", ""), ("", "NA")])
def test_a_condition_that_just_misses_keeps_no_one_silently(value, cell, saved):
    with pytest.raises(ValueError, match=f"finds no '{value}'.*rows have '{cell}'"):
        kept(path := saved([cell, "a"]), f"k!={value}")
    assert kept(path, f"k!={value}", f"k!={cell}", "k!=b") == [1]


def test_an_opt_out_takes_every_row_of_the_person(saved):
    path = saved(["007", "7", "7.0", "8", "1.1", "1.10"])
    assert kept(path, "k!=007") == [3, 4, 5]
    assert kept(path, "k!=007", "k!=1.1", person="k") == [3]


def declared(path, labels):
    """Given, refused, not asked, empty."""
    table = frame([1.0, 9.0, -1.0, None])
    if path.suffix == ".sav":
        ranges = {"k": [9, {"lo": -5, "hi": -1}]}
        names = {"k": {1: "Given", 9: "Refused"}} if labels else None
        pyreadstat.write_sav(table, path, missing_ranges=ranges, variable_value_labels=names)
    else:
        table["k"] = pd.Series([1.0, "a", "b", None], dtype=object)
        names = {"k": {1: "Given", "a": "Refused"}} if labels else None
        tags = {"k": ["a", "b"]}
        pyreadstat.write_dta(table, path, missing_user_values=tags, variable_value_labels=names)
    return path


@pytest.mark.parametrize(("name", "code", "other"), [("a.sav", "9", "-1"), ("a.dta", ".a", ".b")])
def test_codes_that_are_declared_missing_can_be_named(name, code, other, tmp_path):
    path = declared(tmp_path / name, labels=True)
    assert kept(path, "k!=Refused") == [0, 2, 3]
    assert kept(path, f"k={other}") == [2]
    assert kept(path, "k!=") == [0]
    assert groups(path, "Given", "Refused", "") == [0, 1, 2, 2]
    [batch] = Reading(str(path), NAMES, "k").batches()
    assert batch.ids.missing.tolist() == [False, True, True, True]
    with pytest.raises(ValueError, match="give --where 'Refused' in place of"):
        kept(path, f"k!={code}")
    path = declared(path, labels=False)
    assert kept(path, f"k!={code}") == [0, 2, 3]
    with pytest.raises(ValueError, match="the file has no labels"):
        kept(path, "k!=Refused")


def test_text_that_is_declared_missing(tmp_path):
    pyreadstat.write_sav(frame(["y", "R"]), path := tmp_path / "a.sav", missing_ranges={"k": ["R"]})
    assert kept(path, "k!=R") == kept(path, "k!=") == [0]


@pytest.mark.parametrize(
    ("write", "name", "value"),
    [(pyreadstat.write_xport, "a.xpt", ".R"), (pyreadstat.write_por, "a.por", "9")],
)
def test_missing_codes_that_are_read_as_one_are_not_compared(write, name, value, tmp_path):
    table = pd.DataFrame({"X": [0.0, 1], "Y": 1.0, "K": [1, np.nan]})
    write(table, path := tmp_path / name)
    with pytest.raises(ValueError, match="cannot be told from other missing values"):
        kept(path, f"k!={value}", columns="xy")
    assert kept(path, f"k!={value}", "k!=", columns="xy") == [0]
