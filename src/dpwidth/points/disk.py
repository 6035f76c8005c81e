"""Grid points too many for memory, kept in a temporary file that has no name.

The source is read once, so every pass sees the same rows even if the source changes.
"""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.native import in_parallel
from dpwidth.points.store import Block, Held, InProcessPoints, MemoryPoints, Points, Result, joined

#: Streamed rows stay in memory up to this many bytes: 4 a coordinate or group, and 8 an id.
MOST_BYTES = 2**29


def gather(grid: Grid, blocks: Iterable[Block]) -> Points:
    """Keep a stream of blocks in memory or, if they turn out too large, on disk."""
    stream, held, size = iter(blocks), [], 0
    for block in stream:
        held.append(block)
        size += block.nbytes
        if size > MOST_BYTES:
            return DiskPoints.of(grid, chain((held.pop(0) for _ in range(len(held))), stream))
    return MemoryPoints.of(grid, held)


class _Place(NamedTuple):
    """Where on a shelf a block's arrays are, and its first row's number."""

    axes: int
    person: int | None
    group: int | None
    first: int


class _Shelf:
    """Blocks in one file, which the system removes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, block: Block, first: int = 0) -> _Place:
        """Add a block. All are put before any is got."""
        person, group = (None if a is None else self._save(a) for a in (block.person, block.group))
        return _Place(self._save(block.axes), person, group, first)

    def get(self, place: _Place) -> Block:
        person, group = (
            None if at is None else self._load(at) for at in (place.person, place.group)
        )
        return Block(self._load(place.axes), person, place.first, group)

    def _save(self, array: NDArray[Any]) -> int:
        place = self._file.tell()
        np.save(self._file, array)
        return place

    def _load(self, place: int) -> NDArray[Any]:
        with self._lock:
            self._file.seek(place)
            array: NDArray[Any] = np.load(self._file)
        return array


@dataclass(frozen=True)
class DiskPoints(InProcessPoints):
    """Each pass reads the blocks back, a few at a time."""

    shelf: _Shelf
    places: tuple[_Place, ...]

    @classmethod
    def of(cls, grid: Grid, blocks: Iterable[Block]) -> "DiskPoints":
        shelf, places, rows = _Shelf(), [], 0
        for block in blocks:
            places.append(shelf.put(block, rows))
            rows += len(block)
        return cls(grid, places[0].person is not None, rows, shelf, tuple(places))

    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        return in_parallel(lambda place: task(self.shelf.get(place)), self.places)

    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "DiskPoints":
        blocks = map(self.shelf.get, self.places)
        return self.of(grid, (replace(block, axes=move(block)) for block in blocks))

    def parted(
        self, count: int, part_of: Callable[..., NDArray[np.int32]], *given: Held[Any]
    ) -> Iterator[Points]:
        parts, shelf = self._supplied(part_of, given), _Shelf()
        places: list[list[_Place]] = [[] for _ in range(count)]
        for block in map(self.shelf.get, self.places):
            for part, piece in block.pieces(parts(block)).items():
                places[part].append(shelf.put(piece))
        for own in places:
            yield gather(self.grid, joined(map(shelf.get, own), self.grid, self.by_person))
