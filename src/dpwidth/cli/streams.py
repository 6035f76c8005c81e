"""The standard streams as a shell may leave them: closed, full, or with nobody at the other end."""

import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any, TextIO, cast


@contextmanager
def guarded() -> Iterator[None]:
    """Within this block, a write to standard error never fails and never lands anywhere else."""
    _fill_closed_descriptors()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            # Windows would redirect in its code page, which lacks ε and most names.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # With no standard error, `print` would send confidential lines to standard output.
    errors = io.StringIO() if is_closed(sys.stderr) else cast(TextIO, _Forgiving(sys.stderr))
    with redirect_stderr(errors):
        yield


def is_closed(stream: TextIO | None) -> bool:
    """Python gives None for a stream that was closed before it started."""
    return stream is None or getattr(stream, "closed", False)


def output_fault() -> str | None:
    """Why a write to standard output is sure to fail, as far as that shows without making one."""
    if is_closed(sys.stdout):
        return "it is closed"
    try:
        os.write(sys.stdout.fileno(), b"")
    except (AttributeError, io.UnsupportedOperation):
        # A stream in memory has no descriptor.
        return None
    except OSError as error:
        return error.strerror
    if hasattr(select, "poll"):
        poll = select.poll()
        poll.register(sys.stdout, select.POLLERR | select.POLLHUP)
        if poll.poll(0):
            return "nothing reads it"
    return None


def abandon(stream: TextIO) -> None:
    """Let go of a broken stream, or Python would fail again on the same bytes as it exits."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _fill_closed_descriptors() -> None:
    """A file opened later would take a free number below 3, and get what libraries print."""
    with suppress(OSError):
        while (descriptor := os.open(os.devnull, os.O_RDWR)) < 3:
            pass
        os.close(descriptor)


class _Forgiving:
    """A stream that drops what it cannot write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            abandon(self._stream)
        return len(text)

    def flush(self) -> None:
        self.write("")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
