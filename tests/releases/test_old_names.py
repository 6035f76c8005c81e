"""Stored pickles, and imports that programs were written against, keep working."""

import importlib
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import dpwidth

FIXTURES = Path(__file__).parents[1] / "fixtures"
RESULTS = [
    "Box",
    "Density",
    "Description",
    "Diameter",
    "Fattening",
    "Outline",
    "Release",
    "Slab",
    "Width",
]


def unpickled(name):
    return pickle.loads((FIXTURES / f"format1-{name}.pickle").read_bytes())


def test_pickled_releases_equal_their_files():
    releases = unpickled("releases")
    assert len(releases) == 5
    assert releases == {name: dpwidth.load(FIXTURES / name) for name in releases}


def test_a_pickled_plan_keeps_its_values():
    assert unpickled("plan").to_dict().items() >= {"max_outside": 356, "epsilon": 1}.items()


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_pickled_fattener_transforms_and_fits_again():
    fattener, rome = unpickled("fattener"), np.array([[12.5, 41.9]])
    np.testing.assert_allclose(fattener.transform(rome), [[0.10281502, -0.0701893]], atol=1e-8)
    np.testing.assert_allclose(fattener.inverse_transform(fattener.transform(rome)), rome)
    assert clone(fattener).set_params(budget=None).fit(rome).fattening_.columns == (
        "longitude",
        "latitude",
    )


@pytest.mark.parametrize("name", [*RESULTS, "Terms", "from_dict", "load"])
def test_the_package_exports_what_releases_does(name):
    assert getattr(dpwidth, name) is getattr(importlib.import_module("dpwidth.releases"), name)
    assert name in dpwidth.__all__
