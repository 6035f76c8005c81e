"""Grid points on Dask workers. Only a pass's few rows and counts come back to the driver."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from dask.base import compute, get_scheduler, persist
from dask.delayed import delayed
from dask.sizeof import sizeof
from numpy.typing import NDArray

from dpwidth.geometry.grid import Grid
from dpwidth.points.batches import Batch
from dpwidth.points.intake import Dropped, Intake, cut_up, to_block
from dpwidth.points.store import Block, Held, Merged, Points, Result, SourceChangedError, joined
from dpwidth.terms.bounds import Domain

Note = TypeVar("Note")

# Dask does not annotate these.
_delayed: Any = delayed
_compute: Any = compute
_get_scheduler: Any = get_scheduler
_persist: Any = persist
_sizeof: Any = sizeof

# Dask places and spills partitions by their size.
_sizeof.register(Block, lambda block: block.nbytes)

# Whether the rows were the expected ones and, if so, a result.
_Checked = tuple[bool, Any]
_CHANGED = False, None


class _Partition(NamedTuple):
    """One partition on the grid, with a digest of the rows that it was made from."""

    blocks: list[Block]
    digest: bytes
    dropped: Dropped
    #: What the reader had to say of the partition.
    note: Any = None


@dataclass(frozen=True)
class _HeldThere(Held[Merged]):
    #: A Dask task for the result, and for whether all the rows behind it were the expected ones.
    task: Any

    def ask(self, question: Callable[[Merged], Result]) -> Result:
        return _answers(question, [self.task])[0]


def _answers(question: Callable[[Any], Result], tasks: Iterable[Any]) -> list[Result]:
    checked = _compute(*map(_delayed(partial(_answer, question), pure=False), tasks))
    if not all(same for same, _ in checked):
        raise SourceChangedError(
            "the rows changed during the run, so nothing was released: use a source that "
            "gives the same rows in the same order each time it is read"
        )
    return [answer for _, answer in checked]


@dataclass(frozen=True)
class ClusterPoints(Points):
    """Partitions that Dask keeps. If it must rebuild one, the digest shows whether it changed."""

    parts: tuple[Any, ...]
    digests: tuple[bytes, ...]
    firsts: tuple[int, ...]

    def hold(
        self,
        task: Callable[..., Result],
        merge: Callable[[list[Result]], Merged],
        *given: Held[Any],
    ) -> Held[Merged]:
        answers = self._on_each(task, given)
        return _HeldThere(*_persist(_delayed(partial(_merge, merge), pure=False)(*answers)))

    def prepare(self, load: Callable[[], None]) -> None:
        # Dask's local schedulers use this process, or new ones that read what it has cached.
        load()
        if (client := getattr(_get_scheduler(), "__self__", None)) and hasattr(client, "nthreads"):
            # Any worker may be given a pass, whether or not it holds rows yet.
            loose = partial(client.submit, load, pure=False, allow_other_workers=True)
            client.gather([loose(workers=[worker]) for worker in client.nthreads()])

    def moved(self, grid: Grid, move: Callable[[Block], NDArray[np.int32]]) -> "ClusterPoints":
        shipped = _delayed(move, traverse=False)
        pairs = zip(self.parts, self.firsts, strict=True)
        parts = _persist(*(_delayed(_move)(shipped, part, first) for part, first in pairs))
        return replace(self, grid=grid, parts=parts)

    def parted(
        self, count: int, part_of: Callable[..., NDArray[np.int32]], *given: Held[Any]
    ) -> Iterator[Points]:
        cuts = _persist(*self._on_each(partial(_pieces, part_of), given))
        sizes = _answers(_piece_sizes, cuts)
        for part in range(count):
            holders = [i for i, size in enumerate(sizes) if size[part]] or [0]
            take = _delayed(partial(_take, part, self.grid, self.by_person), pure=False)
            parts = _persist(*(take(cuts[i], self.digests[i]) for i in holders))
            *firsts, rows = accumulate((sizes[i][part] for i in holders), initial=0)
            digests = tuple(self.digests[i] for i in holders)
            yield replace(self, rows=rows, parts=parts, digests=digests, firsts=tuple(firsts))

    def _on_each(self, task: Callable[..., Any], given: Sequence[Held[Any]]) -> list[Any]:
        """For each partition, a Dask task for the results of `task` on its blocks."""
        # A task may hold megabytes of polygons, so it travels once and not with each partition.
        run = partial(_delayed(_run, pure=False), _delayed(task, traverse=False))
        earlier = [cast(_HeldThere[Any], each).task for each in given]
        parts = zip(self.parts, self.digests, self.firsts, strict=True)
        return [run(*part, *earlier) for part in parts]


def take_in_parts(
    domain: Domain,
    read: Callable[..., tuple[Iterable[Batch], Note]],
    sources: Sequence[tuple[Any, ...]],
    by_person: bool,
) -> tuple[Intake, Sequence[Note]]:
    """Have a worker call `read(*source)` for each source, which gives its rows and a small note.

    Ids must mean the same in them all.
    """
    grid = Grid(domain.box)
    task = _delayed(partial(_make_part, read, domain, grid), pure=False)
    parts = _persist(*(task(*source) for source in sources))
    sizes, digests, dropped, notes = zip(*_compute(*map(_delayed(_summary), parts)), strict=True)
    *firsts, rows = accumulate(sizes, initial=0)
    points = ClusterPoints(grid, by_person, rows, parts, digests, tuple(firsts))
    return Intake.of(domain, points, dropped), notes


def _make_part(
    read: Callable[..., tuple[Iterable[Batch], Any]], domain: Domain, grid: Grid, *source: Any
) -> _Partition:
    batches, note = read(*source)
    made = [to_block(domain, grid, part) for batch in batches for part in cut_up(batch)]
    digest = hashlib.sha256()
    for block, _ in made:
        digest.update(np.int64(len(block)).tobytes())
        digest.update(block.axes.data)
        digest.update(b"" if block.person is None else block.person.data)
        digest.update(b"" if block.group is None else block.group.data)
    dropped = Dropped.joined([lost for _, lost in made])
    return _Partition([block for block, _ in made], digest.digest(), dropped, note)


def _summary(part: _Partition) -> tuple[int, bytes, Dropped, Any]:
    return sum(map(len, part.blocks)), part.digest, part.dropped, part.note


def _numbered(part: _Partition, first: int) -> Sequence[Block]:
    firsts = accumulate(map(len, part.blocks), initial=first)
    return [replace(block, first=start) for block, start in zip(part.blocks, firsts, strict=False)]


def _run(
    task: Callable[..., Result], part: _Partition, digest: bytes, first: int, *given: _Checked
) -> _Checked:
    # Raising would make the worker write the task's arguments, which are rows, to its log.
    if part.digest != digest or not all(same for same, _ in given):
        return _CHANGED
    return True, [task(*(result for _, result in given), block) for block in _numbered(part, first)]


def _merge(merge: Callable[[list[Result]], Merged], *answers: _Checked) -> _Checked:
    if not all(same for same, _ in answers):
        return _CHANGED
    return True, merge([result for _, results in answers for result in results])


def _answer(question: Callable[[Merged], Result], held: _Checked) -> _Checked:
    same, result = held
    return (True, question(result)) if same else _CHANGED


def _move(move: Callable[[Block], NDArray[np.int32]], part: _Partition, first: int) -> _Partition:
    return part._replace(blocks=[replace(b, axes=move(b)) for b in _numbered(part, first)])


def _pieces(part_of: Callable[..., NDArray[np.int32]], *arguments: Any) -> dict[int, Block]:
    block: Block = arguments[-1]
    return block.pieces(part_of(*arguments))


def _piece_sizes(cut: list[dict[int, Block]]) -> Counter[int]:
    return sum((Counter({k: len(v) for k, v in pieces.items()}) for pieces in cut), Counter())


def _take(part: int, grid: Grid, by_person: bool, cut: _Checked, digest: bytes) -> _Partition:
    """One part of a partition. If it was rebuilt from other rows, it has no digest."""
    same, pieces = cut
    own = (each[part] for each in pieces or () if part in each)
    return _Partition(
        list(joined(own, grid, by_person)), digest if same else b"", Dropped.joined([])
    )
