"""What the rest of the package knows about a mechanism."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from dpwidth.points.grid import Grid
from dpwidth.points.store import Points
from dpwidth.privacy.randomness import Randomness
from dpwidth.releases import Release, Terms
from dpwidth.search.loading import Kernels
from dpwidth.terms.parameters import Parameters

Result = TypeVar("Result", bound=Release)


class Forecast(NamedTuple):
    """What a mechanism is likely to promise, from public values alone."""

    #: From about this many people up the release is useful.
    people_needed: int
    #: About what `max_outside` will be, beyond the people whom a coverage asks to leave out. As a
    #: share of the people, it is also about what `min_coverage` will lack. None if there is none.
    likely_outside: int | None = None
    #: The most that `max_outside` can be, whatever the rows are, if there is such a limit.
    worst_outside: int | None = None
    resolution: float | None = None

    @classmethod
    def of(cls, likely: int, worst: int | None, resolution: float | None) -> "Forecast":
        """For a release that aims at everyone. It is useful if it promises nine in ten."""
        return cls(10 * max(1, likely), likely, worst, resolution)


@dataclass(frozen=True)
class Mechanism(Generic[Result]):
    """One way to make one kind of release."""

    #: The `kind` of its result.
    kind: str
    run: Callable[[Points, Parameters, Randomness, Terms], Result]
    #: For `plan`. Its last argument is a public guess of the number of people.
    forecast: Callable[[Grid, Parameters, int | None], Forecast] | None = None
    #: Every kernel that `run` may call. They are loaded before the charge.
    needs: tuple[Kernels, ...] = ()
    #: If its result holds a noisy count of the people: that count, and its error.
    count: Callable[[Any], tuple[int, int]] | None = None


def own_count(result: Any) -> tuple[int, int]:
    """The `count` of a mechanism whose result has the attributes `count` and `count_error`."""
    return result.count, result.count_error
