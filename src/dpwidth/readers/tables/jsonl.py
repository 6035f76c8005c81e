"""JSON Lines, or one JSON list of objects. No type is inferred: each value is judged alone."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dpwidth.points.batches import Batch
from dpwidth.readers.id_keys import IdColumn, text_column
from dpwidth.readers.tables.cells import literal
from dpwidth.readers.tables.engine import Job, Scan, SurplusCellsError, fetch, path_literal
from dpwidth.readers.tables.further import refuse_further, settled
from dpwidth.readers.tables.json_keys import Keys
from dpwidth.readers.tables.json_wrapper import lists_records, unwrap
from dpwidth.readers.tables.names import NoColumnError, only_some_have
from dpwidth.readers.tables.options import STAND_INS
from dpwidth.readers.tables.text import copy_rest, open_text
from dpwidth.terms.globe.names import names_geometry

_IS_FEATURE = "(record ->> 'type') IN ('Feature', 'FeatureCollection')"
# Alone in the file, a record that lists others would be read as all of them.
_MAY_LIST = r"CASE WHEN c0 IS NULL THEN regexp_matches(record, '(?s)\[.*\{') END"
# Enough bytes to get past the spaces at either end of a file.
_EDGE = 4096


def read(path: Path, job: Job) -> Iterator[Batch]:
    """The wanted keys of every object."""
    options = job.request.options
    if options.positions:
        raise ValueError("JSON keys have no order: leave out --column and name the keys")
    with open_text(path, options.codec) as text:
        plain = copy_rest(text, job.scratch / "rows.json")
    flaw = ""
    try:
        unwrap(plain, job.request.columns)
    except json.JSONDecodeError as error:
        # DuckDB lets some flaws pass, such as a last comma, and would see one record.
        flaw = f"it is not strict JSON in line {error.lineno}, so as it stands "
    source = (
        f"read_json_objects({path_literal(plain)}, format = '{_form(plain)}', "
        "hive_partitioning = false) AS t(record)"
    )
    try:
        return _read(source, job)
    except NoColumnError as error:
        raise NoColumnError(f"{flaw}{error}") from None
    except duckdb.InvalidInputException as error:
        place = re.search(r"in (line|record/value) (\d+)", str(error))
        where = f"near record {place[2]}" if place else "somewhere"
        raise ValueError(
            f"it is not valid JSON {where}: write one whole object a line, or check --format"
        ) from None


def _form(path: Path) -> str:
    with path.open("rb") as file:
        if not file.read(_EDGE).lstrip().startswith(b"["):
            return "unstructured"
        file.seek(max(path.stat().st_size - _EDGE, 0))
        # DuckDB would read the records that there are.
        if not file.read().rstrip().endswith(b"]"):
            raise ValueError("it is not valid JSON, since its list never ends: get a whole copy")
    return "array"


def _read(source: str, job: Job) -> Iterator[Batch]:
    request = job.request
    keys = Keys(source, job.connection)

    def some(test: str) -> bool:
        return bool(job.connection.execute(f"FROM {source} WHERE {test} LIMIT 1").fetchone())

    # Had such a record come first, the file would have been read as GeoJSON.
    may_be_geojson = request.options.format is None and names_geometry(request.columns)
    if may_be_geojson and "type" in keys.under("") and some(_IS_FEATURE):
        raise ValueError("it holds GeoJSON features: give --format geojson, or else --format jsonl")
    request = settled(request, list(keys.under("")))
    job = job._replace(request=request)
    if not keys.under("") and not some("true"):
        numbers = [np.empty(0) for _ in request.options.globe or request.columns]
        return iter([request.batch(numbers, [[] for _ in request.keyed])])
    places = [keys.pointers(name) for name in request.names]
    if request.alone:
        refuse_further(request, keys.besides(places[: len(request.columns)]))
    if request.person in STAND_INS:
        own = places[len(request.columns)]
        if some(" AND ".join(f"NOT json_exists(record, {literal(place)})" for place in own)):
            raise only_some_have(str(request.person))
    picks = ", ".join(f"{_pick(pointers)} AS c{i}" for i, pointers in enumerate(places))
    mark = request.options.decimal or "."
    values = [
        f"(CASE WHEN json_type(c{i}) = 'DOUBLE' THEN replace(c{i} ->> '$', '.', '{mark}') "
        f"WHEN json_type(c{i}) NOT IN ('ARRAY', 'OBJECT') THEN c{i} ->> '$' END)"
        for i in range(len(request.columns))
    ]
    if request.options.point is not None:
        values = ["(c0 ->> '$')"]
    keyed = [_id_column(f"c{i}") for i in range(len(values), len(request.names))]
    scan = Scan(source=f"(SELECT record, {picks} FROM {source})", values=values, keyed=keyed)
    with suppress(SurplusCellsError):
        return fetch(replace(scan, surplus=_MAY_LIST), job)
    found = job.connection.execute(f"SELECT record FROM {scan.source} WHERE {_MAY_LIST}")
    if any(lists_records(record, request.columns) for (record,) in iter(found.fetchone, None)):
        raise ValueError(
            "it has both single records and lists of them: write one record a line, or one list"
        )
    return fetch(scan, job)


def _id_column(cell: str) -> IdColumn:
    key = text_column(f"({cell} ->> '$')").key
    plain = f"json_type({cell}) NOT IN ('ARRAY', 'OBJECT')"
    text = f"CASE WHEN json_type({cell}) = 'VARCHAR' THEN {cell} ->> '$' END"
    return IdColumn(
        f"CASE WHEN {plain} THEN {key} END", f"CAST({cell} AS VARCHAR)", _decoded, text=text
    )


def _decoded(text: str) -> Any:
    """The value of an id. DuckDB lets some words pass, such as nan, that are not JSON."""
    try:
        return json.loads(text, parse_int=Decimal)
    except (RecursionError, ValueError):
        return None if text.startswith(("[", "{")) else text


def _pick(pointers: list[str]) -> str:
    return f"coalesce({', '.join(f'json_extract(record, {literal(p)})' for p in pointers)})"
