"""Releases as OpenDP measurements, alone and inside a context."""

import importlib
import math
import sys
from fractions import Fraction

import numpy as np
import opendp.prelude as dp
import pytest

import dpwidth
from dpwidth.opendp import make_private_slab

dp.enable_features("contrib", "honest-but-curious")

BOUNDS = [(-1, 1), (-1, 1)]
STRIP = np.random.default_rng(0).uniform(size=(4000, 2)) * [1, 0.01]
DOMAIN = dp.numpy.array2_domain(num_columns=2, T=float)
METRIC = dp.symmetric_distance()
# A measurement takes no seed, so this is the chance of a false alarm in each test of accuracy.
BETA = 1e-9


def assert_keeps_its_promise(slab):
    assert isinstance(slab, dpwidth.Slab)
    assert not slab.seeded
    assert slab.width <= 1.05 * 0.01 + slab.resolution
    assert (~slab.contains(STRIP)).sum() <= slab.max_outside < len(STRIP) / 2


def context_of(contributions=1, total=2.0):
    return dp.Context.compositor(
        data=STRIP,
        privacy_unit=dp.unit_of(contributions=contributions),
        privacy_loss=dp.loss_of(epsilon=total),
        split_evenly_over=2,
        domain=DOMAIN,
    )


def test_it_releases_a_slab_with_fresh_noise():
    bounds = [[-1, 1], [-1, 1]]
    measurement = make_private_slab(DOMAIN, METRIC, bounds, 1, beta=BETA)
    bounds[0][1] = 5
    first = measurement(STRIP)
    assert_keeps_its_promise(first)
    assert first.bounds == ((-1, 1), (-1, 1))
    assert first != measurement(STRIP)
    assert measurement.output_measure == dp.max_divergence()


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 0.3, 0.7, 1, Fraction(1, 3), Fraction(3, 10)])
def test_the_map_is_the_least_float_that_covers_what_is_spent(epsilon, monkeypatch):
    monkeypatch.setattr(
        dpwidth.opendp, "release", lambda recipe, *_, **__: [recipe.parameters.epsilon]
    )
    measurement = make_private_slab(DOMAIN, METRIC, BOUNDS, epsilon)
    (spent,) = measurement(STRIP)
    assert isinstance(spent, Fraction)
    assert float(spent) == float(epsilon)
    for d_in in range(1, 40):
        assert math.nextafter(measurement.map(d_in), 0) < d_in * spent <= measurement.map(d_in)
    assert measurement.map(0) == 0
    if isinstance(epsilon, float):
        assert measurement.map(1) == epsilon


def test_it_shares_a_context_with_a_measurement_of_opendp():
    context = context_of()
    assert_keeps_its_promise(context.query().private_slab(BOUNDS, 1.0, beta=BETA).release())
    first_column = dp.t.make_user_transformation(
        DOMAIN,
        METRIC,
        dp.vector_domain(dp.atom_domain(T=float)),
        METRIC,
        lambda points: points[:, 0].tolist(),
        lambda d_in: d_in,
    )
    count = context(first_column >> dp.t.then_count() >> dp.m.then_laplace(1.0))
    assert abs(count - len(STRIP)) < 30  # A false alarm has probability under 1e-12.
    with pytest.raises((dp.OpenDPException, ValueError), match=r"exhausted|out of queries"):
        context(make_private_slab(DOMAIN, METRIC, BOUNDS, 1.0))


def test_a_context_finds_the_epsilon_that_fits():
    assert context_of(contributions=2).query().private_slab(BOUNDS).release().epsilon == 0.5


@pytest.mark.parametrize("total", [0.01, 0.6, 2.0, 30.0])
def test_a_context_finds_the_epsilon_when_bounds_come_by_keyword(total):
    query = context_of(total=total).query().private_slab(bounds=BOUNDS, gamma=0.1)
    assert query.resolve().map(1) == total / 2


def test_it_protects_what_the_metric_counts_and_passes_its_options_on():
    query = context_of().query().private_slab(bounds=BOUNDS, coverage=0.9, scale="bounds")
    slab = query.release()
    assert (slab.adjacency, slab.epsilon) == ("add-remove", 1)
    assert (slab.coverage, slab.scale) == (0.9, (2, 2))


def test_a_context_counts_every_row_that_a_person_may_give():
    context = context_of(contributions=2)
    with pytest.raises(dp.OpenDPException):
        context(make_private_slab(DOMAIN, METRIC, BOUNDS, 1.0))
    assert context(make_private_slab(DOMAIN, METRIC, BOUNDS, 0.5)).epsilon == 0.5


@pytest.mark.parametrize("rows", [np.empty((0, 1)), np.array([[np.nan], [np.inf], [0.5]])])
def test_no_member_of_the_domain_raises(rows):
    domain = dp.numpy.array2_domain(num_columns=1, T=float)
    assert make_private_slab(domain, METRIC, [(0, 1)], 1)(rows).width > 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("input_domain", dp.vector_domain(dp.atom_domain(T=float))),
        ("input_domain", dp.user_domain("other", lambda value: True)),
        ("input_domain", dp.numpy.array2_domain(num_columns=3, T=float)),
        ("input_domain", dp.numpy.array2_domain(T=float)),
        ("input_domain", None),
        ("input_metric", dp.l1_distance(T=float)),
        ("input_metric", None),
        ("bounds", [(1, 0), (0, 1)]),
        ("bounds", [(1e15, 1e15 + 1)] * 2),
        ("epsilon", 0),
        ("gamma", 2),
        ("coverage", 95),
        ("scale", [1]),
    ],
)
def test_a_bad_argument_fails_at_construction(name, value):
    good = {"input_domain": DOMAIN, "input_metric": METRIC, "bounds": BOUNDS, "epsilon": 1}
    with pytest.raises((ValueError, TypeError), match=name):
        make_private_slab(**good | {name: value})


@pytest.mark.parametrize(("kind", "size"), [("interval", 1), ("band", 2), ("ellipsoid", 2)])
def test_a_context_releases_the_clinical_shapes(kind, size):
    rows = np.ascontiguousarray(STRIP[:, :size]) + 1
    context = dp.Context.compositor(
        data=rows,
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(epsilon=2.0),
        split_evenly_over=2,
        domain=dp.numpy.array2_domain(num_columns=size, T=float),
    )
    ask = getattr(context.query(), f"private_{kind}")
    found = ask(bounds=[(0.1, 10)] * size, coverage=0.9, beta=BETA, log=[0]).release()
    assert (found.kind, found.epsilon, found.adjacency) == (kind, 1, "add-remove")
    assert (found.coverage, found.log, found.seeded) == (0.9, (0,), False)
    assert 0.5 < found.min_coverage <= found.contains(rows).mean()


def test_bounds_that_a_kind_refuses_fail_at_construction():
    with pytest.raises(ValueError, match="of one column, not 2"):
        dpwidth.opendp.make_private_interval(DOMAIN, METRIC, BOUNDS, 1)


@pytest.mark.parametrize("kind", ["slab", "ellipsoid"])
@pytest.mark.parametrize(
    ("loss", "epsilon"),
    [({"rho": 1.0}, 1), ({"epsilon": 3.0, "delta": 1e-6}, 1.5)],
    ids=str,
)
def test_other_accountants_convert_the_pure_epsilon(kind, loss, epsilon):
    """An ε-DP release costs ρ = ε²/2, and no δ."""
    context = dp.Context.compositor(
        data=STRIP,
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(**loss),
        split_evenly_over=2,
        domain=DOMAIN,
    )

    def released(**keywords):
        return getattr(context.query(), f"private_{kind}")(bounds=BOUNDS, **keywords).release()

    with pytest.raises(dp.OpenDPException):
        released(epsilon=1.01 * epsilon)
    assert released().epsilon == pytest.approx(epsilon)
    assert released(epsilon=epsilon / 2).epsilon == epsilon / 2
    with pytest.raises((dp.OpenDPException, ValueError), match=r"exhausted|out of queries"):
        released()


def test_without_opendp_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "opendp.prelude", None)
    monkeypatch.delitem(sys.modules, "dpwidth.opendp")
    with pytest.raises(ImportError, match=r"dpwidth\[opendp\]"):
        importlib.import_module("dpwidth.opendp")
