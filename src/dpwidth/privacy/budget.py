"""A total ε that several releases share. Pure DP composes by addition, done here in fractions."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any, Self

from dpwidth.terms.parameters import LEAST_EPSILON, Number, exact

#: Takes the release that a charge paid for, as the text of a JSON object.
Keep = Callable[[str], None]

# Stands for this process. A process id would not do, since a later child can be given the same one.
_process = object()


class BudgetError(ValueError):
    """A budget refused a charge. Nothing was spent and nothing was released."""


class Budget:
    """Refuses any release that would take the sum of ε past `epsilon`.

    Sums are exact in the decimals that were typed. A charge is made before the mechanism starts
    and is never refunded, since whether a run finishes may depend on the data.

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

    def __init__(self, epsilon: Number) -> None:
        self._total = checked_epsilon(epsilon)
        self._spent = Fraction(0)
        self._lock = threading.Lock()
        self._owner: object = _process

    @property
    def epsilon(self) -> float:
        """The total."""
        return float(self._balance()[0])

    @property
    def spent(self) -> float:
        return float(self._balance()[1])

    @property
    def remaining(self) -> float:
        """What is left. It is never rounded up, so a release can be given all of it."""
        total, spent = self._balance()
        return decimal_below(total - spent)

    def check(self, epsilon: Number) -> None:
        """Raise `BudgetError` if `epsilon` does not fit now. Nothing is spent or reserved."""
        self._refuse_copy()
        refuse_excess(checked_epsilon(epsilon), *self._balance())

    def charge(self, epsilon: Number, kind: str) -> AbstractContextManager[Keep]:
        """Spend `epsilon` at once, or raise `BudgetError`. Make the release afterwards.

        In a `with` statement it gives a function to call with the release, as the text of a JSON
        object, which a `Ledger` stores.
        """
        if not isinstance(kind, str):
            raise TypeError(f"kind must be a string such as 'count', not {type(kind).__name__}")
        return nullcontext(self._spend(checked_epsilon(epsilon), kind))

    def _balance(self) -> tuple[Fraction, Fraction]:
        """The total and what is spent. To a copy in another process, all of it is."""
        return self._total, self._spent if self._owner is _process else self._total

    def _spend(self, epsilon: Fraction, kind: str) -> Keep:
        # Before the lock, which a fork may have copied while it was held.
        self._refuse_copy()
        with self._lock:
            refuse_excess(epsilon, self._total, self._spent)
            self._spent += epsilon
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
        return Budget, (self._total,), {"_owner": None}

    def __repr__(self) -> str:
        return f"Budget(epsilon={self.epsilon}, spent={self.spent}, remaining={self.remaining})"


def checked_epsilon(epsilon: Number) -> Fraction:
    """A total or a charge, exactly."""
    amount = exact(epsilon, "epsilon")
    if amount < LEAST_EPSILON:
        raise ValueError(f"epsilon must be at least 0.001, not {epsilon}")
    return amount


def refuse_excess(epsilon: Fraction, total: Fraction, spent: Fraction) -> None:
    """Raise `BudgetError` unless `epsilon` fits in what is left."""
    left = total - spent
    if epsilon > left:
        remedy = "ask for at most that" if left >= LEAST_EPSILON else "no further release fits"
        raise BudgetError(
            f"epsilon {float(epsilon)} is more than the budget has left, "
            f"{decimal_below(left)} of {float(total)}: {remedy}"
        )


def decimal_below(amount: Fraction) -> float:
    """A float next to `amount` whose printed decimal is at most `amount`."""
    nearest = float(amount)
    return nearest if Fraction(repr(nearest)) <= amount else math.nextafter(nearest, -math.inf)


def _forked() -> None:
    global _process
    _process = object()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)
