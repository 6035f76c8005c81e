"""The account, against a separate calculation in floats, along random adaptive algorithms."""

import math
import random
from collections import Counter
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest

from dpwidth.core import account
from dpwidth.core.account import Loss, OverdraftError
from dpwidth.core.table import run_privately

from support.queries import FRAME, GROUPED, QUERIES


class Node:
    """A table, the costs of the queries on it, and a function for the cost of each of its views."""

    def __init__(self, table):
        self.table, self.costs, self.views = table, [np.zeros(3)], []

    def cost(self):
        return sum(self.costs) + sum(view() for view in self.views)


class RandomAlgorithm:
    """Each step is a query or a view, on any table so far. Every answer steers the later steps."""

    def __init__(self, seed, limit, adjacency):
        self.rng, self.limit, self.steps = random.Random(seed), limit, []
        self.protected = slice(3 if adjacency == "replace" else 2)

    def __call__(self, table):
        self.nodes, self.trees = [root := Node(table)], []
        kinds = (
            [self.query] * 4 + [self.look] * 2 + [self.sample, self.mapped, self.parts, self.cells]
        )
        for _ in range(30):
            step, before = self.rng.choice(kinds), table.spent
            try:
                answer = step(self.rng.choice(self.nodes))
            except OverdraftError:
                assert root.cost()[self.protected].max() > self.limit - 1e-9
                assert table.spent == before
                raise
            assert max(table.spent[self.protected]) <= self.limit
            excess = np.array(table.spent, float) - root.cost()
            assert ((excess > -1e-13) & (excess < 1e-9)).all()
            self.steps.append(step.__name__)
            self.rng.seed(f"{self.rng.random()} {answer}")

    def epsilon(self):
        return Fraction(self.rng.randint(1, 40), 70)

    def query(self, node):
        allowed = [q for q in QUERIES if not (q.needs_one_row and node.table.by_person)]
        query, epsilon = self.rng.choice(allowed), self.epsilon()
        node.costs.append(np.array(query.cost, float) * float(epsilon))
        return query.ask(node.table, epsilon)

    def child(self, table):
        self.nodes.append(Node(table))
        return self.nodes[-1]

    def sample(self, node):
        chance = Fraction(self.rng.choice([0, 1, 5, 10, 19, 20]), 20)
        child = self.child(node.table.subsample(chance, one_row=self.rng.random() < 0.5))

        def cost():
            join, leave, _ = own = child.cost()
            join, leave, either = np.log1p(float(chance) * np.expm1([join, leave, max(own)]))
            return own if chance == 1 else np.array([join, leave, min(either, join + leave)])

        node.views.append(cost)

    def mapped(self, node):
        matrix = np.array([[self.rng.gauss(0, 1) for _ in "xy"] for _ in "uv"])
        node.views.append(self.child(node.table.mapped(matrix, np.array([[-1.0, 1]] * 2))).cost)

    def parts(self, _):
        root = self.nodes[0]
        children = [self.child(part) for part in root.table.partition()]

        def cost():
            join, leave, _ = np.max([child.cost() for child in children], axis=0)
            return np.array([join, leave, join + leave])

        root.views.append(cost)

    def cells(self, node):
        """`used` has the parts that each cell has used, in order."""
        epsilon, used = self.epsilon() / 5, [0, 0]
        self.trees.append((node.table.partition_cells(epsilon, [FRAME, 2 * FRAME]), used))
        node.views.append(lambda: np.array([1, 1, 2]) * float(epsilon) * max(used))

    def look(self, node):
        if not self.trees:
            self.cells(node)
        cells, used = self.rng.choice(self.trees)
        levels = [int(self.rng.random() < 1 / len(used)) for _ in used]
        parts = [self.rng.choice([0, 0, 1, 4]) for _ in used]
        used[:] = np.add(used, parts).repeat(4 ** np.array(levels)).tolist()
        return cells.histogram(np.array(levels), np.array(parts))


def outcome(seed):
    """How a random algorithm ends, and the steps that it took."""
    rng = random.Random(seed)
    limit, adjacency = Fraction(rng.choice([1, 3, 9])), rng.choice(["replace", "add-remove"])
    points = rng.choice([GROUPED, GROUPED.by_row()]).points(GROUPED.persons)
    algorithm = RandomAlgorithm(seed, limit, adjacency)
    try:
        run_privately(algorithm, points, limit, adjacency, seed, GROUPED.groups)
    except OverdraftError:
        return "refused", *algorithm.steps
    return "released", *algorithm.steps


def test_random_algorithms_are_charged_rightly_and_stopped_exactly_at_the_limit():
    seen = Counter(each for seed in range(100) for each in outcome(seed))
    assert len(seen) == 8
    assert min(seen.values()) >= 20


def test_parts_that_are_billed_by_the_last_to_spend_are_caught(monkeypatch):
    def settled(self, cost):
        self._parent.debit(Loss(*np.subtract(cost, self.cost)))
        self.cost = cost

    def last_part_pays(parent, parts):
        bill = account.Bill(parent)
        return [
            account.Account(lambda t: settled(bill, Loss(t.join, t.leave, t.join + t.leave)))
            for _ in range(parts)
        ]

    monkeypatch.setattr(account, "of_parts", last_part_pays)
    with pytest.raises(AssertionError):
        test_random_algorithms_are_charged_rightly_and_stopped_exactly_at_the_limit()


@pytest.mark.parametrize("loss", [Fraction(1, 2**30), Fraction(1, 3), Fraction(5), Fraction(64)])
@pytest.mark.parametrize("chance", [Fraction(1, 2**32), Fraction(1, 20), 1 - Fraction(1, 2**32)])
def test_an_amplified_loss_is_rounded_up(loss, chance):
    parent, fine = account.limited(Fraction(99), "replace"), Context(prec=90)
    account.of_sample(parent, chance).debit(Loss(loss, loss, loss))
    odds = 1 + chance * (Fraction(fine.exp(fine.divide(*loss.as_integer_ratio()))) - 1)
    true = Fraction(fine.ln(fine.divide(*map(Decimal, odds.as_integer_ratio()))))
    assert all(true < each <= min(loss, true + Fraction(1, 2**63)) for each in parent.spent)


def test_a_sample_earns_no_credit_for_a_huge_loss():
    parent, loss = account.limited(Fraction(10**301), "replace"), Loss(*[Fraction(10**300)] * 3)
    account.of_sample(parent, Fraction(1, 20)).debit(loss)
    assert parent.spent == loss


def test_a_refused_debit_changes_no_account():
    root = account.limited(Fraction(1), "add-remove")
    part, _ = account.of_parts(root, 2)
    sample = account.of_sample(part, Fraction(1, 20))
    with pytest.raises(OverdraftError):
        sample.debit(Loss(*[Fraction(9)] * 3))
    sample.debit(Loss(*[Fraction(1)] * 3))
    assert sample.spent.leave == 1
    assert root.spent.leave == part.spent.leave == pytest.approx(math.log1p(math.expm1(1) / 20))
