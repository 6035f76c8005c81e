"""Saved rows in any format, and what is the same for all: --where, and what a person is."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from dpwidth.points.batches import Batch, Ids
from dpwidth.readers import geo, tables
from dpwidth.readers.paths import fixed_part, person_key
from dpwidth.readers.roles import AsDates, AsNumbers
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.tables.engine import Workspace
from dpwidth.readers.tables.options import BY_PATH
from dpwidth.readers.tables.sources import STANDARD_INPUT
from dpwidth.readers.unit import ROW, unstated_unit
from dpwidth.readers.where import Condition, Sieve


@dataclass(frozen=True)
class Reading:
    """What is wanted of a source. Each of `labels` is one more column, to be compared.

    With no `person`, a source is refused unless it is one table of just the `columns`.
    """

    source: str
    columns: Sequence[str]
    person: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    where: Sequence[Condition] = ()
    labels: Sequence[str] = ()
    #: The values that each of `labels` is compared with, if known. It makes reading quicker.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: False if nothing is released from the rows, so that it does not matter whose they are.
    for_release: bool = True
    root: Path = field(init=False)

    def __post_init__(self) -> None:
        # Here, since a cluster's workers may be in another folder.
        object.__setattr__(self, "root", fixed_part(self.source))

    @property
    def is_unstated(self) -> bool:
        """Whether each row would count as a person without anyone having said so."""
        return self.for_release and self.person is None

    def refuse_several(self) -> None:
        """Raise if no person is stated and there are several files, each of which may be one."""
        if self.is_unstated and (count := len(tables.source_files(self.source))) > 1:
            raise unstated_unit((), count, command=True)

    def sieve(self) -> Sieve:
        """A new one, for `where`."""
        return Sieve(self.where, self.columns, self.person)

    def batches(self, tally: Counter[str] | None = None) -> Generator[Batch]:
        """The rows in order, in 1 or more batches. `tally` counts the rows "left out"."""
        self.refuse_several()
        sieve, ways = self.sieve(), set[str]()
        with Workspace() as space:
            reader = _Reader(self, space, sieve, Counter() if tally is None else tally)
            if self.person not in BY_PATH or self.source == STANDARD_INPUT:
                yield from reader.of_source(self.source, ways)
            else:
                with tables.steady_files(self.source) as paths:
                    for path in paths:
                        yield from reader.of_file(path, ways)
        sieve.refuse_near_miss()

    def of_file(self, path: Path, ways: set[str], sieve: Sieve) -> Generator[Batch]:
        """The rows of one of the source's files, whose format is chosen by that file alone.

        `ways` holds where other files' ids are from, "column" or "elsewhere", and gains its own.
        """
        with Workspace() as space:
            yield from _Reader(self, space, sieve, Counter()).of_file(path, ways)


class _Reader:
    def __init__(
        self, reading: Reading, space: Workspace, sieve: Sieve, tally: Counter[str]
    ) -> None:
        self.reading, self.space, self.sieve, self.tally = reading, space, sieve, tally

    def of_file(self, path: Path, ways: set[str]) -> Iterator[Batch]:
        person = self.reading.person
        for batch in self.of_source(str(path.absolute()), ways):
            if batch.ids is None and person in BY_PATH:
                rows, key = len(batch.columns[0]), person_key(path, self.reading.root, person)
                yield batch._replace(
                    ids=Ids(np.full(rows, key, np.int64), np.zeros(rows, np.bool_))
                )
            else:
                yield batch

    def of_source(self, source: str, ways: set[str]) -> Iterator[Batch]:
        person, labels = self.reading.person, self.reading.labels
        for batch in self._read(source, [*labels, *self.sieve.matchers]):
            if source == STANDARD_INPUT and batch.ids is None and person in BY_PATH:
                raise ValueError(
                    f"standard input has no column {person!r}, and is no {person}: name the files"
                )
            # With or without rows, a file gives --person row either ids or none.
            if len(batch.columns[0]) or person == ROW:
                ways.add("elsewhere" if batch.ids is None else "column")
            if len(ways) > 1:
                raise ValueError(
                    f"some files have a column {person!r} and some have none, which could split a "
                    f"person: make the files of {self.reading.source!r} alike"
                )
            if not self.reading.where:
                yield batch
                continue
            keep = self.sieve.passes(batch)
            self.tally["left out"] += len(keep) - int(np.count_nonzero(keep))
            yield batch._replace(labels=batch.labels[: len(labels)]).rows(keep)

    def _read(self, source: str, labels: Sequence[str]) -> Iterator[Batch]:
        person, alone = self.reading.person, self.reading.is_unstated
        compared = tuple((column, value) for column, _, value in self.reading.where)
        listed = {column: matcher.values for column, matcher in self.sieve.matchers.items()}
        for column in self.reading.labels:
            if not isinstance(column, AsDates | AsNumbers):
                groups = self.reading.groups.get(column)
                listed[column] = [*groups, *listed.get(column, ())] if groups else []
        options = replace(self.reading.options, compared=compared, listed=listed)
        columns = self.reading.columns
        # Under --point, Parquet is a plain table, even if it has geometries too.
        wanted = columns if options.point is None else [options.point]
        if not geo.holds_geometry(source, wanted, options.format, options.crs):
            return tables.read_batches(
                source, columns, person, options, labels, self.space, alone=alone
            )
        if options.point is not None:
            raise ValueError(f"{source!r} has geometries, which need no --point: leave it out")
        return geo.read_batches(
            source,
            columns,
            person,
            lonlat=options.globe is not None,
            crs=options.crs,
            format=options.format,
            layer=options.layer,
            encoding=options.encoding,
            labels=labels,
            alone=alone,
        )
