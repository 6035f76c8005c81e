"""Columns on a log scale: rows are measured by their logarithms, and results are in their units."""

import numpy as np
import pytest

import dpwidth
from dpwidth.terms.bounds import Domain

BOUNDS = {"dose": (0.01, 1000), "level": (0.1, 100_000)}
BOTH = ["dose", "level"]


def power_law(people=4000, spread=0.2):
    """level = 30 dose^0.75, times or divided by up to exp(spread)."""
    rng = np.random.default_rng(0)
    dose = np.exp(rng.uniform(-2, 5, people))
    return np.column_stack([dose, 30 * dose**0.75 * np.exp(rng.uniform(-spread, spread, people))])


def test_a_logarithm_is_accurate_and_the_same_wherever_its_row_is():
    domain = Domain.checked([(5e-324, 1e150)], log=0)
    rng = np.random.default_rng(0)
    values = np.exp(np.concatenate([rng.uniform(-744, 345, 3000), rng.normal(0, 0.3, 3000)]))
    [whole] = domain.admitted([values])
    np.testing.assert_allclose(whole, np.log(values), rtol=1e-15)
    assert (domain.admitted([values[::-3]])[0] == whole[::-3]).all()
    assert [domain.admitted([values[i : i + 1]])[0][0] for i in range(40)] == whole[:40].tolist()
    assert (domain.projected([values])[0] == whole).all()


@pytest.mark.parametrize("scale", [None, "bounds", [0.3]])
def test_rows_are_within_the_box_just_if_they_are_within_the_bounds(scale):
    low, high = 0.007, 31_000.0
    domain = Domain.checked([(low, high)], scale=scale, log=[0])
    inside = [low, high, np.nextafter(low, 1), np.nextafter(high, 1)]
    outside = [np.nextafter(low, 0), np.nextafter(high, 1e9), 0.0, -0.0, -3.0, 5e-324]
    with np.errstate(all="raise"):
        [found] = domain.admitted([np.array([*inside, *outside, np.nan, np.inf, -np.inf])])
    [(start, end)] = domain.box
    assert ((start <= found) & (found <= end)).tolist() == [True] * 4 + [False] * 9
    assert np.isfinite(found).tolist() == [True] * 10 + [False] * 3
    assert domain.unprojected(found[:2, None]).tolist() == [[low], [high]]


@pytest.mark.parametrize(
    ("bounds", "keywords", "message"),
    [
        ({"crp": (0, 300)}, {"log": "crp"}, "'crp' is on a log scale.*detection limit"),
        ({"crp": (1, 300)}, {"log": ["alt"]}, "by their names: 'crp'; not 'alt'"),
        ({"crp": (1, 300)}, {"log": [0]}, "by their names"),
        ([(1, 300)], {"log": ["crp"]}, "by their positions"),
        ([(1, 3), (1, 3)], {"log": [True, False]}, "by their positions"),
        ([(1, 3), (1, 3)], {"log": [0], "lonlat": True}, "leave log out"),
        ([(1, 3), (1, 3)], {"log": [0], "crs": "EPSG:27700"}, "leave log out"),
        ([(1e100, np.nextafter(1e100, 2e100))], {"log": [0]}, "too close"),
    ],
)
def test_a_bad_log_is_refused_before_the_charge(bounds, keywords, message):
    budget = dpwidth.Budget(1)
    with pytest.raises(ValueError, match=message):
        dpwidth.slab(np.ones((3, len(bounds))), bounds, 1, budget=budget, **keywords)
    assert budget.spent == 0


def test_a_slab_holds_a_power_law_and_is_saved_with_its_log_columns():
    rows = power_law()
    slab = dpwidth.slab(rows, BOUNDS, 1, log=BOTH[::-1], seed=1)
    assert -slab.direction[0] / slab.direction[1] == pytest.approx(0.75, abs=0.01)
    assert slab.contains(rows).mean() > 0.97
    assert slab.contains([[1, 30], [1, 60], [0, 30], [-1, -30]]).tolist() == [1, 0, 0, 0]
    saved = slab.to_dict()
    assert (saved["format_version"], saved["log"], slab.log) == (3, BOTH, tuple(BOTH))
    assert dpwidth.releases.base.from_dict(saved).domain == slab.domain
