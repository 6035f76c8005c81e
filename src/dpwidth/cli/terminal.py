"""The two streams. Standard output may be published; standard error is for the data holder."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dpwidth import progress
from dpwidth.cli import streams

# Longer than the first run's compilation.
_PATIENCE_SECONDS = 40
_ADVICE = (
    "Still working; some runs take minutes or more. A larger --gamma or --epsilon, fewer "
    "--outliers or fewer columns are faster. Ctrl-C stops, but does not refund a ledger."
)


def publish(text: str) -> None:
    """Write to standard output, and fail now if it cannot be written."""
    _print("\n".join(map(_inert, text.split("\n"))))


def publish_table(text: str) -> None:
    """The same for CSV, whose cells must reach a file or a pipe as they are."""
    shown = not streams.is_closed(sys.stdout) and sys.stdout.isatty()
    (publish if shown else _print)(text)


def confide(news: str) -> None:
    """Tell the data holder something that depends on the rows."""
    _aside(f"confidential: {news}")


def note(remark: str) -> None:
    """Tell the data holder something that follows from the flags alone."""
    _aside(f"note: {remark}")


def complain(cause: str) -> None:
    _aside(f"error: {cause}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, keep one line up to date with the library's news, and erase it at the end."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    display = Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        TextColumn("confidential: {task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = display.add_task("starting", total=None)
    advice = threading.Timer(_PATIENCE_SECONDS, _aside, [_ADVICE])
    with display, progress.watching(lambda news: display.update(task, description=_inert(news))):
        try:
            advice.start()
            yield
        finally:
            advice.cancel()


def _print(text: str) -> None:
    if streams.is_closed(sys.stdout):
        raise OSError("cannot write to standard output (it is closed)")
    try:
        print(text, flush=True)
    except OSError as error:
        streams.abandon(sys.stdout)
        raise OSError(f"cannot write to standard output ({error.strerror})") from None


def _aside(line: str) -> None:
    print(_inert(line), file=sys.stderr, flush=True)


def _inert(line: str) -> str:
    """One line, in which a file's control characters cannot drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in line)
