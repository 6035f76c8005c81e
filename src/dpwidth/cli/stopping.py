"""Ctrl-C, `kill` and a closed terminal all stop the command in the same orderly way.

Each raises KeyboardInterrupt, so temporary copies of the rows are removed as the stack unwinds.
"""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Windows has no SIGHUP.
_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]
# `timeout` and a closing terminal both send their signal twice, and the second must not cut the
# cleaning up short.
_ECHO_SECONDS = 1.0


@dataclass
class _Stop:
    #: The signal that last asked for a stop, and when.
    number: int | None = None
    moment: float = -math.inf
    postponed: bool = False


_stop = _Stop()


@contextmanager
def handling_signals() -> Iterator[None]:
    """Take over the signals that would end the process. One that `nohup` ignores stays ignored."""
    global _stop
    _stop = _Stop()
    fatal = (signal.SIG_DFL, signal.default_int_handler)
    ours = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    before = {s: signal.signal(s, _on_signal) for s in ours if signal.getsignal(s) in fatal}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def postpone() -> None:
    """From here on the first signal is only noted, so that a paid release can go out."""
    _stop.postponed = True


@contextmanager
def allowed() -> Iterator[None]:
    """A block that a signal may stop. It does not start if one has been noted."""
    postponed = _stop.postponed
    try:
        _stop.postponed = False
        if asked():
            raise KeyboardInterrupt
        yield
    finally:
        _stop.postponed = postponed


def asked() -> bool:
    """Whether a signal has come."""
    return _stop.number is not None


def exit_status() -> int:
    """That of a stopped run, as shells report it: 130 after Ctrl-C."""
    return 128 + (_stop.number or signal.SIGINT)


def _on_signal(number: int, frame: object) -> None:
    if time.monotonic() - _stop.moment < _ECHO_SECONDS:
        return
    insistent = asked()
    _stop.number, _stop.moment = number, time.monotonic()
    if insistent or not _stop.postponed:
        raise KeyboardInterrupt
