"""What is printed is enough to use the release."""

import numpy as np
import pytest

import dpwidth
from dpwidth.present.text import sentences


@pytest.fixture
def strip():
    """4,000 points in a 1 × 0.01 strip that runs at 30 degrees."""
    flat = (np.random.default_rng(0).uniform(size=(4000, 2)) - 0.5) * [1, 0.01]
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return flat @ [[cos, sin], [-sin, cos]]


@pytest.mark.parametrize("call", [dpwidth.slab, dpwidth.box])
@pytest.mark.parametrize("offset", [(0, 0), (-500_000, 4_000_000)])
def test_the_printed_inequalities_are_the_released_shape(strip, call, offset):
    bounds = {name: (centre - 5, centre + 5) for name, centre in zip("xy", offset, strict=True)}
    release = call(strip + offset, bounds, 1, seed=1)
    printed = [line.strip() for line in sentences(release) if "<=" in line]
    probes = strip * 1.2 + offset
    inside = [all(eval(line, {"x": x, "y": y}) for line in printed) for x, y in probes[:1000]]
    assert 0.2 < np.mean(inside) < 0.95
    assert np.mean(inside != release.contains(probes[:1000])) <= 0.002


def test_a_planar_slab_names_its_slope(strip):
    release = dpwidth.slab(strip, {"x": (-1, 1), "y": (-1, 1)}, 1, seed=1)
    [slope] = [line for line in sentences(release) if "degrees" in line]
    assert float(slope.split()[3]) == pytest.approx(30, abs=0.2)
