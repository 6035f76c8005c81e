"""News of a long run, for the data holder. It depends on the rows, so it is confidential."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(news: str) -> None:
    """Tell the watcher, if there is one, what the run is doing now."""
    if (watcher := _watcher.get()) is not None:
        watcher(news)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Call `watcher` with the confidential news of progress from each release in this block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def within(part: str | None) -> Iterator[None]:
    """Put the name of this part of the run, if it has one, before each piece of news."""
    if part is None:
        yield
        return
    outer = _watcher.get() or (lambda news: None)
    outer(part)
    with watching(lambda news: outer(f"{part}: {news}")):
        yield
