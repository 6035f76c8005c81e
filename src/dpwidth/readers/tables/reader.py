"""Every file of a source through the reader of its format, and every failure as one line."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import duckdb

from dpwidth.points.batches import Batch
from dpwidth.progress import report
from dpwidth.readers.tables import archives, delimited, jsonl, npy, parquet, statistical, xlsx
from dpwidth.readers.tables.codes import Labelling
from dpwidth.readers.tables.engine import Job, Workspace, cause
from dpwidth.readers.tables.names import reworded
from dpwidth.readers.tables.not_text import undecodable
from dpwidth.readers.tables.options import FORMATS, ReadOptions, Request
from dpwidth.readers.tables.sources import format_of, steady_files
from dpwidth.readers.tables.text import DAMAGE

_READERS: dict[str, Callable[[Path, Job], Iterator[Batch]]] = {
    "csv": delimited.read,
    "parquet": parquet.read,
    "jsonl": jsonl.read,
    "xlsx": xlsx.read,
    "npy": npy.read,
    **{format: partial(statistical.read, format) for format in statistical.KINDS},
}
# Text is unpacked as it is read, so that a line past the limit is refused at once.
_STREAMED = ("csv", "jsonl")


def read_batches(
    source: str,
    columns: Sequence[str],
    person: str | None,
    options: ReadOptions,
    labels: Sequence[str] = (),
    space: Workspace | None = None,
    *,
    alone: bool = False,
) -> Iterator[Batch]:
    """The rows of a file, a folder, a glob or "-" (standard input), in order, in 1 or more batches.

    A cell that is not a number is NaN, and a wholly empty row is left out. Any step may raise a
    ValueError, whose one line gives the cause and the remedy. A `person` of "row", "file" or
    "folder" gives no ids for a file that has no such column. `alone` is as in a `Request`.
    """
    if options.format not in (None, *FORMATS):
        raise ValueError(f"--format must be one of {', '.join(FORMATS)}, not {options.format!r}")
    if options.layer is not None:
        raise ValueError(
            "only GeoPackage, KMZ and zipped shapefiles have layers: leave --layer out"
        )
    request = Request(
        columns if options.point is None else [options.point], person, options, labels, alone
    )
    for name in options.positions.keys() - request.names:
        raise ValueError(f"--column names {name!r}, which no other flag uses: remove it")
    with steady_files(source) as paths, nullcontext(space) if space else Workspace() as shared:
        for path in paths or (None,):
            yield from _read_file(path, request, shared)


def _read_file(path: Path | None, request: Request, space: Workspace) -> Iterator[Batch]:
    label = "standard input" if path is None else repr(str(path))
    report(f"Reading {label}")
    with _one_line(label, request.options), space.job(request) as job:
        file = _on_disk(path, job.scratch)
        format = request.options.format or format_of(file)
        if archives.is_archive(file):
            table = archives.sole_table(file)
            if core := archives.darwin_cores(file).get(table):
                request = request._replace(options=core.applied(request.options, request.names))
            if format not in _STREAMED:
                file = archives.unpack(file, table, job.scratch)
        yield from _READERS[format](file, job._replace(request=request))
        for name in request.keyed:
            space.labellings.add(name, job.labelled.get(name, Labelling()))


def _on_disk(path: Path | None, scratch: Path) -> Path:
    """A file that can be read twice, which a pipe cannot."""
    if path is not None and path.is_file():
        return path
    if path is None and (sys.stdin is None or sys.stdin.isatty()):
        raise ValueError("nothing is piped in: pipe a table to the command, or name a file")
    copy = scratch / ("input" if path is None else "input-" + path.name)
    with copy.open("wb") as target:
        if path is None:
            shutil.copyfileobj(sys.stdin.buffer, target)
        else:
            with path.open("rb") as pipe:
                shutil.copyfileobj(pipe, target)
    return copy


@contextmanager
def _one_line(label: str, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise ValueError(f"{label}: {undecodable(options.codec)}") from None
    except ValueError as error:
        raise reworded(error, f"{label}: {error}") from None
    except DAMAGE as error:
        raise ValueError(f"{label} is damaged ({cause(error)}): get a whole copy") from None
    except OSError as error:
        reason = error.strerror or cause(error)
        raise ValueError(f"{label} cannot be read ({reason}): check the file and TMPDIR") from None
    except (duckdb.Error, RuntimeError) as error:
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise ValueError(
            f"{label} cannot be read ({cause(error)}): check that it is whole, and --format"
        ) from None
