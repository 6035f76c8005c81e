"""Grid points in blocks, behind the one interface that every pass over the data uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.native import in_parallel
from dpwidth.points.interior import Interior

Result = TypeVar("Result")
Merged = TypeVar("Merged")

# From this many rows up, a block's overhead is lost in its work.
_ENOUGH_ROWS = 2**16


class SourceChangedError(RuntimeError):
    """A lost partition was read again and held other rows, so the run cannot be private."""


@dataclass(frozen=True)
class Block:
    """Consecutive kept rows. Without `person`, each row is a person, known by its number."""

    #: Grid coordinates, of shape (dimension, rows) and contiguous.
    axes: NDArray[np.int32]
    person: NDArray[np.int64] | None
    #: The number of the block's first row among all kept rows.
    first: int = 0
    #: Each row's place in the list of groups, until the rows are parted.
    group: NDArray[np.int32] | None = None
    #: At most one, which a pass left here to spare later passes work. `replace` does not copy it.
    interiors: list[Interior] = field(default_factory=list, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return int(self.axes.shape[1])

    def heights(self, direction: Sequence[int]) -> NDArray[np.int64]:
        """Each row's product with a direction of the grid's lattice, exactly."""
        total = np.zeros(len(self), np.int64)
        for axis, factor in zip(self.axes, direction, strict=True):
            total += axis * np.int64(factor)
        return total

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.axes, self.person, self.group) if each is not None)

    def pieces(self, parts: NDArray[np.int32]) -> dict[int, "Block"]:
        """The rows of each of `parts` that occurs, in their order. Part -1 is left out."""
        order = np.argsort(parts, kind="stable")
        found, starts = np.unique(parts[order], return_index=True)
        rows = zip(found.tolist(), np.split(order, starts[1:]), strict=False)
        return {
            part: Block(
                self.axes.take(own, axis=1), None if self.person is None else self.person[own]
            )
            for part, own in rows
            if part >= 0
        }


def joined(pieces: Iterable[Block], grid: Grid, by_person: bool) -> Iterator[Block]:
    """The same rows in fewer blocks, and at least one, since each block costs a pass some time."""
    run = [
        Block(np.empty((grid.dimension, 0), np.int32), np.empty(0, np.int64) if by_person else None)
    ]
    rows = 0
    for piece in pieces:
        if rows >= _ENOUGH_ROWS:
            yield _as_one(run)
            run, rows = [], 0
        run.append(piece)
        rows += len(piece)
    yield _as_one(run)


def _as_one(run: list[Block]) -> Block:
    people = [block.person for block in run if block.person is not None]
    return Block(np.hstack([b.axes for b in run]), np.concatenate(people) if people else None)


class Held(ABC, Generic[Merged]):
    """The result of a pass, left where the rows are. Only answers about it travel."""

    @abstractmethod
    def ask(self, question: Callable[[Merged], Result]) -> Result:
        """`question` of the result."""


@dataclass(frozen=True)
class Points(ABC):
    """All the kept rows, wherever they are stored. A person's rows may be in many blocks."""

    grid: Grid
    by_person: bool
    #: How many rows there are. Like everything else about them, it is confidential.
    rows: int

    @abstractmethod
    def hold(
        self,
        task: Callable[..., Result],
        merge: Callable[[list[Result]], Merged],
        *given: Held[Any],
    ) -> Held[Merged]:
        """A pass: `merge` of `task(*given, block)` for every block, in order.

        Each pass sees the same rows, and there is always a block. The functions may be sent to
        another machine, so they must be picklable.
        """

    def fold(
        self,
        task: Callable[..., Result],
        merge: Callable[[list[Result]], Merged],
        *given: Held[Any],
    ) -> Merged:
        """As `hold`, but the result travels, so it may only be extreme rows or counts."""
        return self.hold(task, merge, *given).ask(_itself)

    def prepare(self, load: Callable[[], None]) -> None:
        """Call `load` in every process that makes passes."""
        load()

    @abstractmethod
    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "Points":
        """The same rows and people on another grid, at the coordinates that `move` gives them."""

    @abstractmethod
    def parted(
        self, count: int, part_of: Callable[..., NDArray[np.int32]], *given: Held[Any]
    ) -> Iterator["Points"]:
        """The rows of each of `count` parts in turn, from one pass.

        `part_of(*given, block)` gives each row's part, or -1 for a row that is in none.
        """


def _itself(result: Result) -> Result:
    return result


@dataclass(frozen=True)
class _HeldHere(Held[Merged]):
    result: Merged

    def ask(self, question: Callable[[Merged], Result]) -> Result:
        return question(self.result)


class InProcessPoints(Points):
    """Rows that this process reads itself."""

    @abstractmethod
    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        """`task` of every block, in order."""

    def hold(
        self,
        task: Callable[..., Result],
        merge: Callable[[list[Result]], Merged],
        *given: Held[Any],
    ) -> Held[Merged]:
        return _HeldHere(merge(self.map(self._supplied(task, given))))

    @staticmethod
    def _supplied(task: Callable[..., Result], given: Sequence[Held[Any]]) -> Callable[..., Result]:
        return partial(task, *(each.ask(_itself) for each in given))


@dataclass(frozen=True)
class MemoryPoints(InProcessPoints):
    """Blocks in this process's memory."""

    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, grid: Grid, blocks: Sequence[Block]) -> "MemoryPoints":
        """Number the rows of `blocks`, of which there must be at least one."""
        *firsts, rows = accumulate(map(len, blocks), initial=0)
        numbered = tuple(replace(b, first=first) for b, first in zip(blocks, firsts, strict=True))
        return cls(grid, blocks[0].person is not None, rows, numbered)

    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        return in_parallel(task, self.blocks)

    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "MemoryPoints":
        return self.of(grid, self.map(lambda block: replace(block, axes=move(block))))

    def parted(
        self, count: int, part_of: Callable[..., NDArray[np.int32]], *given: Held[Any]
    ) -> Iterator[Points]:
        parts = self._supplied(part_of, given)
        cut = self.map(lambda block: block.pieces(parts(block)))
        for part in range(count):
            pieces = (each.pop(part) for each in cut if part in each)
            yield self.of(self.grid, list(joined(pieces, self.grid, self.by_person)))
