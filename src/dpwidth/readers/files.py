"""Saved rows in any format, and what is the same for all: --where and --person file."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from dpwidth.points.batches import Batch, Ids
from dpwidth.readers import geo, tables
from dpwidth.readers.paths import fixed_part, person_key
from dpwidth.readers.tables import ReadOptions
from dpwidth.readers.tables.engine import Workspace
from dpwidth.readers.tables.names import NoColumnError
from dpwidth.readers.tables.options import BY_PATH
from dpwidth.readers.tables.sources import STANDARD_INPUT
from dpwidth.readers.where import Condition, Sieve


@dataclass(frozen=True)
class Reading:
    """What is wanted of a source. Each of `labels` is one more column, read as ids are."""

    source: str
    columns: Sequence[str]
    person: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    where: Sequence[Condition] = ()
    labels: Sequence[str] = ()
    root: Path = field(init=False)

    def __post_init__(self) -> None:
        # Here, since a cluster's workers may be in another folder.
        object.__setattr__(self, "root", fixed_part(self.source))

    def batches(self, tally: Counter[str] | None = None) -> Generator[Batch]:
        """The rows in order, in 1 or more batches. `tally` counts the rows "left out"."""
        with Workspace() as space:
            reader = _Reader(self, space, Counter() if tally is None else tally)
            if self.person not in BY_PATH or self.source == STANDARD_INPUT:
                yield from reader.sifted(self.source, self.person)
                return
            ways = set[str]()
            with tables.steady_files(self.source) as paths:
                for path in paths:
                    yield from reader.of_file(path, ways)

    def of_file(self, path: Path, ways: set[str]) -> Generator[Batch]:
        """The rows of one of the source's files, whose format is chosen by that file alone.

        `ways` holds where the other files' ids came from, "column" or "path", and gains this one's.
        """
        with Workspace() as space:
            yield from _Reader(self, space, Counter()).of_file(path, ways)


class _Reader:
    def __init__(self, reading: Reading, space: Workspace, tally: Counter[str]) -> None:
        self.reading, self.space, self.tally = reading, space, tally
        self.sieve = Sieve(reading.where, reading.columns)

    def of_file(self, path: Path, ways: set[str]) -> Iterator[Batch]:
        for way, batch in self._identified(path):
            if len(batch.columns[0]):
                ways.add(way)
            if len(ways) > 1:
                raise ValueError(
                    f"some files have a column {self.reading.person!r} and some have none, which "
                    f"could split a person: make {str(path)!r} like those before it"
                )
            yield batch

    def sifted(self, source: str, person: str | None) -> Iterator[Batch]:
        labels = self.reading.labels
        for batch in self._read(source, person, [*labels, *self.sieve.labels]):
            if not self.reading.where:
                yield batch
                continue
            keep = self.sieve.passes(batch)
            self.tally["left out"] += len(keep) - int(np.count_nonzero(keep))
            yield batch._replace(labels=batch.labels[: len(labels)]).rows(keep)

    def _identified(self, path: Path) -> Iterator[tuple[str, Batch]]:
        name, person = str(path.absolute()), self.reading.person
        try:
            # A column is missed before any row is read.
            yield from (("column", batch) for batch in self.sifted(name, person))
            return
        except NoColumnError:
            if person not in BY_PATH:
                raise
        key = person_key(path, self.reading.root, str(person))
        for batch in self.sifted(name, None):
            rows = len(batch.columns[0])
            ids = Ids(np.full(rows, key, np.int64), np.zeros(rows, np.bool_))
            yield "path", batch._replace(ids=ids)

    def _read(self, source: str, person: str | None, labels: Sequence[str]) -> Iterator[Batch]:
        compared = tuple((column, value) for column, _, value in self.reading.where)
        columns, options = self.reading.columns, replace(self.reading.options, compared=compared)
        # Under --point, Parquet is a plain table, even if it has geometries too.
        wanted = columns if options.point is None else [options.point]
        if not geo.holds_geometry(source, wanted, options.format):
            return tables.read_batches(source, columns, person, options, labels, self.space)
        if options.point is not None:
            raise ValueError(f"{source!r} has geometries, which need no --point: leave it out")
        return geo.read_batches(
            source,
            columns,
            person,
            lonlat=options.globe is not None,
            format=options.format,
            layer=options.layer,
            encoding=options.encoding,
            labels=labels,
        )
