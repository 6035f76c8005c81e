"""Faults of the files around a run cost no budget, no release and no district."""

import shutil
import sys
from pathlib import Path

import geopandas
import pytest
import shapely

import dpwidth
from dpwidth.present import files


def test_a_release_that_is_saved_during_another_save_is_kept(monkeypatch):
    first, second, third = (dpwidth.width([0.5], [(0, 1)], epsilon) for epsilon in (1, 2, 3))
    first.save("a.json")
    set_aside = files.set_aside

    def overtaken(*arguments):
        monkeypatch.setattr(files, "set_aside", set_aside)
        third.save("a.json")
        return set_aside(*arguments)

    monkeypatch.setattr(files, "set_aside", overtaken)
    second.save("a.json")
    assert dpwidth.load("a.json") == third
    assert sorted(dpwidth.load(path).epsilon for path in Path().glob("*.json")) == [1, 2, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_takes_no_writes_is_refused_before_the_charge(run, ledger, monkeypatch):
    Path("x.csv").write_text("x\n0.5\n")
    with open("/dev/full", "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        result = run("width x.csv --bound x=0:1 --epsilon 1 --ledger study.ledger")
    assert (result.status, ledger.spent) == (1, 0)
    assert "nothing was spent" in result.err


@pytest.mark.parametrize("name", ["parts.zip", "parts", "parts/d.dbf"])
def test_a_shapefile_that_is_cut_short_is_refused_however_it_is_named(run, name):
    dpwidth.heatmap([[10.5, 51]] * 999, [(10, 12), (50, 52)], 1, lonlat=True).save("map.json")
    Path("parts").mkdir()
    shapes = [shapely.box(10, 50, 11, 52), shapely.box(11, 50, 12, 52)]
    geopandas.GeoDataFrame({"n": [1, 2]}, geometry=shapes, crs=4326).to_file("parts/d.shp")
    shutil.make_archive("parts", "zip", "parts")
    assert run(f"count map.json {name}").status == 0
    Path("parts/d.shp").write_bytes(Path("parts/d.shp").read_bytes()[:-8])
    shutil.make_archive("parts", "zip", "parts")
    assert "cut short" in run(f"count map.json {name}").err


def test_a_save_that_fails_midway_names_the_earlier_release(monkeypatch, caplog):
    first, second = (dpwidth.width([[0.5]], [(0, 1)], epsilon, seed=1) for epsilon in (1, 2))
    first.save("a.json")
    faults = iter([FileExistsError(), OSError(28, "No space left on device")])

    def name_anew(draft, target):
        raise next(faults)

    monkeypatch.setattr("dpwidth.drafts.name_anew", name_anew)
    with pytest.raises(OSError, match="cannot write"):
        second.save("a.json")
    [earlier] = Path().glob("dpwidth-earlier-*.json")
    assert dpwidth.load(earlier) == first
    assert earlier.name in caplog.text


def test_both_releases_survive_if_the_earlier_cannot_be_set_aside(caplog):
    """The name for the earlier one would be too long."""
    path = Path("a" * 240 + ".json")
    first, second = (dpwidth.width([[0.5]], [(0, 1)], epsilon, seed=1) for epsilon in (1, 2))
    first.save(path)
    second.save(path)
    [earlier] = Path().glob("dpwidth-earlier-*.json")
    assert (dpwidth.load(path), dpwidth.load(earlier)) == (second, first)
    assert earlier.name in caplog.text
