"""Grid points in blocks, behind the one interface that every pass over the data uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.native import in_parallel
from dpwidth.points.grid import Grid

Result = TypeVar("Result")
Merged = TypeVar("Merged")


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
        return self.axes.nbytes + (0 if self.person is None else self.person.nbytes)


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
        return _HeldHere(merge(self.map(partial(task, *(each.ask(_itself) for each in given)))))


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
