"""What the rest of the package knows about a mechanism."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Release, Terms
from dpwidth.terms.parameters import Parameters

Result = TypeVar("Result", bound=Release)


@dataclass(frozen=True)
class Mechanism(Generic[Result]):
    """One way to make one kind of release."""

    #: The `kind` of its result.
    kind: str
    run: Callable[[Points, Parameters, Randomness, Terms], Result]
