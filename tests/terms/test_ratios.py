"""The rational stand-ins for e^-ε must err on the side of privacy, and only just."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpwidth.terms.ratios import log_of, ratio_for, steps_until

from support.laws import exp_below

examples = settings(derandomize=True, deadline=None, database=None)


@examples
@given(st.fractions(Fraction(1, 10**6), 8, max_denominator=10**7))
def test_a_ratio_spends_at_most_its_loss_and_nearly_all_of_it(loss):
    ratio = ratio_for(loss)
    assert ratio < 1 <= ratio * exp_below(loss)
    assert -math.log(ratio) >= 0.999 * loss


@pytest.mark.parametrize("loss", [9, 50, 255, 256, 257, 10**6])
def test_a_huge_loss_still_gives_a_safe_short_ratio(loss):
    ratio = ratio_for(Fraction(loss))
    with localcontext(prec=100):
        spent = (Decimal(ratio.denominator) / ratio.numerator).ln()
    assert 0.999 * min(loss, 256) <= spent <= loss
    assert ratio.denominator.bit_length() < 512


@examples
@given(
    st.fractions(Fraction(1, 100), Fraction(99, 100), max_denominator=1000),
    st.fractions(Fraction(1, 10**9), 2, max_denominator=10**9),
)
def test_steps_until_is_enough_and_the_least(ratio, chance):
    steps = steps_until(ratio, chance)
    assert ratio**steps <= chance
    assert steps == 0 or ratio ** (steps - 1) >= chance * (1 - Fraction(1, 10**9))


@pytest.mark.parametrize("power", [1, 7, 100, 5000])
def test_steps_until_is_enough_just_past_a_tie(power):
    ratio = Fraction(1595, 2048)
    assert steps_until(ratio, ratio**power * (1 - Fraction(1, 10**30))) == power + 1


def test_log_of_handles_what_floats_cannot():
    assert log_of(Fraction(1, 10**400)) == pytest.approx(-400 * math.log(10), rel=1e-14)
    assert log_of(1 - Fraction(1, 10**30)) == pytest.approx(-1e-30, rel=1e-14, abs=0)
