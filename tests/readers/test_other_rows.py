"""Ways in which one row could steer how the others are read, each with its right result."""

import json

import dask.dataframe as dd
import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from dpwidth.points.passes.extremes import every_row
from dpwidth.readers.containers import take_in
from dpwidth.readers.files import Reading
from dpwidth.readers.frames import read_batch
from dpwidth.readers.ids import spelling
from dpwidth.readers.listing import Listing
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.where import Condition
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping

NAMED, LISTED = Domain.checked({"x": (0, 99), "y": (0, 99)}), Domain.checked([(0, 99)] * 2)
GLOBE = {"columns": ["longitude", "latitude"], "globe": ((0, 60), (0, 60))}
BACKENDS = [{"dtype_backend": "numpy_nullable"}, {"dtype_backend": "pyarrow"}]


def read(path, person=None, where=(), columns="xy", **options):
    conditions = [*map(Condition.parsed, where)]
    reading = Reading(str(path), list(columns), person or "row", ReadOptions(**options), conditions)
    tables = ([*b.columns, *([b.ids.keys] if person else [])] for b in reading.batches())
    return [row for table in tables for row in zip(*table, strict=True)]


def taken(points, domain, person=None):
    return sorted(every_row(take_in(points, domain, person).points).points.tolist())


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := path / "a.xlsx")
    return path


def test_truth_words_are_numbers_in_a_column_that_one_row_keeps_text(tmp_path):
    pd.DataFrame({"x": ["True", "false", "unknown"], "y": 2}).to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[:2] == [(1, 2), (0, 2)]


def test_false_is_no_number_in_a_file_of_cells(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n7,8\nFALSE,1\n")
    (tmp_path / "a.jsonl").write_text('{"x":7,"y":8}\n{"x":false,"y":1}\n')
    sheet = workbook(tmp_path, a=[["x", "y"], [7, 8], [False, 1]])
    for path in (tmp_path / "a.csv", tmp_path / "a.jsonl", sheet):
        np.testing.assert_array_equal(read(path), [(7, 8), (np.nan, 1)])
    points = ({"type": "Point", "coordinates": [x, 8]} for x in ("7.125", "false"))
    (path := tmp_path / "a.geojson").write_text("\n".join(map(json.dumps, points)))
    np.testing.assert_array_equal([x for x, _ in read(path, **GLOBE)], [7.125, np.nan])


@pytest.mark.parametrize("row", ["True,2,1", "1,2,True"])
@pytest.mark.parametrize("options", [{}, *BACKENDS])
def test_dask_may_not_cast_all_to_the_first_files_truth_values(row, options, tmp_path):
    (tmp_path / "0.csv").write_text(f"x,y,who\n{row}\n")
    (tmp_path / "1.csv").write_text("x,y,who\n10,3,7\n")
    frame = dd.read_csv(tmp_path / "*.csv", **options)
    for points in (frame, frame.persist()):
        with pytest.raises(TypeError, match="is Boolean"):
            take_in(points, NAMED, "who")
    stated = dd.read_csv(tmp_path / "*.csv", dtype={"x": float, "who": str})
    assert taken(stated, NAMED, "who") == taken([[1, 2], [10, 3]], LISTED)


def test_dasks_cast_is_refused_in_a_series_or_an_array(tmp_path):
    (tmp_path / "0.csv").write_text("x,y\nTrue,3.5\n")
    (tmp_path / "1.csv").write_text("x,y\n10,50\n")
    frame, line = dd.read_csv(tmp_path / "*.csv"), Domain.checked([(0, 99)])
    for points, domain in [(frame.x, line), (frame.x.values, line), (frame.values, LISTED)]:
        with pytest.raises(TypeError, match="is Boolean"):
            take_in(points, domain)


def test_dask_reads_a_series_and_passes_over_other_truth_values(tmp_path):
    (tmp_path / "0.csv").write_text("lon,y,seen\n1,2,true\n3,4,false\n")
    (tmp_path / "1.csv").write_text("lon,y,seen\n5,6,true\n")
    frame = dd.read_csv(tmp_path / "*.csv", include_path_column=True, dtype={"seen": "boolean"})
    frame = frame.rename(columns={"lon": "x"})
    assert taken(frame[frame.seen], NAMED, "path") == taken([[1, 2], [5, 6]], LISTED)
    line = Domain.checked([(0, 9)])
    assert taken(frame.x, line) == taken(frame[["x"]], line) == taken([1, 3, 5], line)


def test_a_list_of_bounds_does_not_go_by_the_first_files_order(tmp_path):
    pd.DataFrame({"y": [60], "x": [3]}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"x": [1], "y": [50]}).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(ValueError, match="give bounds as a dict"):
        take_in(dd.read_parquet(tmp_path), LISTED)
    rows = np.array([[1, 50], [3, 60]])
    assert taken(dd.read_parquet(tmp_path), NAMED) == taken(dd.from_array(rows), LISTED)


def test_dask_may_not_read_a_file_under_the_first_files_header(tmp_path):
    (tmp_path / "bob.csv").write_text("x,y\n" + "1.0,50.0\n" * 12)
    bob = taken(dd.read_csv(tmp_path / "*.csv", blocksize=50), NAMED)
    (tmp_path / "ann.csv").write_text("y,x\n60.0,2.0\n")
    frame = dd.read_csv(tmp_path / "*.csv", blocksize=50)
    for points in (frame, frame.persist()):
        with pytest.raises(ValueError, match="different headers"):
            take_in(points, NAMED)
    picked = dd.read_csv(tmp_path / "*.csv", blocksize=None)[["x", "y"]]
    assert taken(picked, NAMED) == [*bob, *taken([[2, 60]], LISTED)]
    # An array has each file's own order, so Ann's header changes her rows alone.
    assert taken(frame.values, LISTED) == [*bob, *taken([[60, 2]], LISTED)]


def test_labelled_values_go_by_their_labels(tmp_path):
    for name, who in {"1.dta": ["bob"], "2.dta": ["ann", "bob"]}.items():
        pd.DataFrame({"who": pd.Categorical(who), "x": 1.0, "y": 2.0}).to_stata(tmp_path / name)
    bob, ann, again = read(tmp_path / "*.dta", "who")
    assert bob == again != ann
    assert read(tmp_path / "*.dta", "who", ["who!=bob"]) == [ann]
    with pytest.raises(ValueError, match="give --where 'bob' in place of 1"):
        read(tmp_path / "2.dta", where=["who!=1"])
    pd.DataFrame({"x": pd.Categorical(["5", "7"]), "y": 2.0}).to_stata(tmp_path / "1.dta")
    with pytest.raises(ValueError, match="labels are other numbers"):
        read(tmp_path / "1.dta")


@pytest.mark.parametrize("other", [{}, {1: "Ann"}, None])
def test_a_code_has_a_label_in_all_files_or_in_none(other, tmp_path):
    table = pd.DataFrame({"who": [1.0, 2.0, None], "x": 1.0, "y": 2.0})
    for name, labels in {"1": {1: "Ann", 2: "Bob"}, "2": {1: "Bob", 2: "Ann"}, "3": other}.items():
        if labels is None:
            table.to_csv(tmp_path / f"{name}.csv")
        else:
            path = tmp_path / f"{name}.sav"
            pyreadstat.write_sav(table, path, variable_value_labels={"who": labels})
    ann, bob, _, *again, _ = read(tmp_path / "[12].sav", "who")
    assert again == [bob, ann]
    with pytest.raises(ValueError, match="labels the values of 'who' otherwise"):
        read(tmp_path / "*", "who")


@pytest.mark.parametrize("values", [["1,5", "2,5"], ["True"], ["low", "mid", "high"]])
def test_ranks_of_sorted_labels_are_no_coordinates(values, tmp_path):
    pd.DataFrame({"x": pd.Categorical(values), "y": 2.0}).to_stata(tmp_path / "a.dta")
    with pytest.raises(ValueError, match="count its labels in alphabetical order"):
        read(tmp_path / "a.dta")


@pytest.mark.parametrize(
    "labels", [["Disagree", "Neutral", "Agree"], ["1. No", "2. So-so", "3. Yes"], ["Once"]]
)
def test_a_designed_scale_gives_its_codes(labels, tmp_path):
    table, path = pd.DataFrame({"x": [1.0, 2.0, 3.0], "y": 2.0}), tmp_path / "a.sav"
    pyreadstat.write_sav(table, path, variable_value_labels={"x": dict(enumerate(labels, 1))})
    assert read(path) == [(1, 2), (2, 2), (3, 2)]


@pytest.mark.parametrize("held", [pa.array, lambda ids: pa.array(ids).to_pylist()])
def test_one_persons_extra_key_stops_the_run_and_a_missing_part_drops_its_row(held):
    def missing(odd):
        ids = held([{"site": 1, "n": 1}, {"site": 1, "n": 2}, odd])
        return read_batch(np.ones((3, 2)), LISTED, {"person": ids}).ids.missing.tolist()

    assert missing({"site": 1}) == [False, False, True]
    with pytest.raises(ValueError, match="a field that few rows fill"):
        missing({"site": 1, "n": 3, "alias": "z"})


def test_ids_that_share_no_schema_may_lack_a_part(tmp_path):
    ids = [{"site": 1, "n": 1}, {"site": None, "n": 1}]
    (path := tmp_path / "a.json").write_text(json.dumps([{"who": i, "x": 1, "y": 2} for i in ids]))
    [saved] = Reading(str(path), ["x", "y"], "who").batches()
    assert saved.ids.missing.tolist() == [False, True]
    pd.DataFrame({"who": ids, "x": 1, "y": 2}).to_parquet(path := tmp_path / "a.parquet")
    for load in (lambda: read(path, "who"), lambda: take_in(pd.read_parquet(path), NAMED, "who")):
        with pytest.raises(ValueError, match="a field that few rows fill"):
            load()


def test_no_row_picks_the_sheet(tmp_path):
    table = [["x", "y"], [1, 2]]
    with pytest.raises(ValueError, match="pick one with --sheet"):
        read(workbook(tmp_path, a=[[9, 9], *table], b=table))
    with pytest.raises(ValueError, match="pick one with --sheet"):
        read(workbook(tmp_path, a=[[1, 2], [9, 9, "note"]], b=[[3, 4]]), header=False)
    assert read(workbook(tmp_path, a=[[1, 2]]), header=False) == [(1, 2)]


def test_notes_and_a_summary_are_no_rivals_of_the_table(tmp_path):
    notes, summary = [["Collected in 2020"]], [["x", "y", "x", "y"], [5, 6, 7, 8]]
    assert read(workbook(tmp_path, notes=notes, a=[[1, 2]]), header=False) == [(1, 2)]
    path = workbook(tmp_path, notes=[["a", "b"]], a=[["a", "b"], [1, 2]])
    assert read(path, positions={"x": 1, "y": 2}) == [(1, 2)]
    assert read(workbook(tmp_path, summary=summary, a=[["x", "y"], [1, 2]])) == [(1, 2)]
    with pytest.raises(ValueError, match="pick one with --sheet"):
        read(workbook(tmp_path, a=[*[["?", "?"]] * 150, [1, 2]], b=[[3, 4]]), header=False)


def test_a_swapped_header_far_down_a_sheet_stops_the_run(tmp_path):
    with pytest.raises(ValueError, match="lines 1 and 152 both look like the header"):
        read(workbook(tmp_path, a=[["x", "y"], *[[1, 2]] * 150, ["y", "x"], [2, 1]]))


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    table = pd.DataFrame({"who": [7, 7, 8], "day": [1, 2, 1], "x": [1, 2, 3], "y": 0})
    table.set_index(["who", "day"]).to_excel(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", "who") == [(1, 0, 7), (2, 0, 7), (3, 0, 8)]


@pytest.mark.parametrize(
    "rest", ["3 4 ok\nEND\n", "#\n3 4\n", "3 4 ok\n\x1a", "3  4\n", "3  4  ok\nend of the data\n"]
)
def test_aligned_rows_without_a_header_may_lack_their_last_cells(rest, tmp_path):
    (path := tmp_path / "a.txt").write_text("1  2  ok\n" + rest)
    rows = read(path, header=False, delimiter="space", positions={"x": 1, "y": 2})
    assert [row for row in rows if not np.isnan(row).all()] == [(1, 2), (3, 4)]


def test_the_first_of_aligned_rows_places_no_other(tmp_path):
    options = {"header": False, "delimiter": "space", "positions": {"x": 1, "y": 3}}
    (path := tmp_path / "a.txt").write_text("1  7  2  de la Cruz\n3  7  4  ann\n")
    assert read(path, **options) == [(1, 2), (3, 4)]
    path.write_text("1  7  2  5\n3     4  6\n")
    with pytest.raises(ValueError, match="line 2 has 3 cells and the first row has 4"):
        read(path, **options)


@pytest.mark.parametrize(
    ("first", "rest"),
    [("Feature", "{}"), ("Point", "[{}]"), ("Point", '{{"rows": [{}]}}')],
)
def test_json_records_of_mixed_kinds_stop_the_run(first, rest, tmp_path):
    one, other = (json.dumps({"type": t, "longitude": 1, "latitude": 2}) for t in (first, "Point"))
    (path := tmp_path / "a.json").write_text(rest.format(other))
    assert read(path, **GLOBE) == [(1, 2)]
    path.write_text(f"{one}\n{rest.format(other)}")
    with pytest.raises(ValueError, match=r"some are not|lists of them"):
        read(path, **GLOBE)


def test_a_list_of_records_is_known_by_its_keys_not_its_text(tmp_path):
    names = ["länge", "breite"]
    record = dict.fromkeys(names, 1)
    (path := tmp_path / "a.json").write_text(
        f"{json.dumps({'rows': [record]})}\n{json.dumps(record)}"
    )
    with pytest.raises(ValueError, match="lists of them"):
        read(path, columns=names)
    odd = [{"photos": [{"id": 2}], "geo": None}, {"tags": [], "error": {"missing": "geo"}}]
    path.write_text(json.dumps([{"photos": [{"id": 1}], "geo": {"x": 1, "y": 2}}, *odd]))
    rows = read(path, columns=["geo.x", "geo.y"])
    np.testing.assert_array_equal(rows, [(1, 2), *[(np.nan, np.nan)] * 2])


def test_ids_follow_the_labels_of_the_bounded_columns():
    frame = pd.DataFrame({"x": 1.0, "y": 2.0, "who": [1, 2, 3]}, index=[10, 20, 30])
    who = frame.who[::-1]
    for points, person in [
        ({"who": who, "x": frame.x, "y": frame.y}, "who"),
        (frame.to_xarray().assign(gain=("band", [1, 2])), who),
        (frame[["x", "y"]].to_xarray().to_dataarray(), who),
        ([row for _, row in frame.iterrows()], who),
    ]:
        assert read_batch(points, NAMED, {"person": person}).ids.keys.tolist() == [1, 2, 3]


def test_rows_of_a_frame_take_a_list_of_bounds_and_ids_that_are_merely_counted():
    frame = pd.DataFrame({"x": [1.0, 3.0], "y": [2.0, 4.0]}, index=[5, 6])
    rows = [row for _, row in frame.iterrows()]
    batch = read_batch(rows, LISTED, {"person": pd.Series([7, 8])})
    assert np.array([*batch.columns, batch.ids.keys]).tolist() == [[1, 3], [2, 4], [7, 8]]
    with pytest.raises(ValueError, match="names its own values"):
        read_batch([rows[0], rows[1][::-1]], LISTED, {})
    shuffled = [row for _, row in frame.set_axis([1, 0]).iterrows()]
    with pytest.raises(ValueError, match="different indexes"):
        read_batch(shuffled, LISTED, {"person": pd.Series([7, 8])})


def test_a_series_of_geometries_takes_named_bounds_and_a_series_of_ids():
    places = geopandas.GeoSeries.from_xy([1, 2], [3, 4], index=[5, 6], crs=4326).rename("geometry")
    domain = Domain.checked({"longitude": (0, 9), "latitude": (0, 9)}, True, None)
    batch = read_batch(places, domain, {"person": pd.Series([8, 7], index=[6, 5])})
    assert np.array([*batch.columns, batch.ids.keys]).tolist() == [[1, 2], [3, 4], [7, 8]]


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    "text", ["1.152921504606847e+18", "1e+15", "1.23457e+11", "1.23457E+11", "1.23457e+06"]
)
def test_an_exponent_that_hides_digits_is_refused(text, mark, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"who;x;y\n{text.replace('.', mark)};1;2\n")
    with pytest.raises(ValueError, match="could split a person"):
        read(path, "who")


def test_an_exponent_that_hides_none_is_read():
    exact = ["1e+11", "4.47e+11", "4,47e+11", "1.23456789012e+11", "1.234567E7"]
    numbers = [10**11, 447 * 10**9, 447 * 10**9, 123456789012, 12345670]
    assert [*map(spelling, exact)] == [*map(str, numbers)]


def test_a_rounded_label_stops_the_run_only_if_it_may_be_listed(tmp_path):
    (path := tmp_path / "a.csv").write_text("k,x,y\n1.23457e+06,1,2\n1E+12,3,4\n0,5,6\n")
    assert read(path, where=["k!=0", "k!=9999"]) == [(1, 2), (3, 4)]
    with pytest.raises(ValueError, match="--where's 'k' has numbers that may have lost digits"):
        read(path, where=["k!=1234567"])
    with pytest.raises(ValueError, match="could split a person"):
        read(path, "k", where=["k!=0"])

    def groups(*names):
        batch = read_batch(pd.read_csv(path, dtype={"k": str}), NAMED, {"by": "k"})
        return Listing(Grouping(("k",), (names,)), in_file=False).placed(batch).group.tolist()

    assert groups("a", 0) == [-1, -1, 1]
    with pytest.raises(ValueError, match="groups 'k' has numbers that may have lost digits"):
        groups(999_999_999_999)


def test_where_finds_a_number_in_single_precision(tmp_path):
    pd.DataFrame({"x": np.float32([1, 99.9]), "y": 2}).to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", where=["x!=99.9"]) == [(1, 2)]


def test_the_fields_of_a_geoarrow_point_go_by_name(tmp_path):
    about = {"primary_column": "g", "columns": {"g": {"encoding": "point"}}}
    table = pa.table({"g": [{"y": 50.0, "x": 10.0}]}, metadata={"geo": json.dumps(about)})
    pq.write_table(table, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", **GLOBE) == [(10, 50)]
