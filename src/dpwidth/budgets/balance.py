"""A budget at one moment: what it has spent, for which unit, and what it can still afford."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple, Self

from dpwidth.terms.parameters import LEAST_EPSILON, Adjacency

#: What a release protects: each row alone, or all the rows of an id together.
Unit = Literal["row", "id"]

_OTHER_UNIT = {
    "row": "the budget protects each row, as its first charge did, and this release is by id: "
    'give --person row (person="row" in Python), or use a budget that is by id',
    "id": "the budget protects all the rows of an id together, as its first charge did, and this "
    "release is by row: name the column of ids with --person (person= in Python)",
}
_MIXED = (
    "the ledger has charges both by row and by id, so its total holds for a row only and it takes "
    "no more by id: use a new ledger, and count this one's releases in your total"
)


class BudgetError(ValueError):
    """A budget refused a charge. Nothing was spent and nothing was released."""


class Balance(NamedTuple):
    """The limit, and the sum of the charges of each unit."""

    total: Fraction
    adjacency: Adjacency
    by_row: Fraction = Fraction(0)
    by_id: Fraction = Fraction(0)
    #: Charges whose unit is not known. They fix no unit.
    unknown: Fraction = Fraction(0)

    @property
    def spent(self) -> Fraction:
        return self.by_row + self.by_id + self.unknown

    @property
    def unit(self) -> Unit | None:
        """The unit for which `loss` holds. No bound for an id follows from a charge by row."""
        return "row" if self.by_row else "id" if self.by_id else None

    @property
    def mixed(self) -> bool:
        """Whether it has charges of both units, as a ledger of format 1 or 2 may."""
        return bool(self.by_row and self.by_id)

    @property
    def loss(self) -> Fraction:
        """The ε of all the releases together, for `unit` and `adjacency`.

        For a row, a charge by id counts double. Where the budget protects replacing, the charge
        pays for replacing one person, and a replaced row may alter two people. Otherwise it pays
        for adding or removing one, and an added row may alter a person, which is to do both.
        """
        return self.spent + self.by_id * self.mixed

    @property
    def left(self) -> Fraction:
        return max(Fraction(0), self.total - self.loss)

    def plus(self, cost: Fraction, unit: Unit | None) -> Self:
        """The balance after a charge."""
        if unit == "row":
            return self._replace(by_row=self.by_row + cost)
        if unit == "id":
            return self._replace(by_id=self.by_id + cost)
        return self._replace(unknown=self.unknown + cost)

    def affordable_cost(
        self, epsilon: Fraction, adjacency: Adjacency, unit: Unit | None
    ) -> Fraction:
        """What such a release costs, or `BudgetError` if it is of another unit or does not fit.

        To replace a person is to remove one and add one, so an ε-DP add-remove release is 2ε-DP
        for replacing. "replace" covers adding and removing too, so it never costs more than ε.
        """
        if unit and self.unit and unit != self.unit:
            raise BudgetError(_MIXED if self.mixed else _OTHER_UNIT[self.unit])
        factor = 2 if (adjacency, self.adjacency) == ("add-remove", "replace") else 1
        left = self.left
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
        why = ", since for a row its charges by id count double" if self.mixed else ""
        raise BudgetError(
            f"{asked} is more than the budget has left, "
            f"{decimal_below(left)} of {float(self.total)}{why}: {remedy}"
        )


def checked_unit(unit: object) -> Unit | None:
    """A charge's unit, if it has one."""
    if unit is None:
        return None
    if not isinstance(unit, str) or unit not in ("row", "id"):
        raise ValueError(f"unit must be 'row', 'id' or None, not {unit!r:.40}")
    return "row" if unit == "row" else "id"


def decimal_below(amount: Fraction) -> float:
    """A float next to `amount` whose printed decimal is at most `amount`."""
    nearest = float(amount)
    return nearest if Fraction(repr(nearest)) <= amount else math.nextafter(nearest, -math.inf)
