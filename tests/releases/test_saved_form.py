"""Releases are immutable, hold nothing but what is public, and are read back exactly."""

import copy
import dataclasses
import json
import pickle
import tomllib
from pathlib import Path

import numpy as np
import pytest

import dpwidth

FIXTURES = Path(__file__).parents[1] / "fixtures"
POINTS = np.random.default_rng(0).uniform(size=(2000, 2)) * [1, 0.01]
BOUNDS = {'größe "x"': (0, 1), "y\n": (0, 1)}
STORED = (FIXTURES / "format1-slab.json").read_text()


@pytest.fixture(scope="module", params=["slab", "width"])
def release(request):
    return getattr(dpwidth, request.param)(POINTS, BOUNDS, 1, seed=1)


def test_nothing_can_be_set_or_deleted(release):
    for name in ("width", "bounds", "extra", *(f.name for f in dataclasses.fields(release))):
        with pytest.raises(AttributeError):
            setattr(release, name, 0)
        with pytest.raises(AttributeError):
            delattr(release, name)


def test_changing_the_dict_does_not_change_the_release(release):
    before = release.to_json()
    release.to_dict()["bounds"][0][0] = -5
    assert release.to_json() == before


@pytest.mark.parametrize(
    "duplicate", [lambda r: r, copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_the_direction_stays_read_only_in_every_copy(duplicate):
    original = dpwidth.load(FIXTURES / "format1-slab.json")
    slab = duplicate(original)
    assert slab == original
    with pytest.raises(ValueError, match="read-only"):
        slab.direction[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        slab.direction.flags.writeable = True


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_load_reads_back_exactly(release, tmp_path, encoding):
    path = tmp_path / "release.json"
    path.write_text(release.to_json(), encoding=encoding)
    loaded = dpwidth.load(str(path))
    assert type(loaded) is type(release)
    assert len({loaded, release}) == 1
    assert json.loads(loaded.to_json()) == release.to_dict()


def test_a_seeded_release_is_marked_and_another_is_not(release):
    assert "NOT PRIVATE" in repr(release)
    assert "NOT PRIVATE" in release.to_json()
    private = getattr(dpwidth, release.kind)([], BOUNDS, 1)
    assert private.seeded is False
    assert "NOT PRIVATE" not in repr(private) + private.to_json()


def test_only_the_private_outputs_depend_on_the_rows(release):
    empty = getattr(dpwidth, release.kind)([], BOUNDS, 1, seed=2).to_dict()
    full = release.to_dict()
    assert empty.keys() == full.keys()
    differing = {key for key in full if full[key] != empty[key]}
    assert {"width"} <= differing <= {"width", "direction", "low", "high", "max_outside", "too_few"}


@pytest.mark.parametrize("kind", ["slab", "width"])
def test_a_stored_format_1_release_loads_with_every_value(kind):
    path = FIXTURES / f"format1-{kind}.json"
    saved, loaded = json.loads(path.read_text()), dpwidth.load(path)
    assert saved["format_version"] == 1
    assert saved.items() <= loaded.to_dict().items()
    assert (loaded.kind, loaded.width, loaded.seeded) == (kind, saved["width"], True)
    assert loaded.bounds == ((0, 30), (30, 50))
    assert loaded.columns == ("longitude", "latitude")


def test_a_stored_slab_of_italy_holds_rome_but_not_budapest():
    slab = dpwidth.load(FIXTURES / "format1-slab.json")
    assert slab.contains([[12.5, 41.9], [19.0, 47.5]]).tolist() == [True, False]


def test_a_stored_format_2_slab_keeps_its_terms():
    slab = dpwidth.load(FIXTURES / "format2-slab.json")
    assert (slab.adjacency, slab.scale, slab.coverage) == ("add-remove", (30, 20), 0.9)
    assert slab.contains([[12.5, 41.9], [19.0, 47.5]]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("keywords", "version"),
    [({}, 1), ({"adjacency": "add-remove"}, 2), ({"scale": "bounds"}, 2), ({"coverage": 0.9}, 2)],
)
def test_only_what_an_older_reader_would_misstate_is_saved_in_a_later_format(keywords, version):
    made = dpwidth.slab(POINTS, BOUNDS, 1, seed=1, **keywords)
    assert made.to_dict()["format_version"] == 3
    assert dataclasses.replace(made, version=None).to_dict()["format_version"] == version


def test_a_release_and_its_parts_record_the_version_that_the_project_declares():
    project = tomllib.loads((FIXTURES.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    found = dpwidth.from_dict(dpwidth.fatten(POINTS, BOUNDS, 1, seed=1).to_dict())
    assert found.version == found.box.version == dpwidth.__version__ == project["version"]


def test_the_origin_is_read_back_and_has_no_say_in_equality():
    old = dpwidth.load(FIXTURES / "format1-slab.json")
    assert (old.person, old.where, old.version) == (None, (), None)
    origin = {"by_person": True, "person": "id", "where": ("ward", "age"), "version": "0.2.0"}
    loaded = dpwidth.from_dict(json.loads(dataclasses.replace(old, **origin).to_json()))
    assert {name: getattr(loaded, name) for name in origin} == origin
    assert len({loaded, dataclasses.replace(old, by_person=True)}) == 1
    assert loaded != old


@pytest.mark.parametrize(("version", "field"), [(2, "adjacency"), (2, "slack"), (3, "where")])
def test_a_field_may_be_absent_only_from_a_format_that_is_older_than_it(version, field):
    saved = dpwidth.slab(POINTS, BOUNDS, 1, seed=1).to_dict()
    del saved[field]
    assert dpwidth.from_dict(saved | {"format_version": version - 1}).kind == "slab"
    with pytest.raises(ValueError, match=f"lacks '{field}'"):
        dpwidth.from_dict(saved | {"format_version": version})


def edited(**changes):
    saved = json.loads(STORED) | changes
    return json.dumps({key: value for key, value in saved.items() if value is not ...}).encode()


DAMAGED = {
    "empty": (b"", "not JSON"),
    "cut short": (STORED.encode()[:200], "not JSON"),
    "an image": (b"\x89PNG\r\n\x1a\n", "not JSON"),
    "too deep": (b"[" * 100_000, "not JSON"),
    "a list": (b"[]", "not a dpwidth release"),
    "other JSON": (b'{"width": 1}', "not a dpwidth release"),
    "a later format": (edited(format_version=4), "upgrade dpwidth"),
    "a later kind": (edited(kind="torus"), "upgrade dpwidth"),
    "kind a list": (edited(kind=[]), "damaged"),
    "no low": (edited(low=...), "lacks 'low'"),
    "no seeded": (edited(seeded=...), "lacks 'seeded'"),
    "seeded as text": (edited(seeded="no"), "seeded"),
    "low as text": (edited(low="1"), "low"),
    "low NaN": (edited(low=np.nan), "low"),
    "low huge": (edited(low=10**400), "damaged"),
    "low above high": (edited(low=1e9), "low <= high"),
    "short direction": (edited(direction=[1.0]), "direction"),
    "null in direction": (edited(direction=[1.0, None]), "direction"),
    "no bounds": (edited(bounds=None), "damaged|bounds"),
    "inverted bounds": (edited(bounds=[[1, 0], [0, 1]]), "bounds"),
    "one column": (edited(columns=["x"]), "columns"),
    "columns as text": (edited(columns="xy"), "columns"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_file_gets_one_line_that_names_it(tmp_path, damage):
    content, message = DAMAGED[damage]
    path = tmp_path / "release.json"
    path.write_bytes(content)
    with pytest.raises(ValueError, match=rf"release\.json: .*({message})") as caught:
        dpwidth.load(path)
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        dpwidth.load(tmp_path / "absent.json")
