"""NumPy's .npy files: a matrix, a vector, or records with named fields. Never a pickle."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, Ids
from dpwidth.readers.float_ids import refuse_rounded
from dpwidth.readers.id_text import id_text
from dpwidth.readers.tables.cells import id_key
from dpwidth.readers.tables.engine import Job, as_ids, cause
from dpwidth.readers.tables.names import locate, locate_unnamed


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns, as views of the mapped file."""
    try:
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))  # type: ignore[no-untyped-call, unused-ignore]
    except ValueError as error:
        raise ValueError(
            f"it is not an array of numbers ({cause(error)}): write it again with numpy.save"
        ) from None
    if array.dtype.names and array.ndim == 1:
        fields = array.dtype.names
        columns = [array[fields[index]] for index in locate(fields, job.request)]
    elif array.ndim in (1, 2):
        matrix = array[:, None] if array.ndim == 1 else array
        columns = [matrix[:, index] for index in locate_unnamed(matrix.shape[1], job.request)]
    else:
        raise ValueError(f"its array has shape {array.shape}: save one row for each point")
    for axis, (name, column) in enumerate(zip(job.request.names, columns, strict=True)):
        kinds = "biuf" if axis < len(job.request.columns) else "biufSU"
        if column.dtype.kind not in kinds or column.ndim != 1:
            raise ValueError(f"column {name!r} does not hold one real number a row: convert it")
    ids = None if job.request.person is None else _ids(columns.pop(), job)
    return iter([Batch(columns, ids)])


def _ids(column: NDArray[Any], job: Job) -> Ids:
    """The keys that the same ids get in any other format."""
    if column.dtype.kind == "f":
        refuse_rounded(column)
    distinct, inverse = np.unique(column, return_inverse=True)
    texts = json.dumps([id_text(cell) for cell in distinct])
    table = job.connection.execute(
        f"SELECT {id_key('id')} AS key "
        """FROM (SELECT unnest(from_json(?, '["VARCHAR"]')) AS id)""",
        [texts],
    ).fetchnumpy()
    keys, missing = as_ids(table["key"])
    return Ids(keys[inverse], missing[inverse])
