"""NumPy's .npy files: a matrix, a vector, or records with named fields. Never a pickle."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch
from dpwidth.readers.tables.engine import PART_ROWS, Job, cause
from dpwidth.readers.tables.further import refuse_unused, settled
from dpwidth.readers.tables.names import locate, locate_unnamed
from dpwidth.readers.tables.options import Request
from dpwidth.readers.value_cells import numbers_in_file


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted columns. They are copies, since Windows cannot delete a file that is mapped."""
    shape, dtype = _form(path)
    request, places = _places(shape, dtype, job.request)
    for start in range(0, max(shape[0], 1), PART_ROWS):
        columns = [_part(path, start, place) for place in places]
        values = []
        for name, column in zip(request.columns, columns, strict=False):
            if column.dtype.kind not in "biufSU" or column.ndim != 1:
                raise ValueError(f"column {name!r} does not hold one real number a row: convert it")
            is_text = column.dtype.kind in "SU"
            values.append(numbers_in_file(column, name, inferred=True) if is_text else column)
        # A field of several values is a composite id.
        keyed = [ids if ids.ndim == 1 else list(ids) for ids in columns[len(values) :]]
        yield request.batch(values, keyed)


def _places(
    shape: tuple[int, ...], dtype: np.dtype[Any], request: Request
) -> tuple[Request, list[Any]]:
    """The settled request, and what picks each of its columns from some rows."""
    if len(shape) not in (1, 2):
        raise ValueError(f"its array has shape {shape}: save one row for each point")
    if request.options.point is not None:
        raise ValueError("an array's coordinates are read from two columns: leave out --point")
    fields = (dtype.names or ()) if len(shape) == 1 else ()
    request, width = settled(request, fields), (*shape, 1)[1]
    indices = locate(fields, request) if fields else locate_unnamed(width, request)
    refuse_unused(request, fields or [""] * width, indices[: len(request.columns)])
    if fields:
        return request, [fields[index] for index in indices]
    return request, [np.s_[:, index] if len(shape) == 2 else np.s_[:] for index in indices]


def _form(path: Path) -> tuple[tuple[int, ...], np.dtype[Any]]:
    array = _mapped(path)
    return array.shape, array.dtype


def _part(path: Path, start: int, place: Any) -> NDArray[Any]:
    return np.array(_mapped(path)[start : start + PART_ROWS][place])


def _mapped(path: Path) -> Any:
    """The file is open for as long as this array or a view of it lives, so neither is kept."""
    try:
        return np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except ValueError as error:
        raise ValueError(
            f"it is not an array of numbers ({cause(error)}): write it again with numpy.save"
        ) from None
