"""What a saved release's values can be. A file that breaks these was edited or is damaged.

They are checked on loading, and not when a release is made, which is after it is paid for.
"""

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

from dpwidth.terms.parameters import LEAST_GAMMA, MOST_OUTLIERS

#: Fields that are places on an axis. Every other single number is a size, and is not negative.
_SIGNED = ("low", "high")

#: By a field's name, a test of its value and of the release that has it, and the test in words.
#: A part of a release has a share of ε and β, which may be less than a call accepts.
_RULES: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "epsilon": (lambda value, _: value > 0, "above 0"),
    "gamma": (lambda value, _: float(LEAST_GAMMA) <= value <= 1, "from 0.0001 to 1"),
    # An exact β just below 1 is saved as 1.0.
    "beta": (lambda value, _: 0 < value <= 1, "a chance above 0"),
    "outliers": (lambda value, _: value <= MOST_OUTLIERS, f"at most {MOST_OUTLIERS:,}"),
    "coverage": (lambda value, _: 0.5 <= value < 1, "from 0.5 to below 1"),
    "min_coverage": (lambda value, of: value <= of.coverage, "at most coverage"),
    "factor": (lambda value, _: value >= 1, "at least 1"),
    "slack": (lambda value, of: of.coverage is not None and value <= 1, "a share, with a coverage"),
    "method": (lambda value, _: value in ("default", "svt", "paper"), "default, svt or paper"),
    "direction": (lambda value, _: abs(math.hypot(*value) - 1) < 1e-6, "of length 1"),
    "person": (lambda _, of: of.by_person, "null unless by_person is true"),
}

#: A part has the same value as the whole for these, and no greater a value for those.
_SHARED = ("by_person", "seeded", "person", "where")
_DIVIDED = ("epsilon", "beta")


def faults(release: Any, parts: list[Any]) -> Iterator[str]:
    """What is impossible in a release, which holds these other releases."""
    for name, value in vars(release).items():
        if type(value) in (int, float) and name not in _SIGNED and value < 0:
            yield f"{name} cannot be negative"
        elif type(value) is int and value > sys.float_info.max:
            yield f"{name} is too large"
        elif value is not None and name in _RULES and not _RULES[name][0](value, release):
            yield f"{name} must be {_RULES[name][1]}"
    for part in parts:
        for name in _SHARED:
            if getattr(part, name) != getattr(release, name):
                yield f"{name} differs between the whole and its {part.kind}"
        for name in _DIVIDED:
            if getattr(part, name) > getattr(release, name):
                yield f"{name} is less for the whole than for its {part.kind}"
