"""The `dpwidth` command. NumPy, Numba and the readers are imported only once a subcommand runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

import typer

from dpwidth.cli import stopping, streams
from dpwidth.cli.commands import app_for
from dpwidth.cli.terminal import complain

# What Typer returns in place of a KeyboardInterrupt.
_INTERRUPTED = 130
_OBJECTS_A_COLLECTION = 500_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Every failure it expects is one line."""
    if arguments is None:
        _start_lightly()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments in ([], ["budget"]):
        arguments.append("--help")
    with streams.guarded(), stopping.handling_signals():
        try:
            app = app_for(arguments[0])
            status = app(arguments, prog_name="dpwidth", standalone_mode=False) or 0
        except (Exception, KeyboardInterrupt) as error:
            return _explain(error)
        return _explain(KeyboardInterrupt()) if status == _INTERRUPTED else int(status)


def _start_lightly() -> None:
    """For a process of the command's own."""
    # Imports make many objects and little garbage, and looking through them for cycles, as they
    # load and again at exit, would be a fifth of a small run.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    # Idle threads of NumPy's BLAS then spin for 2^20 cycles, and not for a tenth of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")


def _explain(error: BaseException) -> int:
    """Say what went wrong, and give the exit status. A bug keeps its traceback."""
    if isinstance(error, InterruptedError):
        complain(str(error))
        return stopping.exit_status()
    # Compiled libraries turn an interruption into errors of their own.
    if isinstance(error, KeyboardInterrupt) or stopping.asked():
        complain("interrupted; a charge already made to a ledger is not refunded")
        return stopping.exit_status()
    if isinstance(error, typer.TyperException):
        path = getattr(getattr(error, "ctx", None), "command_path", "dpwidth")
        complain(f"{error.format_message().rstrip('.')}; see '{path} --help'")
        return error.exit_code
    if isinstance(error, MemoryError):
        complain("out of memory: use fewer rows or columns, or a machine with more memory")
    elif isinstance(error, ValueError | OSError | ImportError | RuntimeError):
        complain(str(error))
    else:
        raise error
    return 1
