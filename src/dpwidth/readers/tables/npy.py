"""NumPy's .npy files: a matrix, a vector, or records with named fields. Never a pickle."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers import id_columns
from dpwidth.readers.tables.engine import Job, cause
from dpwidth.readers.tables.further import refuse_unused, settled
from dpwidth.readers.tables.names import locate, locate_unnamed


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns, as views of the mapped file."""
    # It brings the library for data frames, which no other format needs.
    from dpwidth.readers.values import numbers_in

    try:
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))  # type: ignore[no-untyped-call, unused-ignore]
    except ValueError as error:
        raise ValueError(
            f"it is not an array of numbers ({cause(error)}): write it again with numpy.save"
        ) from None
    fields = (array.dtype.names or ()) if array.ndim == 1 else ()
    job = job._replace(request=settled(job.request, fields))
    if fields:
        indices = locate(fields, job.request)
        columns = [array[fields[index]] for index in indices]
    elif array.ndim in (1, 2):
        matrix = array[:, None] if array.ndim == 1 else array
        fields, indices = ("",) * matrix.shape[1], locate_unnamed(matrix.shape[1], job.request)
        columns = [matrix[:, index] for index in indices]
    else:
        raise ValueError(f"its array has shape {array.shape}: save one row for each point")
    if job.request.options.point is not None:
        raise ValueError("an array's coordinates are read from two columns: leave out --point")
    refuse_unused(job.request, fields, indices[: len(job.request.columns)])
    values = []
    for name, column in zip(job.request.columns, columns, strict=False):
        if column.dtype.kind not in "biufSU" or column.ndim != 1:
            raise ValueError(f"column {name!r} does not hold one real number a row: convert it")
        values.append(numbers_in(column, name))
    # A field of several values is a composite id.
    keyed = (id_columns.read(ids if ids.ndim == 1 else list(ids)) for ids in columns[len(values) :])
    return iter([job.request.batch(values, keyed)])
