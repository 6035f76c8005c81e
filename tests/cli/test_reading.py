"""Awkward exports give the release of their clean twins, with the flag that a message names."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.clusters import local_cluster

GLOBE = "--lonlat --bound lon=-2:2 --bound lat=-1:9 --epsilon 1 --seed 1 --json"
PLACES = (np.random.default_rng(0).normal([-1, 7], 0.1, (600, 2))).round(4).tolist()


def write(name, header, lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([header, *lines]))


def sexagesimal(degrees, hemispheres):
    minutes, seconds = divmod(round(abs(degrees) * 3600, 2), 60)
    return f"{minutes // 60:.0f}°{minutes % 60:.0f}'{seconds:.2f}\"{hemispheres[degrees < 0]}"


EXPORTS = {
    "failed geocodes": ("lon,lat", [f"{x},{y}" for x, y in PLACES] + ["0,0"] * 30),
    "WKT": ("id,at", [f"a,POINT ({x} {y})" for x, y in PLACES]),
    "pairs": ("id,Geo Point", [f'a,"({y}, {x})"' for x, y in PLACES]),
    "degrees": ("lat,lon", [f"{sexagesimal(y, 'NS')},{sexagesimal(x, 'EW')}" for x, y in PLACES]),
    "dittos": ("lon\tlat\tsite", [f'{x}\t{y}\t"' for x, y in PLACES]),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_the_first_message_leads_to_the_twins_release(run, export):
    write("twin.csv", "lon,lat", [f"{x},{y}" for x, y in PLACES])
    write("export.csv", *EXPORTS[export])
    first = run(f"diameter export.csv {GLOBE} --person row")
    flag = re.search(r"--no-quotes|--(point|where) ('.*'|\w+)|$", first.err)[0]
    twin = run(f"diameter twin.csv {GLOBE} --person row")
    assert twin.status == 0
    mended = json.loads(run(f"diameter export.csv {GLOBE} --person row {flag}").out)
    assert mended | {"where": []} == json.loads(twin.out)


def test_a_pile_at_zero_is_told_before_the_charge(run, ledger, monkeypatch):
    write("export.csv", *EXPORTS["failed geocodes"])

    def refuse(*arguments, **keywords):
        raise ValueError("this is the charge")

    monkeypatch.setattr(type(ledger), "charge", refuse)
    line = f"diameter export.csv {GLOBE.replace('--seed 1', '')} --ledger study.ledger"
    assert re.search(r"confidential: 30 rows lie at \(0, 0\)(?s:.*)the charge", run(line).err)
    assert "(0, 0)" not in run(line.replace("lat=-1:9", "lat=1:9")).err


def test_zero_counts_are_no_pile(run):
    write("counts.csv", "x,y", [f"{x},{y}" for x in range(3) for y in range(3)] * 20)
    assert "(0, 0)" not in run("diameter counts.csv --bound x=0:9 --bound y=0:9 --epsilon 1").err


def test_where_is_counted_apart_and_must_keep_a_row(run, refused):
    kept = run("diameter STRIP --epsilon 1 --where who=p1 --where who=p2")
    assert "confidential: --where kept 10 of 4,000 rows" in kept.err
    assert kept.status == 0
    none = run("diameter STRIP --epsilon 1 --where who=q1")
    assert (none.out, "no row meets --where" in none.err) == ("", True)


def test_a_file_for_each_person_gives_the_twins_release(run):
    for who in range(20):
        write(f"people/{who:02}.csv", "lon,lat", [f"{x},{y}" for x, y in PLACES[who * 2 :][:2]])
    write("twin.csv", "lon,lat,file", [f"{x},{y},{n // 2}" for n, (x, y) in enumerate(PLACES[:40])])
    line = f"slab 'people/*.csv' {GLOBE.replace('--epsilon 1', '--epsilon 50')}"
    assert "--person file if each file is one person" in run(line).err
    twin = run(line.replace("people/*", "twin") + " --person file")
    assert twin.status == 0
    assert run(f"{line} --person file").out == twin.out


def test_one_file_as_one_person_is_not_charged(refused, ledger):
    line = "diameter STRIP --epsilon 1 --person file --ledger study.ledger"
    assert "makes one person of all the rows" in refused(line)
    assert ledger.spent == 0


def test_a_folder_of_text_is_told_its_glob(refused):
    write("people/a.tsv", "lon\tlat", [])
    assert "'people/*.tsv'" in refused(f"slab people {GLOBE}")


def test_a_cluster_sifts_and_tells_people_apart_alike(run):
    frame = pd.DataFrame(PLACES, columns=["lon", "lat"]).assign(good=lambda f: f.index % 3 > 0)
    for part in range(4):
        Path(f"people/{part % 3}").mkdir(parents=True, exist_ok=True)
        frame[part::4].to_parquet(f"people/{part % 3}/{part}.parquet")
    line = f"diameter people {GLOBE} --person folder --where good=true".replace(
        "epsilon 1", "epsilon 900"
    )
    here, by_row = run(line), run(line.replace("folder", "row"))
    with local_cluster(processes=False) as cluster:
        line += f" --scheduler {cluster.scheduler_address}"
        there = run(line)
        assert run(line.replace("folder", "row")).out == by_row.out != here.out
        frame.assign(folder="a").to_parquet("people/2/own.parquet")
        assert "some have none" in run(line).err
    assert there.out == here.out != ""
    assert "read 400 rows" in there.err
