"""Degrees, minutes and seconds, and both coordinates in one cell."""

import csv
import io

import pandas as pd
import pytest

WORLD = ((-180.0, 180.0), (-90.0, 90.0))
CHICAGO = ((-88.0, -87.0), (41.0, 43.0))


def text(*rows):
    content = io.StringIO()
    csv.writer(content).writerows(rows)
    return content.getvalue()


LATITUDES = {
    **dict.fromkeys(
        ["41.75N", "41.75 n", "N41.75", "41.75° N", "41,75N", "41°45'", "41:45"], 41.75
    ),
    **dict.fromkeys(
        ["41°45'36\"N", "41° 45′ 36″ N", "41 45 36 N", "41º45'36''", "N41°45.6"], 41.76
    ),
    **dict.fromkeys(["41.75S", "S 41 45", "-41°45'", "−41:45:00", "-41.75S"], -41.75),
    "-0°30'": -0.5,
    **dict.fromkeys(["41.75E", "41.75W", "N41S", "41°60'N", "41.5°30'N", "41 45", "4145.6N", "N"]),
}


def test_latitudes(save, rows):
    path = save(text("xy", *([0, cell] for cell in LATITUDES)))
    found = [latitude for _, latitude in rows(path, globe=WORLD)]
    assert dict(zip(LATITUDES, found, strict=True)) == LATITUDES


def test_longitudes(save, rows):
    path = save(text("xy", ["87°39'W", 0], ["151.2E", 0], ["E151", 0], ["87.65N", 0], ["1E1", 0]))
    assert [x for x, _ in rows(path, globe=WORLD)] == [-87.65, 151.2, 151, None, 10]


def test_without_lonlat_a_hemisphere_is_no_number(save, rows):
    assert rows(save("x,y\n41.8N,12:30\n")) == [[None, None]]


def test_unquoted_seconds_open_no_cell(save, rows):
    path = save("y,x\n41°45'36\"N,87°39'0\"W\n41°45'36\",-87°39'0\"\n")
    assert rows(path, globe=WORLD) == [[-87.65, 41.76]] * 2


def test_a_quote_swallows_no_row_of_degrees(save, refusal):
    path = save('x\ty\tn\n1E\t2N\t"a\n3E\t4N\tb\n5E\t6N\tc"\n')
    assert "swallows line 3" in refusal(path, globe=WORLD)


def test_every_form_of_a_point(save, rows):
    cells = [
        *("POINT (-87.65 41.76)", "point(-87.65 41.76)", "POINT Z (-87.65 41.76 180)"),
        *("SRID=4326;POINT(-87.65 41.76)", "MULTIPOINT ((-87.65 41.76))", "(41.76, -87.65)"),
        *("41.76,-87.65", "41.76 -87.65", "[4.176e1, -87.65]", "41,76; -87,65", "41,76, -87,65"),
        *("41°45'36\"N 87°39'W", "87.65W, 41.76N", "N41 45.6 W87 39", "1 Main St\n(41.76, -87.65)"),
    ]
    path = save(text(["m", "n", "at"], *(["a", "b", cell] for cell in cells)))
    assert rows(path, globe=CHICAGO, point="at") == [[-87.65, 41.76]] * len(cells)


def test_what_is_not_one_point_is_missing(save, rows):
    cells = ["", "POINT EMPTY", "LINESTRING (1 2, 3 4)", "MULTIPOINT (1 2, 3 4)", "41.76", "a, b"]
    path = save(text(["n", "at"], *enumerate([*cells, "SRID=3857;POINT(1 2)", "1N 2N"])))
    assert all(None in row for row in rows(path, globe=WORLD, point="at"))


def test_a_pair_that_fits_either_way_needs_its_order(save, rows, refusal):
    path = save('at\n"10, 20"\nPOINT (30 40)\n')
    options = {"globe": WORLD, "point": "at"}
    assert "--point at:lon,lat or --point at:lat,lon" in refusal(path, **options)
    assert rows(path, **options, point_order="lat,lon") == [[20, 10], [30, 40]]
    assert rows(path, **options, point_order="lon,lat") == [[10, 20], [30, 40]]


def test_a_pair_that_fits_only_the_other_way_is_not_turned_round(save, rows, refusal):
    path = save('at\n"41.76, -87.65"\n"-87.5, 42"\n')
    assert "either order" in refusal(path, globe=CHICAGO, point="at")
    found = rows(path, globe=CHICAGO, point="at", point_order="lat,lon")
    assert found == [[-87.65, 41.76], [42, -87.5]]


def test_bounds_across_the_date_line_settle_the_order(save, rows):
    path = save('at\n"-17, 179"\n"-16, -179"\n')
    assert rows(path, globe=((170.0, -170.0), (-20.0, -10.0)), point="at") == [
        [179, -17],
        [-179, -16],
    ]


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl", "t.xlsx"])
def test_other_formats(tmp_path, rows, name):
    frame = pd.DataFrame({"at": ["POINT (-87.65 41.76)"], "x": ["87.65W"], "y": ["41°45'36\"N"]})
    path = tmp_path / name
    write = {".parquet": frame.to_parquet, ".xlsx": frame.to_excel}.get(path.suffix)
    write(path) if write else frame.to_json(path, orient="records")
    assert rows(path, globe=WORLD, point="at") == rows(path, globe=WORLD) == [[-87.65, 41.76]]


def test_the_first_message_names_the_column(save, refusal):
    path = save('id,cost,Geo Point\n1,2.5,"(41.76, -87.65)"\n')
    assert "--point 'Geo Point'" in refusal(path, globe=WORLD)
    assert "--point" not in refusal(path)
    assert "--lonlat" in refusal(path, point="Geo Point")
