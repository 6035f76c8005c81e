"""The public parameters of a release, checked once and held as exact numbers."""

import numbers
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Literal, Self, cast

DEFAULT_GAMMA = 0.05
DEFAULT_BETA = 0.001
DEFAULT_COVERAGE = 0.95
DEFAULT_TAU = 2**-32

# The noise, and with it the work, grows as 1/ε; the ladder of widths grows as 1/γ.
LEAST_EPSILON = Fraction(1, 1000)
LEAST_GAMMA = Fraction(1, 10_000)
MOST_OUTLIERS = 10**9
#: With a larger cap, the units of a person with 10^10 rows would not fit in 64 bits.
MOST_CAP = 10_000
# Parameters are stored as floats, so they must be within a float's range.
_MOST_DIGITS = 300

Number = float | Decimal | Fraction
#: The step to which coordinates were rounded: one for both columns, or one for each.
Precision = Number | Iterable[Number]
#: "replace" protects adding, removing or replacing a person; "add-remove" the first two.
Adjacency = Literal["replace", "add-remove"]
#: What a map counts: each person once in each of their groups, or each row.
Countable = Literal["people", "rows"]


def exact(value: object, name: str) -> Fraction:
    """A finite number as the decimal that was typed: 0.1 is exactly one tenth.

    >>> exact(0.1, "epsilon") + exact(0.2, "epsilon") == exact(0.3, "epsilon")
    True
    """
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    out_of_range = ValueError(f"{name} is out of range: keep its size between 1e-300 and 1e300")
    if isinstance(value, numbers.Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    else:
        typed = Decimal(str(value))
        if not typed.is_finite():
            raise ValueError(f"{name} must be a finite number, not {value}")
        # Before the fraction, which for 1e999999999 would take hours to build.
        if typed and abs(typed.adjusted()) > _MOST_DIGITS:
            raise out_of_range
        number = Fraction(typed)
    if number and not Fraction(1, 10**_MOST_DIGITS) <= abs(number) <= 10**_MOST_DIGITS:
        raise out_of_range
    if number.denominator > 10 ** (2 * _MOST_DIGITS):
        raise ValueError(f"{name} has too many digits: round it to at most {_MOST_DIGITS}")
    return number


def checked_count(value: object, name: str) -> int:
    """A whole number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if int(value) < 0:
        raise ValueError(f"{name} must be 0 or more, not {value}")
    return int(value)


def checked_adjacency(value: object) -> Adjacency:
    """The name of a definition of neighbours."""
    if not isinstance(value, str) or value not in ("replace", "add-remove"):
        raise ValueError(f"adjacency must be 'replace' or 'add-remove', not {value!r:.40}")
    return cast(Adjacency, str(value))


def checked_counting(value: object) -> Countable:
    """The name of what is counted."""
    if not isinstance(value, str) or value not in ("people", "rows"):
        raise ValueError(f"counting must be 'people' or 'rows', not {value!r:.40}")
    return cast(Countable, str(value))


def _checked_coverage(value: object) -> Fraction:
    coverage = exact(value, "coverage")
    # It is stored as a float, which must be below 1 too.
    if coverage < Fraction(1, 2) or float(coverage) >= 1:
        raise ValueError(
            f"coverage must be a share from 0.5 up to but not including 1, not {value}: "
            "give 0.95 for 95%, or leave it out to aim at everyone"
        )
    return coverage


def _checked_precision(value: object) -> tuple[float, float] | None:
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)
    given = list(islice(cast(Iterable[object], value), 3)) if several else [value]
    steps = [float(exact(step, "precision")) for step in given]
    if len(steps) not in (1, 2) or min(steps) < 0:
        raise ValueError(
            "precision must be one number, or one for each column, and not negative: give 0.01 "
            "for coordinates that were rounded to two decimals"
        )
    return (steps[0], steps[-1]) if any(steps) else None


def _checked_tau(value: object) -> Fraction:
    if not 2**-65 < (step := exact(value, "tau")) <= 1:
        raise ValueError(f"tau must be from 2**-64 to 1, not {value}; the default is 2**-32")
    return Fraction(1, round(1 / step))


@dataclass(frozen=True)
class Parameters:
    """What an algorithm may spend (ε), whom it protects, and what it must promise."""

    epsilon: Fraction
    gamma: Fraction
    beta: Fraction
    outliers: int
    coverage: Fraction | None = None
    adjacency: Adjacency = "replace"
    #: The step of the paper's own grid, as a part of the longest side of the bounds.
    tau: Fraction = Fraction(DEFAULT_TAU)
    counting: Countable = "people"
    #: The most that one person may weigh in a count. If it is None, it is chosen privately.
    cap: int | None = None
    #: For each of two columns, the step to which it was rounded, in its own units.
    precision: tuple[float, float] | None = None
    #: They are for one group of a release by group.
    in_group: bool = False
    #: Among groups, to replace a person costs the loss of leaving plus that of joining. So steps
    #: may trade one for the other, on this share of ε, if they do so alike in every group.
    tilt: Fraction = Fraction(0)

    @classmethod
    def checked(
        cls,
        epsilon: Number,
        gamma: Number = DEFAULT_GAMMA,
        beta: Number = DEFAULT_BETA,
        outliers: int = 0,
        coverage: Number | None = None,
        adjacency: str = "replace",
        tau: Number = DEFAULT_TAU,
        counting: str = "people",
        cap: int | None = None,
        precision: Precision | None = None,
    ) -> Self:
        """The user's arguments, or a ValueError or TypeError that names the bad one."""
        self = cls(
            exact(epsilon, "epsilon"),
            exact(gamma, "gamma"),
            exact(beta, "beta"),
            checked_count(outliers, "outliers"),
            None if coverage is None else _checked_coverage(coverage),
            checked_adjacency(adjacency),
            _checked_tau(tau),
            checked_counting(counting),
            None if cap is None else checked_count(cap, "cap"),
            None if precision is None else _checked_precision(precision),
        )
        if self.epsilon < LEAST_EPSILON:
            raise ValueError(f"epsilon must be at least 0.001, not {epsilon}; 1 is a common choice")
        if not LEAST_GAMMA <= self.gamma <= 1:
            raise ValueError(f"gamma must be from 0.0001 to 1, not {gamma}; the default is 0.05")
        if not 0 < self.beta < 1:
            raise ValueError(f"beta must be above 0 and below 1, not {beta}; the default is 0.001")
        if self.outliers > MOST_OUTLIERS:
            raise ValueError(f"outliers must be at most {MOST_OUTLIERS:,}, not {outliers}")
        if self.outliers and self.coverage is not None:
            raise ValueError("coverage and outliers both say whom to leave out: give one of them")
        if self.cap is not None and not 1 <= self.cap <= self.most_cap:
            raise ValueError(
                f"cap must be from 1 to {self.most_cap:,} at this epsilon, not {cap}: leave it out "
                "to have it chosen privately"
            )
        return self

    @property
    def most_cap(self) -> int:
        """The largest cap. Past it, a count's noise would be over 100,000."""
        return min(MOST_CAP, int(self.epsilon * 10**5))

    @property
    def changes(self) -> int:
        """How many people leave or join between neighbours. To replace one, two do."""
        return 2 if self.adjacency == "replace" else 1

    @property
    def per_change(self) -> Fraction:
        """The ε for a query that costs twice as much for replacing a person."""
        return self.epsilon / self.changes

    def share(self, of_epsilon: Fraction, of_beta: Fraction) -> Self:
        """The parameters of one step of a composition."""
        return replace(self, epsilon=self.epsilon * of_epsilon, beta=self.beta * of_beta)

    def shares(self, table: Mapping[str, tuple[Fraction, Fraction]]) -> dict[str, Self]:
        """The parameters of each step, from a table of their shares of ε and of β."""
        return {name: self.share(*pair) for name, pair in table.items()}
