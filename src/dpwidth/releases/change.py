"""The change in each district between two groups or periods of a choropleth."""

import math
import os
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.choropleth import Choropleth
from dpwidth.releases.groups import Groups
from dpwidth.terms.arrays import Floats
from dpwidth.terms.grouping import Key, Name, name_of
from dpwidth.terms.ratios import UNITS

#: The chance that any interval of a change misses, and so that noise alone marks any district.
FALSE_ALARM = 0.05
# In scales of noise. A difference is larger with a chance far below that of any one district.
_FARTHEST = 60


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Change:
    """Each district's raw count in the group `after`, less that in the group `before`.

    With probability at least 95%, all the intervals from `low` to `high` hold their true
    differences at once. So at most one release in twenty marks any district that did not change.
    They allow for the privacy noise alone, and are about the counts after any `cap`.

    The arrays are in the districts' order. If there are several `pairs`, each has a row.
    """

    groups: Groups
    #: The keys of the groups that are compared, before and after. No group is in two pairs.
    pairs: tuple[tuple[Key, Key], ...]
    difference: Floats
    #: With probability at least 95%, the noise is within this in every difference.
    margin: float

    @property
    def low(self) -> Floats:
        return self.difference - self.margin

    @property
    def high(self) -> Floats:
        return self.difference + self.margin

    @property
    def marked(self) -> NDArray[np.bool_]:
        """Which differences the privacy noise cannot explain: their intervals leave out 0."""
        return abs(self.difference) > self.margin

    @property
    def shown(self) -> "Compared":
        """The release, with this change in its sentences, picture, report and tables."""
        shown = Compared(**{own.name: getattr(self.groups, own.name) for own in fields(Groups)})
        object.__setattr__(shown, "chosen", self)
        return shown

    def summary(self) -> str:
        """The release's sentences, with this change."""
        return self.shown.summary()

    def plot(self, ax: Any = None, basemap: Any = None) -> Any:
        """A Matplotlib figure of this change. The arguments are those of a release's `plot`."""
        return self.shown.plot(ax, basemap)

    def save(self, path: str | os.PathLike[str], **keywords: Any) -> None:
        """As a release's `save`, with this change. A .json file holds the release alone."""
        self.shown.save(path, **keywords)

    def to_geopandas(self) -> Any:
        """The release's table, with this change."""
        return self.shown.to_geopandas()

    def __repr__(self) -> str:
        (before, after), more = self.pairs[0], len(self.pairs) - 1
        pairs = f"{before!r} to {after!r}" + f" and {more:,} more" * bool(more)
        return f"Change({pairs}, margin={self.margin:.6g}, marked={self.marked.sum():,})"


class Compared(Groups):
    """A release that is presented with a change of the user's choice. It is saved without it."""

    chosen: Change


def change_in(groups: Groups, before: Any = ..., after: Any = ...) -> Change:
    """See `Groups.change`."""
    if groups.of != Choropleth.kind:
        raise ValueError(f"only choropleths are compared, and this is a {groups.of} by group")
    if before is ... and after is ...:
        if (usual := usual_change(groups)) is None:
            raise ValueError("these groups have no periods and are not two: name before and after")
        return usual
    if before is ... or after is ...:
        raise TypeError("name both before and after, or neither")
    if isinstance(before, tuple) and isinstance(after, tuple):
        keys = dict(zip(groups.labels, groups, strict=True))
        ends = [tuple(map(name_of, end)) for end in (before, after)]
        if missing := [end for end in ends if end not in keys]:
            raise ValueError(f"the release has no group {missing[0]!r}")
        return _between(groups, [(keys[ends[0]], keys[ends[1]])])
    return change_along(groups, *located(groups.lists, name_of(before), name_of(after)))


def usual_change(groups: Groups) -> Change | None:
    """From the last period but one to the last; or with only two groups, the first to the other."""
    lists = groups.lists
    timed = [
        column
        for column, name in enumerate(groups.by_columns)
        if len(lists[column]) > 1 and (name in groups.periods or len(groups) == 2)
    ]
    return change_along(groups, timed[-1], -2, -1) if timed else None


def located(lists: Sequence[Sequence[Name]], before: Name, after: Name) -> tuple[int, int, int]:
    """The one column that lists both names, and their places in its list."""
    if before == after:
        raise ValueError(f"a change needs two groups, and both are {before!r}")
    columns = [column for column, names in enumerate(lists) if before in names and after in names]
    if len(columns) != 1:
        fault = "several columns list" if columns else "no column lists"
        raise ValueError(f"{fault} both {before!r} and {after!r} among the groups")
    return columns[0], lists[columns[0]].index(before), lists[columns[0]].index(after)


def change_along(groups: Groups, column: int, before: int, after: int) -> Change:
    """Between two places in one column's list, for each combination of the other columns."""
    places, keys = np.arange(len(groups)).reshape(list(map(len, groups.lists))), list(groups)
    ends = (np.ravel(places.take(end, column)) for end in (before, after))
    return _between(groups, [(keys[one], keys[other]) for one, other in zip(*ends, strict=True)])


def margin_of(noise: float, units: int, differences: int) -> float:
    """The least bound that so many independent differences all keep, except with `FALSE_ALARM`.

    Each is of two discrete Laplace noises of the scale `noise`, in steps of 1 / `units`.

    >>> margin_of(2, 1, 1), margin_of(2, 1, 3000)
    (8.0, 26.0)
    """
    chance, rate = -math.expm1(math.log1p(-FALSE_ALARM) / differences), 1 / (noise * units)
    ratio = math.exp(-rate)

    def rare(steps: int) -> bool:
        # Pr[D = k] = ((1 - ρ)/(1 + ρ))² ρ^|k| (|k| + (1 + ρ²)/(1 - ρ²)), summed over |k| > steps.
        weight = (steps + 1) * -math.expm1(-rate) + (1 + ratio**2) / (1 + ratio) + ratio
        return 2 * math.exp(-rate * (steps + 1)) * weight / (1 + ratio) ** 2 <= chance

    most = math.ceil(_FARTHEST / rate)
    # Of larger ranges Python cannot take the length.
    stride = 1 + most // 2**60
    return bisect_left(range(0, most, stride), True, key=rare) * stride / units


def _between(groups: Groups, pairs: Sequence[tuple[Key, Key]]) -> Change:
    if pairs[0][0] == pairs[0][1]:
        raise ValueError(f"a change needs two groups, and both are {pairs[0][0]!r}")
    rows = np.array([groups[after].noisy - groups[before].noisy for before, after in pairs])
    rows.flags.writeable = False
    noise = max(groups[key].noise for pair in pairs for key in pair)
    return Change(
        groups=groups,
        pairs=tuple(pairs),
        difference=rows if len(pairs) > 1 else rows[0],
        margin=margin_of(noise, UNITS if groups.by_person else 1, rows.size),
    )
