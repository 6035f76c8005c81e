"""A saved release with an impossible value does not load, and every possible one does."""

import dataclasses
import json
import pickle
from decimal import Decimal
from pathlib import Path

import pytest

import dpwidth

STORED = pickle.loads((Path(__file__).parents[1] / "fixtures/format2-releases.pickle").read_bytes())


def refusal(saved):
    with pytest.raises(ValueError, match=r"damaged|needs|cannot be negative") as caught:
        dpwidth.from_dict(saved)
    return str(caught.value)


@pytest.mark.parametrize("name", STORED)
def test_no_size_of_any_kind_may_be_negative_or_endless(name):
    saved, fields = STORED[name].to_dict(), dataclasses.fields(STORED[name])
    sizes = {f.name for f in fields if type(saved.get(f.name)) in (int, float)} - {"low", "high"}
    assert len(sizes) >= 4
    for size in sizes:
        assert "negative" in refusal(saved | {size: -1})
        assert "damaged" in refusal(saved | {size: 10**400})


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("epsilon", 0),
        ("gamma", 0),
        ("gamma", 1.5),
        ("beta", 0),
        ("beta", 2),
        ("outliers", 10**10),
        ("coverage", 7),
        ("coverage", 1),
        ("min_coverage", 0.91),
        ("factor", 0.5),
        ("slack", 3),
        ("method", "other"),
        ("direction", [0.0, 0.0]),
        ("direction", [3.0, 4.0]),
        ("where", "ward"),
        ("where", [1]),
        ("version", 2),
    ],
)
def test_an_impossible_value_is_named(field, value):
    assert field in refusal(STORED["slab"].to_dict() | {field: value})


@pytest.mark.parametrize("name", ["fattening", "region", "description", "groups"])
def test_the_whole_cannot_claim_more_than_its_parts(name):
    saved = STORED[name].to_dict()
    for change in ({"epsilon": 0.01}, {"seeded": False}, {"by_person": not saved["by_person"]}):
        assert next(iter(change)) in refusal(saved | change)


def test_parts_and_groups_are_checked_too():
    description, groups = STORED["description"].to_dict(), STORED["groups"].to_dict()
    description["region"]["heatmap"]["beta"] = -0.5
    assert "beta" in refusal(description)
    for field in ("count", "count_error"):
        assert "count" in refusal(groups | {"members": [groups["members"][0] | {field: -1}]})
    assert "person" in refusal(STORED["box"].to_dict() | {"person": "id"})


@pytest.mark.parametrize(
    "keywords",
    [
        {"epsilon": 0.001, "gamma": 1, "beta": 1e-300, "outliers": 10**9},
        # The outlier spares it a search of 170,000 rungs.
        {"epsilon": 1e6, "gamma": 0.0001, "beta": Decimal("0." + "9" * 30), "outliers": 1},
    ],
)
def test_the_furthest_parameters_load(keywords):
    found = dpwidth.by_group(
        dpwidth.width, [0.5], [(0, 1)], by=["a"], groups=["a", "b"], seed=1, **keywords
    )
    assert dpwidth.from_dict(json.loads(found.to_json())) == found
