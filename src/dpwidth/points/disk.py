"""Grid points too many for memory, kept in a temporary file that has no name.

The source is read once, so every pass sees the same rows even if the source changes.
"""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel
from dpwidth.points.grid import Grid
from dpwidth.points.store import Block, InProcessPoints, MemoryPoints, Points, Result

#: Streamed rows stay in memory up to this many bytes: 4 a coordinate, and 8 an id.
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


class _Shelf:
    """Arrays in one file, which the system removes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, array: NDArray[Any]) -> int:
        place = self._file.tell()
        np.save(self._file, array)
        return place

    def get(self, place: int) -> NDArray[Any]:
        with self._lock:
            self._file.seek(place)
            array: NDArray[Any] = np.load(self._file)
        return array


@dataclass(frozen=True)
class DiskPoints(InProcessPoints):
    """Each pass reads the blocks back, a few at a time."""

    shelf: _Shelf
    #: For each block, where its axes and its ids are, and its first row's number.
    places: tuple[tuple[int, int | None, int], ...]

    @classmethod
    def of(cls, grid: Grid, blocks: Iterable[Block]) -> "DiskPoints":
        shelf, places, rows = _Shelf(), [], 0
        for block in blocks:
            ids = None if block.person is None else shelf.put(block.person)
            places.append((shelf.put(block.axes), ids, rows))
            rows += len(block)
        return cls(grid, places[0][1] is not None, rows, shelf, tuple(places))

    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        return in_parallel(lambda place: task(self._block(*place)), self.places)

    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "DiskPoints":
        blocks = (self._block(*place) for place in self.places)
        return self.of(grid, (replace(block, axes=move(block)) for block in blocks))

    def _block(self, axes: int, ids: int | None, first: int) -> Block:
        return Block(self.shelf.get(axes), None if ids is None else self.shelf.get(ids), first)
