"""`plot` and `transform`, which work from a saved release and spend nothing."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import dpwidth

from support.written import releases


@pytest.fixture
def fattening(strip):
    made = dpwidth.fatten(strip, {"x": (-1, 1), "y": (-1, 1)}, 1, seed=1)
    Path("map.json").write_text(made.to_json())
    return made


def table(name):
    return np.genfromtxt(name, delimiter=",", skip_header=1)


def test_pictures_come_from_a_release_or_from_its_saved_copy(run):
    assert run("slab STRIP --epsilon 1 --out s.json --out s.PNG").status == 0
    assert run("plot s.json --out s.svg").status == 0
    assert run("plot s.json --out s.svg").status == 0, "a picture may be drawn again"
    assert Path("s.PNG").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse("s.svg").getroot().tag.endswith("svg")


def test_transform_keeps_every_row_in_order_and_inverts(run, strip, fattening):
    with Path("strip.csv").open("a") as file:
        file.write("NA,0,a\n5,5,b\n")
    points = np.vstack([strip, [np.nan, np.nan], [5, 5]])
    status, out, err = run("transform map.json strip.csv --out fat.csv")
    assert (status, out) == (0, "")
    assert "still confidential" in err
    assert Path("fat.csv").stat().st_mode & 0o077 == 0
    np.testing.assert_array_equal(table("fat.csv"), fattening.transform(points))

    assert run("transform map.json fat.csv --inverse --out back.csv").status == 0
    assert Path("back.csv").read_text().startswith("x,y\n")
    np.testing.assert_allclose(table("back.csv"), points, atol=1e-12)


def test_a_box_without_column_names_takes_the_first_columns(run, strip):
    box = dpwidth.box(strip, [(-1, 1), (-1, 1)], 1, seed=1)
    Path("box.json").write_text(box.to_json())
    assert run("transform box.json strip.csv --out fat.csv").status == 0
    np.testing.assert_array_equal((abs(table("fat.csv")) <= 1).all(axis=1), box.contains(strip))


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("transform map.json strip.csv --out strip.csv", "overwrite an input"),
        ("transform map.json strip.csv --inverse --out fat.csv", "axis_1"),
        ("transform width.json strip.csv --out fat.csv", "dpwidth fatten"),
        ("transform few.json strip.csv --out fat.csv", "too few people"),
        ("plot strip.csv --out a.png", "not JSON"),
        ("plot absent.json --out a.png", "does not exist"),
        ("plot map.json --out a.pdf", ".png or .svg"),
    ],
)
@pytest.mark.usefixtures("fattening")
def test_a_refusal_writes_nothing(refused, folder, line, says):
    Path("width.json").write_text(dpwidth.width([0.5], [(0, 1)], 1).to_json())
    Path("few.json").write_text(replace(releases(2)["box"], too_few=True).to_json())
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert says in refused(line)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
