"""A Dask array or data frame, rounded to the grid where its partitions are.

Dask takes a frame's columns and types from its first rows, which may be one person's. What that
could change without a trace in the partitions is refused by its form.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.points.cluster import take_in_parts
from dpwidth.points.intake import Intake
from dpwidth.readers.dask.partitions import partitions
from dpwidth.readers.dask.rounding import refuse_hidden_rounding
from dpwidth.readers.frames import read_batch
from dpwidth.readers.id_keys import edition, refuse_other_edition
from dpwidth.readers.id_types import NUMBERS, IdType, refuse_mixed
from dpwidth.readers.listing import Listing
from dpwidth.terms.bounds import Domain


class _Note(NamedTuple):
    """What a partition tells the driver."""

    types: set[IdType]
    #: Each column of NumPy's Boolean type, with each value that it has.
    flags: set[tuple[Any, bool]]
    #: What its copy of the listing has seen.
    seen: list[Any]


def take_in_collection(
    collection: Any, domain: Domain, keyed: dict[str, Any], listing: Listing | None
) -> Intake:
    """The collection's rows, kept by Dask. `keyed` is as in `read_batch`."""
    header = None
    if hasattr(collection, "columns") and collection.ndim == 2:
        header = list(collection.columns)
        _refuse_first_rows_form(collection, domain, keyed)
    else:
        _refuse_truth_values(collection.dtype, "points")
    drivers = edition() if keyed else None
    read = partial(_read, domain, header, drivers, tuple(keyed), deepcopy(listing))
    intake, notes = take_in_parts(domain, read, partitions(collection, keyed), "person" in keyed)
    if listing is not None:
        for note in notes:
            listing.update(note.seen)
    _refuse_filter_by_cast({flag for note in notes for flag in note.flags})
    types = {kind for note in notes for kind in note.types}
    refuse_mixed(types, "person, across its partitions,")
    if any(kind.is_foreign for kind in types):
        raise TypeError(
            "some ids are objects that each worker could tell apart in its own way, which could "
            "split a person: convert the ids to text"
        )
    if header is not None and IdType((), NUMBERS) in types:
        refuse_hidden_rounding(intake.points)
    return intake


def _refuse_first_rows_form(frame: Any, domain: Domain, keyed: dict[str, Any]) -> None:
    others = [ids for ids in keyed.values() if isinstance(ids, str)]
    names: Sequence[Any] = domain.columns or [n for n in frame.columns if n not in others]
    if not domain.columns and len(names) > 1 and any(isinstance(name, str) for name in names):
        raise ValueError(
            "a Dask data frame has its first file's order of columns, which may be one person's: "
            "give bounds as a dict from column name to (low, high)"
        )
    for name, dtype in frame.dtypes.items():
        if name in names or name in others:
            _refuse_truth_values(dtype, f"column {name!r} of points")


def _is_cast(dtype: Any) -> bool:
    """Any text becomes NumPy's True, whereas a cast to a nullable Boolean raises."""
    return isinstance(dtype, np.dtype) and dtype.kind == "b"


def _refuse_truth_values(dtype: Any, label: str) -> None:
    """Even a nullable Boolean makes True of any number but 0."""
    if dtype.kind == "b":
        raise TypeError(
            f"{label} is Boolean, and if the first rows are, Dask casts all others to True or "
            "False, whatever they hold: pass the file's path, which is read cell by cell, or load "
            "the column with dtype=float for a coordinate and dtype=str for ids or groups"
        )


def _refuse_filter_by_cast(flags: set[tuple[Any, bool]]) -> None:
    """A filter leaves no other trace than a column with one value."""
    for name in sorted((name for name, value in flags if (name, not value) not in flags), key=str):
        raise ValueError(
            f"points seems to be filtered by {name!r}, and if a CSV file's first rows are Boolean, "
            "one odd cell makes Dask read a whole partition as True: give read_csv the dtype "
            "'boolean' for it or, if it is not from text or is no filter, drop the column"
        )


def _read(
    domain: Domain,
    header: list[Any] | None,
    drivers: tuple[str, int] | None,
    arguments: tuple[str, ...],
    listing: Listing | None,
    table: Any,
    *ids: Any,
) -> tuple[list[Batch], _Note]:
    if drivers is not None:
        refuse_other_edition(drivers)
    if header is not None and list(table.columns) != header:
        # Only a file's first block is read under its own header.
        raise ValueError(
            "the partitions of points have different headers, and Dask may have read parts of one "
            "file under another's: pass the files' path, or give read_csv blocksize=None and then "
            "pick the columns by name"
        )
    if isinstance(table, np.ndarray) and table.dtype == object:
        # An array that is made from a frame with a Boolean column has no Boolean type.
        for kind in {bool, np.bool_}.intersection(map(type, table.flat)):
            _refuse_truth_values(np.dtype(kind), "a column of points")
    types = set[IdType]()
    batch = read_batch(table, domain, dict(zip(arguments, ids, strict=True)), types)
    cast = [] if header is None else [name for name, kind in table.dtypes.items() if _is_cast(kind)]
    flags = {(name, bool(value)) for name in cast for value in table[name].unique()}
    if listing is None:
        return [batch], _Note(types, flags, [])
    # A worker's threads share the arguments.
    listing = deepcopy(listing)
    return [listing.placed(batch)], _Note(types, flags, listing.seen)
