"""Dask gives all CSV files the types and the header of the first, which may be one person's."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from dask.dataframe.dask_expr.io.io import FromMap
from pandas.api.types import is_bool_dtype

# These do not move a name, and could hide that one has moved.
_NOT_FOR_HEADERS = ("usecols", "skipfooter", "engine", "dtype", "parse_dates", "converters")


def refuse_lead_of_first_file(frame: Any, names: Sequence[Any]) -> None:
    """Raise if the top of the first CSV file changes what the others hold in these columns."""
    for step in frame.expr.find_operations(FromMap):
        if step.operand("label") == "read-csv":
            # Dask has no public way to ask how a frame is read.
            _refuse_truth_values(step.func.keywords, names)
            _refuse_other_headers(step.func.keywords, *step.iterables)


def _refuse_truth_values(how: dict[str, Any], names: Sequence[Any]) -> None:
    """Any other cast of Dask's keeps the value, raises, or leaves a float that is refused."""
    types, stated = how["dtypes"], how["kwargs"].get("dtype") or {}
    if not isinstance(stated, Mapping):
        return
    # If a column was renamed or computed, it may come from any.
    for name in names if {*names} <= {*types} else types:
        if is_bool_dtype(types[name]) and name not in stated:
            raise ValueError(
                f"Dask takes {name!r} for True and False from the first rows, and would cast all "
                f"others to that: give read_csv its type, as in dtype={{{name!r}: str}}"
            )


def _refuse_other_headers(how: dict[str, Any], blocks: Any, parts: Any) -> None:
    """A file's first block is read under its own header, and the rest under the first file's."""
    if not how["header"] or how["kwargs"].get("names") is not None:
        return
    options = {key: value for key, value in how["kwargs"].items() if key not in _NOT_FOR_HEADERS}

    def header(block: Any) -> tuple[Any, ...]:
        with copy(block.args[0]) as file:
            return tuple(how["reader"](file, nrows=0, **options).columns)

    split = [b for b, (_, first, last) in zip(blocks, parts, strict=True) if first and not last]
    if split and len({*map(header, [blocks[0], *split])}) > 1:
        raise ValueError(
            "the CSV files have different headers, and Dask would read parts of one under "
            "another's: give read_csv blocksize=None"
        )
