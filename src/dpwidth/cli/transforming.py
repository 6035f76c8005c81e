"""Apply a saved fattening to a table. It spends nothing, and its output is not private."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dpwidth.cli.flags import Table
from dpwidth.cli.reading import batches, input_files, reading_of
from dpwidth.cli.saving import check_outputs
from dpwidth.cli.terminal import confide, showing_progress
from dpwidth.drafts import writing
from dpwidth.present import spreadsheet
from dpwidth.releases import Box, Fattening, load
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.releases.description import Description
from dpwidth.terms.arrays import Floats


def transform(saved: Path, table: Table, out: Path, inverse: bool) -> None:
    """Write one row for each row of `table`, in order, as nan where a number is missing."""
    fattening = _fattening(saved)
    check_outputs([out], (".csv",), [saved.stat(), *input_files(table)])
    numbers = range(1, fattening.domain.dimension + 1)
    axes = [f"axis_{number}" for number in numbers]
    columns = list(fattening.columns or (f"column_{number}" for number in numbers))
    if fattening.columns is None and not inverse and not table.column:
        table = replace(table, column=[f"column_{number}={number}" for number in numbers])
    move = fattening.inverse_transform if inverse else fattening.transform
    source, header = (axes, columns) if inverse else (columns, axes)

    reading = reading_of(table, source, None, None if inverse else fattening.domain)
    rows = missing = 0
    with showing_progress(), writing(out, overwrite=True, secret=True) as file:
        file.write(spreadsheet.header(header))
        for batch in batches(reading):
            moved: Floats = move(np.column_stack(batch.columns))
            unusable = ~np.isfinite(moved).all(axis=1)
            # Not empty cells: readers skip an empty row, and the rows after it would shift.
            moved[unusable] = np.nan
            file.write(spreadsheet.lines(moved.T))
            rows, missing = rows + len(moved), missing + int(unusable.sum())
    wanted = "number, or of a positive one in a log column" if fattening.log else "number"
    confide(
        f"wrote {rows:,} rows to {out}, {missing:,} of them as nan for want of a {wanted}. "
        "The transformed rows are still confidential: do not publish them"
    )
    if fattening.seeded:
        confide(f"the fattening is {SEEDED_WARNING}")


def _fattening(saved: Path) -> Fattening:
    release = load(saved)
    if not isinstance(release, Box | Fattening | Description):
        raise ValueError(
            f"{saved} is a release of kind {release.kind!r}: give one saved by 'dpwidth fatten'"
        )
    box = release if isinstance(release, Box) else release.box
    if release.too_few or box.too_few:
        raise ValueError(
            f"{saved} has too few people, by its own noisy count, for its box to hold them: "
            "'dpwidth plan --kind fatten' says how many it takes"
        )
    return Fattening.of(box)
