"""Dask gives all files the columns of the first, which may be one person's.

It has no public way to ask how a frame is read.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from dask.dataframe.dask_expr._expr import Expr, Projection
from dask.dataframe.dask_expr.io.io import FromMap
from dask.dataframe.dask_expr.io.parquet import ReadParquet

from dpwidth.readers.dask.stored_types import files_of

# These do not move a name, and could hide that one has moved.
_NOT_FOR_HEADERS = ("usecols", "skipfooter", "engine", "dtype", "parse_dates", "converters")


def refuse_other_headers(frame: Any) -> None:
    """A CSV file's first block is read under its own header, and the rest under the first's."""
    for how, blocks, parts in _csv_reads(frame):
        split = [b for b, (_, first, last) in zip(blocks, parts, strict=True) if first and not last]
        if split and len({_header(how, block) for block in [blocks[0], *split]}) > 1:
            raise ValueError(
                "the CSV files have different headers, and Dask would read parts of one under "
                "another's: give read_csv blocksize=None"
            )


def has_first_files_order(frame: Any, names: Sequence[Any]) -> bool:
    """Whether these columns would stand in another order if another file came first."""
    step = frame.expr
    while isinstance(step, Expr) and not isinstance(step, Projection):
        step = step.frame if "frame" in step._parameters else None
    if isinstance(step, Projection):
        return False
    for first, *others in _headers(frame):
        # If a column was renamed or computed, it may come from any.
        wanted = {*names} if {*names} <= {*first} else {*first}
        for other in others:
            shared = wanted.intersection(other).__contains__
            if [*filter(shared, first)] != [*filter(shared, other)]:
                return True
    return False


def _headers(frame: Any) -> Iterator[list[Sequence[Any]]]:
    """For each call that read files, the names in each file."""
    for how, blocks, parts in _csv_reads(frame):
        yield [_header(how, b) for b, (_, first, _) in zip(blocks, parts, strict=True) if first]
    for step in frame.expr.find_operations(ReadParquet):
        if step.operand("columns") is None:
            yield [file.physical_schema.names for file in files_of(step)] or [[]]


def _csv_reads(frame: Any) -> Iterator[tuple[Any, ...]]:
    """The options, blocks and parts of each call that took its names from CSV files."""
    for step in frame.expr.find_operations(FromMap):
        how = step.func.keywords if step.operand("label") == "read-csv" else None
        if how and how["header"] and how["kwargs"].get("names") is None:
            yield how, *step.iterables


def _header(how: dict[str, Any], block: Any) -> tuple[Any, ...]:
    options = {key: value for key, value in how["kwargs"].items() if key not in _NOT_FOR_HEADERS}
    with copy(block.args[0]) as file:
        return tuple(how["reader"](file, nrows=0, **options).columns)
