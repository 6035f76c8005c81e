"""The files of SAS, Stata and SPSS, through pyreadstat. Every kind of missing value is missing."""

import mmap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import IdColumn, float_column
from dpwidth.readers.id_numbers import refuse_shortened
from dpwidth.readers.ids import spelling
from dpwidth.readers.tables.codes import Labelling, refuse_codes, refuse_ranks
from dpwidth.readers.tables.engine import Job, Scan, cause, fetch
from dpwidth.readers.tables.further import refuse_unused, settled
from dpwidth.readers.tables.names import locate

#: Each format's maker, and pyreadstat's call for it.
KINDS = {
    "xpt": ("SAS", "read_xport"),
    "sas7bdat": ("SAS", "read_sas7bdat"),
    "dta": ("Stata", "read_dta"),
    "sav": ("SPSS", "read_sav"),
    "por": ("SPSS", "read_por"),
}
# A transport file is made of cards of this many bytes, and one of them starts each data set.
_CARD, _MEMBER = 80, b"HEADER RECORD*******MEMB"


def read(format: str, path: Path, job: Job) -> Iterator[Batch]:
    """The wanted variables, as stored, except that a keyed one's labels stand for its codes."""
    request = job.request
    if format == "xpt":
        _refuse_odd_transport(path)
    _, about = _load(format, path, request.options.encoding, metadataonly=True)
    request = settled(request, about.column_names)
    job, indices = job._replace(request=request), locate(about.column_names, request)
    refuse_unused(request, about.column_names, indices[: len(request.columns)])
    names = [about.column_names[index] for index in indices]
    stored, _ = _load(format, path, request.options.encoding, usecols=sorted({*names}))
    arrays, typed = {}, set()
    keyed: list[str | IdColumn] = []
    for place, name in enumerate(names):
        cell, kind = f"c{place}", about.readstat_variable_types[name]
        is_keyed = place >= len(request.columns)
        floats = np.float32 if kind == "float" else np.float64
        labels = about.variable_value_labels.get(name, {})
        labelling = Labelling.of(labels, stored[name])
        if labels and is_keyed:
            job.labelled[request.names[place]] = labelling
            values = [v for column, v in request.options.compared if column == request.names[place]]
            refuse_codes(name, labels, values)
            texts = {v: labels.get(v, spelling(v, floats) or "") for v in set(stored[name])}
            arrays[cell] = np.array([texts[value] for value in stored[name]], object)
            keyed.append(cell)
            continue
        refuse_ranks(name, labelling)
        if kind == "string":
            arrays[cell] = np.array([v if isinstance(v, str) else "" for v in stored[name]], object)
            keyed += [cell] * is_keyed
            continue
        arrays[cell] = np.array(stored[name], np.float64)
        typed.add(cell)
        if is_keyed:
            if KINDS[format][0] == "SAS":
                refuse_shortened(arrays[cell], about.variable_storage_width[name])
            keyed.append(float_column(cell, floats))
    job.connection.register("stored", arrays)
    casts = (cell if cell in typed else f"CAST({cell} AS VARCHAR) AS {cell}" for cell in arrays)
    source = f"(SELECT {', '.join(casts)} FROM stored)"
    values = list(arrays)[: len(request.columns)]
    scan = Scan(source=source, values=values, keyed=keyed, typed=frozenset(typed), inferred=True)
    return fetch(scan, job)


def _load(format: str, path: Path, encoding: str, **options: Any) -> Any:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            f"reading {format} needs pyreadstat: pip install 'dpwidth[stats]'"
        ) from None
    maker, call = KINDS[format]
    # All but a transport file name their own encoding, which holds unless the user names another.
    if encoding != "utf-8" and format != "por":
        options["encoding"] = encoding
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return getattr(pyreadstat, call)(
                file, output_format="dict", disable_datetime_conversion=True, **options
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(
            f"it is not a readable {maker} file ({cause(error)}): save it again, or as CSV"
        ) from None


def _refuse_odd_transport(path: Path) -> None:
    """It has no count of rows, so pyreadstat would read one that is cut short, or past its end."""
    size = path.stat().st_size
    if not size or size % _CARD:
        raise ValueError(
            "it is not a whole SAS transport file: get a whole copy, or check --format"
        )
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find(_MEMBER) != data.rfind(_MEMBER):
            raise ValueError("it holds several data sets: export the one that you want alone")
