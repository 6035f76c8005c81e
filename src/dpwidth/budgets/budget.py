"""A total ε that several releases share. Pure DP composes by addition, done here in fractions."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any, NamedTuple, Self

from dpwidth.budgets.balance import Balance, Unit, checked_unit, decimal_below
from dpwidth.budgets.balance import BudgetError as BudgetError
from dpwidth.terms.parameters import LEAST_EPSILON, Adjacency, Number, checked_adjacency, exact

#: Takes the release that a charge paid for, as the text of a JSON object.
Keep = Callable[[str], None]

# Stands for this process. A process id would not do, since a later child can be given the same one.
_process = object()


class Charge(NamedTuple):
    """The checked arguments of `Budget.charge`."""

    epsilon: Fraction
    adjacency: Adjacency
    unit: Unit | None
    kind: str
    where: tuple[str, ...]


class Budget:
    """Refuses any release that would take the sum of ε past `epsilon`.

    Sums are exact in the decimals that were typed. A charge is made before the mechanism starts
    and is never refunded, since whether a run finishes may depend on the data.

    `adjacency` is the definition of neighbours under which the total holds. An "add-remove" release
    costs twice its ε on a "replace" budget; any other release costs its ε.

    The total holds for one `unit`, rows or ids. The first release fixes it, and one of the other
    unit is then refused at no cost.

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
        self._held = Balance(checked_epsilon(epsilon), checked_adjacency(adjacency))
        self._lock = threading.Lock()
        self._owner: object = _process

    @property
    def epsilon(self) -> float:
        """The total."""
        return float(self.balance().total)

    @property
    def adjacency(self) -> Adjacency:
        """The neighbours for which the total holds."""
        return self.balance().adjacency

    @property
    def unit(self) -> Unit | None:
        """What the total protects, "row" or "id". It is None until a charge has fixed it."""
        return self.balance().unit

    @property
    def spent(self) -> float:
        """The sum of the charges."""
        return float(self.balance().spent)

    @property
    def remaining(self) -> float:
        """What is left. It is never rounded up, so a release can be given all of it."""
        return decimal_below(self.balance().left)

    def balance(self) -> Balance:
        """All the figures at one moment, for the package's own use."""
        held = self._held
        # To a copy in another process, everything is spent.
        return held if self._owner is _process else held.plus(held.left, None)

    def check(
        self, epsilon: Number, *, adjacency: Adjacency = "replace", unit: Unit | None = None
    ) -> None:
        """Raise `BudgetError` if such a release does not fit now. Nothing is spent or reserved."""
        self._refuse_copy()
        asked = checked_epsilon(epsilon), checked_adjacency(adjacency), checked_unit(unit)
        self.balance().affordable_cost(*asked)

    def charge(
        self,
        epsilon: Number,
        kind: str,
        *,
        adjacency: Adjacency = "replace",
        unit: Unit | None = None,
        where: Sequence[str] = (),
    ) -> AbstractContextManager[Keep]:
        """Pay at once for a release of this ε and adjacency, or raise `BudgetError`. Then make it.

        In a `with` statement it gives a function to call with the release, as the text of a JSON
        object, which a `Ledger` stores. Other text is left out, with a notice.

        Args:
            unit: What the release protects, "row" or "id". Without it the charge fixes no unit,
                and any budget takes it.
            where: The conditions by which its rows were chosen, for a `Ledger` to record.
        """
        if not isinstance(kind, str):
            raise TypeError(f"kind must be a string such as 'count', not {type(kind).__name__}")
        if not (isinstance(where, list | tuple) and all(isinstance(text, str) for text in where)):
            raise TypeError("where must be a list of conditions as text, such as ['ward=3']")
        asked = checked_epsilon(epsilon), checked_adjacency(adjacency), checked_unit(unit)
        return nullcontext(self._spend(Charge(*asked, kind, tuple(where))))

    def _spend(self, charge: Charge) -> Keep:
        # Before the lock, which a fork may have copied while it was held.
        self._refuse_copy()
        with self._lock:
            cost = self._held.affordable_cost(charge.epsilon, charge.adjacency, charge.unit)
            self._held = self._held.plus(cost, charge.unit)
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
        return Budget, (self._held.total, self._held.adjacency), {"_owner": None}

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


def _forked() -> None:
    global _process
    _process = object()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)
