"""Grid points in blocks, behind the one interface that every pass over the data uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.data.grid import Grid
from dpwidth.native import in_parallel

Result = TypeVar("Result")
Merged = TypeVar("Merged")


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


@dataclass(frozen=True)
class Points(ABC):
    """All the kept rows, wherever they are stored. A person's rows may be in many blocks."""

    grid: Grid
    by_person: bool
    #: How many rows there are. Like everything else about them, it is confidential.
    rows: int

    @abstractmethod
    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        """`task` of every block, in order. Each call sees the same rows; there is always a block.

        The task may be sent to another machine, so it must be picklable and its result small.
        """

    def fold(
        self, task: Callable[[Block], Result], merge: Callable[[list[Result]], Merged]
    ) -> Merged:
        """`merge` of the results of `map`, computed where the rows are: only it need be small."""
        return merge(self.map(task))

    @abstractmethod
    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "Points":
        """The same rows and people on another grid, at the coordinates that `move` gives them."""


@dataclass(frozen=True)
class LocalPoints(Points):
    """Blocks in this process's memory."""

    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, grid: Grid, blocks: Sequence[Block]) -> "LocalPoints":
        """Number the rows of `blocks`, of which there must be at least one."""
        *firsts, rows = accumulate(map(len, blocks), initial=0)
        numbered = tuple(replace(b, first=first) for b, first in zip(blocks, firsts, strict=True))
        return cls(grid, blocks[0].person is not None, rows, numbered)

    def map(self, task: Callable[[Block], Result]) -> list[Result]:
        return in_parallel(task, self.blocks)

    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "LocalPoints":
        return self.of(grid, self.map(lambda block: replace(block, axes=move(block))))
