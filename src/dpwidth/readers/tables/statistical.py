"""The files of SAS, Stata and SPSS, through pyreadstat.

A code that is declared missing is no number and no id, but --by and --where can name it.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import IdColumn, float_column, text_column
from dpwidth.readers.id_numbers import refuse_shortened
from dpwidth.readers.ids import spelling
from dpwidth.readers.roles import AsDates, AsNumbers
from dpwidth.readers.tables.codes import (
    Variable,
    is_absent,
    refuse_lost_codes,
    refuse_ranks,
    refuse_unmatchable,
)
from dpwidth.readers.tables.encodings import iconv_name
from dpwidth.readers.tables.engine import Job, Scan, cause, fetch
from dpwidth.readers.tables.epochs import as_dates
from dpwidth.readers.tables.further import refuse_unused, settled
from dpwidth.readers.tables.names import locate
from dpwidth.readers.tables.ruled import Times
from dpwidth.readers.tables.transport import refuse_odd_transport

#: Each format's maker, and pyreadstat's call for it.
KINDS = {
    "xpt": ("SAS", "read_xport"),
    "sas7bdat": ("SAS", "read_sas7bdat"),
    "dta": ("Stata", "read_dta"),
    "sav": ("SPSS", "read_sav"),
    "por": ("SPSS", "read_por"),
}
# pyreadstat gives the others' missing codes as one and the same.
_TELL_MISSING_APART = ("sas7bdat", "dta", "sav")


def read(format: str, path: Path, job: Job) -> Iterator[Batch]:
    """The wanted variables, as stored, except that a keyed one's labels stand for its codes."""
    if format == "xpt":
        refuse_odd_transport(path)
    if format == "dta":
        _refuse_cut_labels(path)
    load = partial(_load, format, path, job.request.options.encoding)
    _, about = load(metadataonly=True)
    request = settled(job.request, about.column_names)
    job, indices = job._replace(request=request), locate(about.column_names, request)
    refuse_unused(request, about.column_names, indices[: len(request.columns)])
    names = [about.column_names[index] for index in indices]
    first_label = len(names) - len(request.labels)
    stored, _ = load(usecols=sorted({*names}))
    whole = stored
    if request.labels and format in _TELL_MISSING_APART:
        whole, _ = load(usecols=sorted({*names[first_label:]}), user_missing=True)
    arrays: dict[str, Any] = {}
    keyed: list[IdColumn | Times] = []
    for place, name in enumerate(names):
        cell, is_label = f"c{place}", place >= first_label
        role = request.names[place]
        is_named = is_label and not isinstance(role, AsDates | AsNumbers)
        variable = Variable.of(name, (whole if is_named else stored)[name], about)
        if place < len(request.columns) or isinstance(role, AsNumbers):
            refuse_ranks(name, variable.labelling)
            arrays[cell] = variable.array()
            if is_label:
                is_text = variable.is_text
                keyed.append(text_column(cell) if is_text else float_column(cell, variable.floats))
            continue
        if isinstance(role, AsDates) and not variable.is_text:
            shown_as = about.original_variable_types.get(name)
            if (dates := as_dates(variable.array(), KINDS[format][0], shown_as)) is not None:
                arrays[cell], is_text = dates, dates.dtype == object
                keyed.append(text_column(cell) if is_text else Times(f"TRY_CAST({cell} AS BIGINT)"))
                continue
        if variable.labels:
            job.labelled[request.names[place]] = variable.labelling
        if KINDS[format][0] == "SAS" and not variable.is_text:
            refuse_shortened(variable.array(), about.variable_storage_width[name])
        if is_named:
            values = [v for column, v in request.options.compared if column == request.names[place]]
            refuse_unmatchable(variable, values)
            if format not in _TELL_MISSING_APART:
                refuse_lost_codes(variable, values, format)
        keyed.append(_keyed(variable, stored[name], cell, arrays))
    job.connection.register("stored", arrays)
    typed = frozenset(cell for cell, array in arrays.items() if array.dtype != object)
    casts = (cell if cell in typed else f"CAST({cell} AS VARCHAR) AS {cell}" for cell in arrays)
    source = f"(SELECT {', '.join(casts)} FROM stored)"
    values = list(arrays)[: len(request.columns)]
    return fetch(Scan(source=source, values=values, keyed=keyed, typed=typed, inferred=True), job)


def _keyed(variable: Variable, valid: list[Any], cell: str, arrays: dict[str, Any]) -> IdColumn:
    """The variable in SQL, over what this adds to `arrays`. `valid` lacks its missing codes."""
    pairs = zip(valid, variable.values, strict=True)
    declared = np.array([is_absent(value) and not is_absent(code) for value, code in pairs], bool)
    if not (variable.labels or variable.is_text or declared.any()):
        arrays[cell] = variable.array()
        return float_column(cell, variable.floats)
    codes = {*variable.values}
    texts = {code: variable.text(code) for code in codes}
    spelled = {code: texts[code] or spelling(code, variable.floats) or "" for code in codes}
    arrays[cell] = np.array([spelled[code] for code in variable.values], object)
    arrays[f"{cell}_is_text"] = np.array([bool(texts[code]) for code in variable.values], bool)
    arrays[f"{cell}_declared"] = declared
    text = f"CASE WHEN {cell}_is_text THEN {cell} END"
    return text_column(cell)._replace(text=text, declared_missing=f"{cell}_declared")


def _refuse_cut_labels(path: Path) -> None:
    """Stata's labels come last, and pyreadstat does without those that are cut off."""
    with path.open("rb") as file:
        is_tagged = file.read(11) == b"<stata_dta>"
        file.seek(max(path.stat().st_size - 64, 0))
        if is_tagged and b"</stata_dta>" not in file.read():
            raise ValueError("it is not a whole Stata file: get a whole copy")


def _load(format: str, path: Path, encoding: str | None, **options: Any) -> Any:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            f"reading {format} needs pyreadstat: pip install 'dpwidth[stats]'"
        ) from None
    maker, call = KINDS[format]
    # All but a transport file name their own encoding, which holds unless the user names another.
    if encoding is not None and format != "por":
        options["encoding"] = iconv_name(encoding)
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return getattr(pyreadstat, call)(
                file, output_format="dict", disable_datetime_conversion=True, **options
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(
            f"it is not a readable {maker} file ({cause(error)}): save it again, or as CSV"
        ) from None
