"""The call that makes any release by group."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dpwidth.api.plans import plan
from dpwidth.releases import (
    Groups,
    Release,
)
from dpwidth.terms.bounds import Bounds
from dpwidth.terms.parameters import (
    Number,
)


def by_group(
    call: Callable[..., Release],
    points: Any,
    bounds: Bounds,
    epsilon: Number,
    *,
    by: Any,
    groups: Iterable[Any] | Mapping[str, Any] | os.PathLike[str] | None = None,
    **keywords: Any,
) -> Groups:
    """Make `call`'s release for each of a public list of groups, with one `epsilon` for them all.

    The whole release is `epsilon`-DP, however many groups there are. For a shape, each person
    counts in one group, a random one of those they have rows in; `heatmap` and `choropleth` count
    them in each. Rows of unlisted groups are dropped in silence, and a group with too few people
    gets an ordinary release that is marked `too_few`.

    Args:
        call: Any call that releases, such as `dpwidth.region`.
        by: A column's name, one group a row, a `Period` of dates or a `Cut` of numbers. A list of
            these crosses them, and the result's keys are then tuples. A row's group must not
            depend on other people's rows, as quartiles or clusters of the data do.
        groups: The groups' names, or the `pathlib.Path` of a file with one on each line; for a
            list of columns, a dict from each column to that. A `Period` and a `Cut` list their
            own. Any other column needs a list, which must never be taken from the data.
        keywords: Those of `call`, such as `person`, `coverage` and `budget`. If `by` names a
            column, `person` is required, as for any column besides those of `bounds`.

    >>> import numpy as np
    >>> from dpwidth import width
    >>> x = np.random.default_rng(0).uniform(size=20_000) * np.tile([1, 3], 10_000)
    >>> by = np.tile(["short", "long"], 10_000)
    >>> found = by_group(width, x, [(0, 9)], 1, by=by, groups=["short", "long", "nil"], seed=1)
    >>> round(found["short"].width), round(found["long"].width), found["nil"].too_few
    (1, 3, True)
    """
    from dpwidth.readers.listing import Grouped
    from dpwidth.terms.by import checked_grouping

    if not callable(call) or call in (plan, by_group):
        raise TypeError("call must be a call that releases, such as dpwidth.slab")
    grouping, sources = checked_grouping(by, groups)
    found = call(Grouped(points, sources, grouping), bounds, epsilon, **keywords)
    if not isinstance(found, Groups):
        raise TypeError("call must return the release of one of dpwidth's calls, unchanged")
    return found
