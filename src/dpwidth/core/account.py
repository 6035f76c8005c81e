"""The privacy account: what has been spent, and how a view's spending reaches its parent.

It is a privacy filter for pure DP, in fractions. The proofs are in docs/theory/core.md.
"""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from operator import add, sub
from typing import NamedTuple

from dpwidth.terms.parameters import Adjacency

# Past this loss a sample is given no credit, and the exponential would only grow long.
_LARGEST_LOSS = 64
# An amplified loss is rounded up to this many parts of 1.
_PARTS = 2**64


class OverdraftError(RuntimeError):
    """An algorithm asked for more than its ε. That is a bug, and nothing may be released."""


class Loss(NamedTuple):
    """Bounds on ln(Pr[outputs before] / Pr[outputs after]), for each change to one person."""

    join: Fraction
    leave: Fraction
    replace: Fraction

    def under(self, adjacency: Adjacency) -> Fraction:
        """The ε for which this is ε-DP."""
        return max(self) if adjacency == "replace" else max(self.join, self.leave)


NOTHING = Loss(Fraction(0), Fraction(0), Fraction(0))


class Account:
    """Adds up losses: sequential composition. `settle` is told each new total, and may refuse."""

    def __init__(self, settle: Callable[[Loss], None]) -> None:
        self._settle = settle
        self.spent = NOTHING

    def debit(self, loss: Loss) -> None:
        total = Loss(*map(add, self.spent, loss))
        self._settle(total)
        self.spent = total


class Bill:
    """What a view has cost its parent so far. It only ever rises."""

    def __init__(self, parent: Account) -> None:
        self._parent = parent
        self.cost = NOTHING

    def raise_to(self, cost: Loss) -> None:
        cost = Loss(*map(max, cost, self.cost))
        self._parent.debit(Loss(*map(sub, cost, self.cost)))
        self.cost = cost


def limited(epsilon: Fraction, adjacency: Adjacency) -> Account:
    """The account of a whole release."""

    def settle(total: Loss) -> None:
        if total.under(adjacency) > epsilon:
            raise OverdraftError(
                f"a query would bring the loss to {float(total.under(adjacency))}, past epsilon = "
                f"{float(epsilon)}; nothing was released; please report this"
            )

    return Account(settle)


def of_sample(parent: Account, chance: Fraction) -> Account:
    """Amplification by subsampling, applied once to the total that the sample has spent."""
    if chance == 1:
        return parent
    bill = Bill(parent)

    def settle(total: Loss) -> None:
        # A replaced person is compared with their absence too, since they may not be drawn.
        losses = total.join, total.leave, max(total)
        join, leave, either = (_amplified(loss, chance) for loss in losses)
        # To replace is also to leave and then join, which can be the lower bound.
        bill.raise_to(Loss(join, leave, min(either, join + leave)))

    return Account(settle)


def of_parts(parent: Account, parts: int) -> list[Account]:
    """Parallel composition, for parts that share no person."""
    if parts == 1:
        return [parent]
    bill = Bill(parent)

    def settle(total: Loss) -> None:
        join, leave = max(total.join, bill.cost.join), max(total.leave, bill.cost.leave)
        # A person may leave one part while their replacement joins another.
        bill.raise_to(Loss(join, leave, max(total.replace, join + leave)))

    return [Account(settle) for _ in range(parts)]


def of_weights(parent: Account, cap: int) -> Account:
    """Group privacy, for losses that are linear in a person's weight, which is at most `cap`."""
    bill = Bill(parent)
    return Account(lambda total: bill.raise_to(Loss(*(cap * loss for loss in total))))


def _amplified(loss: Fraction, chance: Fraction) -> Fraction:
    """At least ln(1 + chance·(e^loss - 1))."""
    if loss > _LARGEST_LOSS:
        return loss
    up = Context(prec=40, rounding=ROUND_CEILING)
    # Decimal's exp and ln are correctly rounded, so the next decimal up is above the true value.
    grown = Fraction(up.next_plus(up.exp(up.divide(loss.numerator, loss.denominator))))
    odds = 1 + chance * (grown - 1)
    above = Fraction(up.next_plus(up.ln(up.divide(odds.numerator, odds.denominator))))
    return min(loss, Fraction(math.ceil(above * _PARTS), _PARTS))
