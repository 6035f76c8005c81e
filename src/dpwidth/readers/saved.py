"""A file, a folder or a glob that a Python program passes as `points`."""

import os
from contextlib import closing
from dataclasses import replace
from typing import Any

from dpwidth.points.intake import Intake, take_in_batches
from dpwidth.readers.files import Reading
from dpwidth.readers.frames import SEVERAL
from dpwidth.readers.listing import Grouped, Listing, placed
from dpwidth.readers.tables import ReadOptions
from dpwidth.terms.bounds import Domain
from dpwidth.terms.origin import Origin

_FLAGS = "The calls take none of the flags for reading: use the command, or load the table first."


def take_in_saved(
    path: str | os.PathLike[str], domain: Domain, person: Any, grouped: Grouped | None
) -> Intake:
    """The rows, read as the command reads them. `person` is as the caller gave it."""
    if domain.columns is None:
        raise TypeError(
            "a file's columns are picked by name: give bounds as a dict from name to (low, high)"
        )
    grouping, by = (None, ()) if grouped is None else (grouped.grouping, grouped.sources)
    if not isinstance(person, str | None) or not all(isinstance(column, str) for column in by):
        hint = SEVERAL * any(isinstance(column, list | tuple) for column in by)
        raise TypeError(
            f"for a file, person and by must each be the name of one of its columns{hint}"
        )
    listing = None if grouping is None else Listing(grouping, in_file=True)
    reading = Reading(
        os.path.expanduser(path),
        domain.columns,
        person,
        ReadOptions(globe=None if domain.plane is None else domain.bounds, crs=domain.crs),
        labels=[] if listing is None else listing.labels,
        groups={} if listing is None else listing.values,
    )
    try:
        # Closing a reader removes its temporary copy of the rows.
        with closing(reading.batches()) as batches:
            intake = take_in_batches(placed(batches, listing), domain)
        if listing is not None:
            listing.refuse_misreading()
    except ValueError as error:
        if " --" in str(error):
            error.add_note(_FLAGS)
        raise
    # The caller has not seen the table as it was read, and would get no other sign.
    if fault := intake.main_fault():
        cause = "have no id"
        if fault.column is not None:
            state = "missing or not a number" if fault.fault == "missing" else "outside its bounds"
            cause = f"have {domain.columns[fault.column]!r} {state}"
        raise ValueError(
            f"most rows of {reading.source!r} {cause}, so nothing was spent: check the file and "
            "the arguments or, if that is right, load the table and pass it"
        )
    if listing is not None:
        listing.warn_of_unread()
    origin = Origin(person if intake.points.by_person else None)
    return replace(intake, grouping=grouping, origin=origin)
