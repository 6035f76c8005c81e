"""Reports, basemaps and GeoPackages from the command, and names that must stay text."""

import csv
from pathlib import Path

import geopandas
import pytest
import shapely

from support.written import grouped, releases


@pytest.fixture
def districts():
    geopandas.GeoSeries([shapely.box(0, 0, 0.3, 0.3)], crs=4326).to_file("districts.gpkg")


def test_one_charge_gives_a_report_with_the_total_and_a_geopackage(run, ledger, districts):
    files = "--out a.html --out a.gpkg --basemap districts.gpkg"
    ran = run(f"slab STRIP --epsilon 1 --ledger study.ledger --ledger-total {files}")
    assert ran.status == 0
    assert ledger.spent == 1
    report = Path("a.html").read_text("utf-8")
    assert "1 in all" in report
    assert "strip.csv" not in report
    assert geopandas.read_file("a.gpkg").kind.tolist() == ["slab"]
    again = "--out b.html --basemap districts.gpkg --ledger-total"
    assert run(f"budget show study.ledger --release 1 --out a.json {again}").status == 0
    assert Path("b.html").read_text("utf-8") == report
    assert run("plot a.json --out c.html --ledger study.ledger --ledger-total").status == 0
    # The same words, with another picture.
    assert "1 in all" in Path("c.html").read_text("utf-8") != report
    assert ledger.spent == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--basemap absent.gpkg --out a.png", "there is no file"),
        ("--basemap strip.csv --out a.png", "is an input"),
        ("--basemap districts.gpkg", "is for a picture"),
        ("--basemap districts.gpkg --out a.png --out districts.gpkg", "overwrite an input"),
        ("--ledger-total --out a.png", "is for a report"),
    ],
)
def test_what_cannot_be_published_is_refused_before_the_charge(
    refused, ledger, districts, flags, cause
):
    assert cause in refused(f"slab STRIP --epsilon 1 --ledger study.ledger {flags}")
    assert ledger.spent == 0
    assert not Path("a.png").exists()


def test_names_cannot_drive_the_terminal(run):
    name = "a\x1b[2J\x9b\u202e\nSpent: nothing"
    release = grouped([name], releases(2, names=[name, "b"], units=(1, 2))["description"], by=name)
    planned = run(f"plan --bound '{name}=0:1' --bound b=0:1e6 --epsilon 1")
    Path("odd.csv").write_text('"a\x1b[2J",b\n0,0\n')
    made = run("slab odd.csv --bound 'a\x1b[2J=-1:1' --bound b=-1:1 --epsilon 1")
    assert made.status == planned.status == 0
    for text in (release.summary(), repr(release), *planned[1:], *made[1:]):
        assert all(line.isprintable() for line in text.split("\n"))
        assert "\nSpent: nothing" not in text


def test_names_in_an_inverse_transform_are_no_formulas(run):
    names = ["=1+1", " @A1", "a;-2+3", "<b>", "$x$", "\t+1\x1b"]
    releases(6, names=names)["fattening"].save("a.json")
    Path("cube.csv").write_text("axis_1,axis_2,axis_3,axis_4,axis_5,axis_6\n0,0,0,0,0,0\n")
    assert run("transform a.json cube.csv --inverse --out back.csv").status == 0
    header, _ = csv.reader(Path("back.csv").read_text().splitlines())
    assert header == ["'=1+1", "' @A1", "a;'-2+3", "<b>", "$x$", "' +1 "]
