"""A total ε that several releases share. Pure DP composes by addition, done here in fractions."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any, NamedTuple, Self

from dpwidth.terms.parameters import LEAST_EPSILON, Adjacency, Number, checked_adjacency, exact

#: Takes the release that a charge paid for, as the text of a JSON object.
Keep = Callable[[str], None]

# Stands for this process. A process id would not do, since a later child can be given the same one.
_process = object()


class BudgetError(ValueError):
    """A budget refused a charge. Nothing was spent and nothing was released."""


class Balance(NamedTuple):
    """A budget at one moment."""

    total: Fraction
    spent: Fraction
    adjacency: Adjacency

    def affordable_cost(self, epsilon: Fraction, adjacency: Adjacency) -> Fraction:
        """What a release with that ε and adjacency costs, or `BudgetError` if it does not fit.

        To replace a person is to remove one and add one, so an ε-DP add-remove release is 2ε-DP
        for replacing. "replace" covers adding and removing too, so it never costs more than ε.
        """
        factor = 2 if (adjacency, self.adjacency) == ("add-remove", "replace") else 1
        left = self.total - self.spent
        if factor * epsilon <= left:
            return factor * epsilon
        asked, most = f"epsilon {float(epsilon)}", "that"
        if factor == 2:
            asked += (
                f" for add-remove costs {float(2 * epsilon)} on a budget that protects replacing "
                "a person, which"
            )
            most = str(decimal_below(left / 2))
        remedy = f"ask for at most {most}"
        if left < factor * LEAST_EPSILON:
            remedy = f"no further {'add-remove ' if factor == 2 else ''}release fits"
        raise BudgetError(
            f"{asked} is more than the budget has left, "
            f"{decimal_below(left)} of {float(self.total)}: {remedy}"
        )


class Budget:
    """Refuses any release that would take the sum of ε past `epsilon`.

    Sums are exact in the decimals that were typed. A charge is made before the mechanism starts
    and is never refunded, since whether a run finishes may depend on the data.

    `adjacency` is the definition of neighbours under which the total holds. An "add-remove" release
    costs twice its ε on a "replace" budget; any other release costs its ε.

    Threads may share a budget. It cannot be doubled: `copy.copy` and `copy.deepcopy` give the same
    object, and in a forked process or after unpickling it has nothing to spend. Use a `Ledger` to
    share a budget between processes or to keep it between runs.

    >>> import dpwidth
    >>> budget = Budget(0.3)
    >>> for epsilon in (0.1, 0.2):
    ...     _ = dpwidth.width([[0.5]], bounds=[(0, 1)], epsilon=epsilon, budget=budget)
    >>> budget
    Budget(epsilon=0.3, spent=0.3, remaining=0.0)
    """

    def __init__(self, epsilon: Number, adjacency: Adjacency = "replace") -> None:
        self._total = checked_epsilon(epsilon)
        self._adjacency = checked_adjacency(adjacency)
        self._spent = Fraction(0)
        self._lock = threading.Lock()
        self._owner: object = _process

    @property
    def epsilon(self) -> float:
        """The total."""
        return float(self._balance().total)

    @property
    def adjacency(self) -> Adjacency:
        """The neighbours for which the total holds."""
        return self._balance().adjacency

    @property
    def spent(self) -> float:
        return float(self._balance().spent)

    @property
    def remaining(self) -> float:
        """What is left. It is never rounded up, so a release can be given all of it."""
        total, spent, _ = self._balance()
        return decimal_below(total - spent)

    def check(self, epsilon: Number, *, adjacency: Adjacency = "replace") -> None:
        """Raise `BudgetError` if such a release does not fit now. Nothing is spent or reserved."""
        self._refuse_copy()
        self._balance().affordable_cost(checked_epsilon(epsilon), checked_adjacency(adjacency))

    def charge(
        self, epsilon: Number, kind: str, *, adjacency: Adjacency = "replace"
    ) -> AbstractContextManager[Keep]:
        """Pay at once for a release of this ε and adjacency, or raise `BudgetError`. Then make it.

        In a `with` statement it gives a function to call with the release, as the text of a JSON
        object, which a `Ledger` stores. Other text is left out, with a notice.
        """
        if not isinstance(kind, str):
            raise TypeError(f"kind must be a string such as 'count', not {type(kind).__name__}")
        return nullcontext(
            self._spend(checked_epsilon(epsilon), checked_adjacency(adjacency), kind)
        )

    def _balance(self) -> Balance:
        """To a copy in another process, everything is spent."""
        spent = self._spent if self._owner is _process else self._total
        return Balance(self._total, spent, self._adjacency)

    def _spend(self, epsilon: Fraction, adjacency: Adjacency, kind: str) -> Keep:
        # Before the lock, which a fork may have copied while it was held.
        self._refuse_copy()
        with self._lock:
            self._spent += self._balance().affordable_cost(epsilon, adjacency)
        return lambda release: None

    def _refuse_copy(self) -> None:
        if self._owner is not _process:
            raise BudgetError(
                "budget is a pickled or forked copy, which cannot spend: use the original, or "
                "share a dpwidth.Ledger between processes"
            )

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Budget, (self._total, self._adjacency), {"_owner": None}

    def __repr__(self) -> str:
        balance = f"epsilon={self.epsilon}, spent={self.spent}, remaining={self.remaining}"
        note = "" if self.adjacency == "replace" else f", adjacency={self.adjacency!r}"
        return f"Budget({balance}{note})"


def checked_epsilon(epsilon: Number) -> Fraction:
    """A total or a charge, exactly."""
    amount = exact(epsilon, "epsilon")
    if amount < LEAST_EPSILON:
        raise ValueError(f"epsilon must be at least 0.001, not {epsilon}")
    return amount


def decimal_below(amount: Fraction) -> float:
    """A float next to `amount` whose printed decimal is at most `amount`."""
    nearest = float(amount)
    return nearest if Fraction(repr(nearest)) <= amount else math.nextafter(nearest, -math.inf)


def _forked() -> None:
    global _process
    _process = object()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)
