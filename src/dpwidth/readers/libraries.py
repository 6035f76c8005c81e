"""Telling which library a value is from, without importing any that the caller has not."""

import sys
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import narwhals as nw


def is_from(value: Any, library: str, *classes: str) -> bool:
    """Whether `value` is an instance of one of the library's classes, given by dotted names."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, attrgetter(c)(module)) for c in classes)


def null_types() -> tuple[type, ...]:
    """The types whose only value stands for an empty cell."""
    pandas = sys.modules.get("pandas")
    nulls = (None, np.ma.masked, *(() if pandas is None else (pandas.NA, pandas.NaT)))
    return tuple(map(type, nulls))


def as_series(column: Any) -> "nw.Series[Any] | None":
    """A column of pandas, Polars or Arrow behind one interface, or None for anything else."""
    # The command uses this module too, and starts sooner without the library for frames.
    import narwhals as nw

    if is_from(column, "pyarrow", "Array"):
        column = sys.modules["pyarrow"].chunked_array([column])
    series = nw.from_native(column, series_only=True, pass_through=True)
    return series if isinstance(series, nw.Series) else None
