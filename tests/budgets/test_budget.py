"""Budgets in memory: exact sums, charges at the right moment, and no way to double one."""

import copy
import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dpwidth
from dpwidth import Budget
from dpwidth.budgets.budget import BudgetError

POINTS = np.linspace(0.4, 0.5, 500)
BOUNDS = [(0, 1)]


def spend(budget, epsilon):
    try:
        with budget.charge(epsilon, "test"):
            return True
    except BudgetError:
        return False


@pytest.mark.parametrize("number", [float, Decimal, Fraction, np.float64, np.float32])
def test_a_tenth_and_two_tenths_fill_three_tenths(number):
    budget = Budget(number("0.3"))
    for epsilon in ("0.1", "0.2"):
        dpwidth.slab(POINTS, BOUNDS, number(epsilon), budget=budget)
    assert (budget.epsilon, budget.spent, budget.remaining) == (0.3, 0.3, 0)
    with pytest.raises(BudgetError, match="no further release fits"):
        dpwidth.slab(POINTS, BOUNDS, 0.001, budget=budget)


def test_the_smallest_excess_is_refused_and_costs_nothing():
    budget = Budget(0.3)
    assert spend(budget, 0.1)
    with pytest.raises(BudgetError, match=r"0\.2 of 0\.3: ask for at most that"):
        dpwidth.width(POINTS, BOUNDS, 0.20000000000000004, budget=budget)
    assert not spend(budget, Fraction(1, 5) + Fraction(1, 10**40))
    assert spend(budget, 0.2)


@settings(deadline=None)
@given(st.fractions(Fraction(1, 1000), Fraction(9, 10), max_denominator=10**20))
def test_what_remains_can_always_be_spent(first):
    budget = Budget(1)
    assert spend(budget, first)
    assert spend(budget, budget.remaining)
    assert budget.remaining < 1e-15


def test_check_refuses_without_spending():
    budget = Budget(1)
    budget.check(1)
    with pytest.raises(BudgetError):
        budget.check(1.5)
    assert budget.spent == 0


@pytest.mark.parametrize("epsilon", [0, -1, 0.0009, np.nan, np.inf, "1", None, True])
def test_a_bad_total_or_charge_is_refused(epsilon):
    with pytest.raises((ValueError, TypeError), match="epsilon"):
        Budget(epsilon)
    budget = Budget(1)
    with pytest.raises((ValueError, TypeError), match="epsilon"):
        spend(budget, epsilon)
    assert budget.remaining == 1


@pytest.mark.parametrize("name", ["epsilon", "spent", "remaining"])
def test_the_balance_is_read_only(name):
    with pytest.raises(AttributeError):
        setattr(Budget(1), name, 5)


def test_the_charge_comes_first_and_an_interrupted_run_is_not_refunded(monkeypatch):
    budget, seen = Budget(1), []

    def interrupted(*arguments):
        seen.append(budget.spent)
        raise KeyboardInterrupt

    monkeypatch.setattr("dpwidth.algorithms.slab.thinning.find_slab", interrupted)
    with pytest.raises(KeyboardInterrupt):
        dpwidth.slab(POINTS, BOUNDS, 0.75, budget=budget)
    with pytest.raises(BudgetError):
        dpwidth.slab(POINTS, BOUNDS, 0.75, budget=budget)
    assert seen == [0.75]
    assert budget.spent == 0.75


@pytest.mark.parametrize(
    "name", ["slab", "width", "diameter", "box", "fatten", "outline", "describe"]
)
def test_every_call_charges_its_epsilon_once(name):
    points = np.random.default_rng(0).uniform(size=(3000, 2)) * [1, 0.1]
    budget = Budget(7)
    getattr(dpwidth, name)(points, [(0, 1), (0, 1)], 5, budget=budget, seed=1)
    assert budget.spent == 5
    with pytest.raises(BudgetError):
        getattr(dpwidth, name)(points, [(0, 1), (0, 1)], 5, budget=budget)


def test_racing_threads_never_overspend():
    budget, interval = Budget(5), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            paid = pool.map(lambda _: sum(spend(budget, 0.01) for _ in range(100)), range(8))
            assert sum(paid) == 500
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_the_same_budget(duplicate):
    budget = Budget(1)
    assert spend(duplicate(budget), 1)
    assert not spend(budget, 1)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickled_budget_has_nothing_to_spend(protocol):
    budget = Budget(1)
    restored = pickle.loads(pickle.dumps(budget, protocol))
    assert restored.remaining == 0
    with pytest.raises(BudgetError, match="pickled or forked"):
        dpwidth.slab(POINTS, BOUNDS, 1, budget=restored)
    with pytest.raises(BudgetError, match="pickled or forked"):
        restored.check(1)
    assert spend(budget, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_budget_has_nothing_to_spend():
    budget, context = Budget(1), multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put([spend(budget, 1), spend(Budget(1), 1)]))
    child.start()
    assert answers.get(timeout=60) == [False, True]
    child.join()
    assert spend(budget, 1)


def test_a_charge_counts_without_a_with_statement():
    budget = Budget(1)
    budget.charge(0.75, "count")
    assert budget.spent == 0.75
    with pytest.raises(BudgetError):
        budget.charge(0.75, "count")


@pytest.mark.parametrize("kind", [None, b"count"])
def test_a_kind_that_is_not_text_spends_nothing(kind):
    budget = Budget(1)
    with pytest.raises(TypeError, match="kind"):
        budget.charge(0.5, kind)
    assert budget.spent == 0
