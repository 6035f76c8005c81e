"""The `dpwidth` command. NumPy, Numba and the readers are imported only once a subcommand runs."""

import io
import sys
from collections.abc import Sequence

import typer

from dpwidth.cli.commands import app
from dpwidth.cli.terminal import complain

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Every failure it expects is one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks a character must not cost a release that has been paid for.
        sys.stdout.reconfigure(errors="replace")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments in ([], ["budget"]):
        arguments.append("--help")
    try:
        status = app(arguments, prog_name="dpwidth", standalone_mode=False) or 0
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "dpwidth")
        complain(f"{error.format_message().rstrip('.')}; see '{path} --help'")
        return error.exit_code
    except (ValueError, OSError, ImportError, RuntimeError) as error:
        complain(str(error))
        return 1
    except MemoryError:
        complain("out of memory: use fewer rows or columns, or a machine with more memory")
        return 1
    if status == _INTERRUPTED:
        complain("interrupted; a charge already made to a ledger is not refunded")
    return int(status)
