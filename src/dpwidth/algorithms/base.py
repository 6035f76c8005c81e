"""What the rest of the package knows about an algorithm."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

from dpwidth.algorithms.count import Count, Counting, noisy_count
from dpwidth.core import Need, PrivateTable
from dpwidth.geometry.grid import Grid
from dpwidth.releases import Release, Terms
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import MOST_GROUPS
from dpwidth.terms.parameters import Parameters

Result = TypeVar("Result", bound=Release)


class Forecast(NamedTuple):
    """What an algorithm is likely to promise, from public values alone."""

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
class Algorithm(Generic[Result]):
    """One way to make one kind of release. Each starts from a noisy count of the people."""

    #: The `kind` of its result.
    kind: str
    #: Which of the `Parameters` that only some kinds have it takes, such as "coverage".
    takes: tuple[str, ...]
    counting: Callable[[Parameters], Counting]
    #: Its parameters are what the count leaves, and so are those of `predict`.
    run: Callable[[PrivateTable, Count, Parameters, Terms], Result]
    #: For `plan`. Its last argument is a public guess of the number of people.
    predict: Callable[[Grid, Parameters, int | None], Forecast]
    #: Raises ValueError for bounds or parameters that it cannot serve.
    check: Callable[[Domain, Parameters], None] = lambda domain, parameters: None
    #: What the core must get ready before the charge.
    needs: tuple[Need, ...] = ()
    #: What the algorithm itself must.
    prepare: Callable[[], None] = lambda: None
    #: If its result holds a better count than the first: that count, and its error.
    own_count: Callable[[Any], tuple[int, int]] | None = None
    #: Whether it aims at 95% of the people unless it is given a coverage.
    needs_coverage: bool = False
    #: The domain in which it measures the rows, from the user's.
    measured: Callable[[Domain], Domain] = lambda domain: domain
    #: Whether it can use `Parameters.tilt`.
    tilts: bool = False
    #: For a `Counted` kind: about how many counts it publishes.
    cells: int | None = None
    #: From the results of all the groups to better ones. It reads no rows.
    pooled: Callable[[list[Any]], list[Any]] | None = None
    #: From the bounds and public inputs, such as districts, to the algorithm that uses them. It
    #: raises for bad ones.
    given: Callable[..., "Algorithm[Any]"] | None = None
    #: Whether its groups are periods that it takes together, for one release.
    joint: bool = False
    #: The most groups that it can serve.
    most_groups: int = MOST_GROUPS

    def release(
        self, table: PrivateTable, parameters: Parameters, terms: Terms
    ) -> tuple[Result, Count]:
        counting, rest = self.steps(parameters)
        count = noisy_count(table, counting)
        return self.run(table, count, rest, terms), count

    def forecast(self, grid: Grid, parameters: Parameters, people: int | None) -> Forecast:
        return self.predict(grid, self.steps(parameters)[1], people)

    def steps(self, parameters: Parameters) -> tuple[Parameters, Parameters]:
        """The parameters of the count, and of all the rest."""
        counting = self.counting(parameters)
        if parameters.in_group and self.own_count is None:
            counting = counting.published()
        return counting.steps(parameters)


def not_given(*_: Any) -> NoReturn:
    """The `run` of an algorithm that is yet to be `given` its public inputs. It can only plan."""
    raise TypeError("this release needs its public inputs")
