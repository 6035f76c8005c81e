"""What a `PrivateTable` keeps from its algorithm, and hands to each query."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from dpwidth.core.account import Account
from dpwidth.core.randomness import Randomness
from dpwidth.points.passes.weights import Weights
from dpwidth.points.store import Points

Kept = TypeVar("Kept")


@dataclass(frozen=True, repr=False)
class Holding:
    points: Points
    account: Account
    #: The secret stream.
    randomness: Randomness
    #: How many listed groups the rows are in, if they were read with groups.
    groups: int | None = None
    #: In a weighted view, what each person weighs. Otherwise each weighs 1.
    weights: Weights | None = None
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def kept(self, name: Hashable, make: Callable[[], Kept]) -> Kept:
        """`make()`, made once for these rows. It saves time, and must change no answer."""
        if name not in self._kept:
            self._kept[name] = make()
        found: Kept = self._kept[name]
        return found
