"""What is printed is enough to use the release."""

import re
from dataclasses import replace

import numpy as np
import pytest

import dpwidth
from dpwidth.present.report import page
from dpwidth.present.text import caption, sentences
from dpwidth.present.words import at_most

from support.written import releases


@pytest.fixture
def strip():
    """4,000 points in a 1 × 0.01 strip that runs at 30 degrees."""
    flat = (np.random.default_rng(0).uniform(size=(4000, 2)) - 0.5) * [1, 0.01]
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return flat @ [[cos, sin], [-sin, cos]]


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
@pytest.mark.parametrize("offset", [(0, 0), (-500_000, 4_000_000)])
@pytest.mark.parametrize("scale", [None, (3, 0.02)])
def test_the_printed_inequalities_are_the_released_shape(strip, call, offset, scale):
    bounds = {name: (centre - 5, centre + 5) for name, centre in zip("xy", offset, strict=True)}
    release = call(strip + offset, bounds, 1, scale=scale, seed=1)
    printed = [line.strip() for line in sentences(release) if "<=" in line]
    probes = strip * 1.2 + offset
    inside = [all(eval(line, {"x": x, "y": y}) for line in printed) for x, y in probes[:1000]]
    assert 0.2 < np.mean(inside) < 0.95
    assert np.mean(inside != release.contains(probes[:1000])) <= 0.002


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
@pytest.mark.parametrize("scale", [None, (3, 7)])
def test_the_printed_shape_loses_no_crowd_that_lies_on_an_edge(call, scale):
    ratings = np.random.default_rng(0).integers(1, 6, (4000, 2))
    spots = np.unique(ratings, axis=0)
    for seed in range(6):
        terms = {"coverage": 0.9, "scale": scale, "seed": seed}
        release = call(ratings, {"x": (1, 5), "y": (1, 5)}, 1, **terms)
        printed = [line.strip() for line in sentences(release) if "<=" in line]
        assert printed
        for x, y in spots[release.contains(spots)]:
            assert all(eval(line, {"x": x, "y": y}) for line in printed)


def test_a_length_in_a_promise_is_rounded_up():
    assert [at_most(x) for x in (0.05203, 0.052, 1.01e-6)] == ["0.053", "0.052", "1.1e-06"]


def test_a_slab_has_an_angle_only_if_its_columns_units_agree(strip):
    bounds = {"x": (-1, 1), "y": (-1, 1)}
    text = dpwidth.slab(strip, bounds, 1, scale=[1, 1], seed=1).summary()
    assert float(re.search(r"(\S+) degrees", text)[1]) == pytest.approx(30, abs=0.2)
    text = dpwidth.slab(strip, bounds, 1, seed=1).summary()
    assert "degrees" not in text
    slope = re.search(r"y changes by (\S+) for each 1 of x", text)[1]
    assert float(slope) == pytest.approx(np.tan(np.pi / 6), abs=0.005)


def test_a_scaled_slab_names_its_units_and_its_slope_in_the_users_own(strip):
    text = dpwidth.slab(strip, {"x": (-1, 1), "y": (-9, 9)}, 1, scale="bounds", seed=1).summary()
    assert "in units of 2 in x, 18 in y" in text
    slope = re.search(r"y changes by (\S+) for each 1 of x", text)[1]
    assert float(slope) == pytest.approx(np.tan(np.pi / 6), abs=0.005)


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box, dpwidth.fatten])
def test_a_share_is_promised_rounded_down(strip, call):
    release = call(strip, [(-1, 1)] * 2, 1, coverage=0.9, seed=1)
    least = float(re.search(r"at least (\S+)% .*\(90% was asked for\)", release.summary())[1])
    assert least <= 100 * release.min_coverage < least + 0.1


def test_the_sentences_name_the_adjacency(strip):
    release = dpwidth.width(strip, [(-1, 1)] * 2, 0.3, adjacency="add-remove", seed=1)
    assert "Against being replaced by another, epsilon is 0.6." in release.summary()
    assert "added or removed" in caption(release)


@pytest.mark.parametrize("kind", [lambda box: box, dpwidth.Fattening.of], ids=["box", "fattening"])
def test_the_promise_on_a_side_includes_the_growth(kind):
    box = releases(3)["box"]
    assert "at most 1.05 times the thinnest" in kind(box).summary()
    grown = kind(replace(box, growth=1.43, resolution=0.1))
    for text in (grown.summary(), page(grown)):
        assert re.search(r"at most 1.51 times the thinnest .*, plus 0.15 \(it was grown", text)
