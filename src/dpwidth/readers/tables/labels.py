"""A column of --by or --where out of DuckDB. Text is slow to fetch, so little of it is.

A cell that is a listed value to the letter comes as that value's number. One that could neither
match a value nor nearly match it comes as its key alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dpwidth.points.batches import Cells
from dpwidth.readers.id_keys import IdColumn, as_labels, filled_in, one_by_one
from dpwidth.readers.matching import plain
from dpwidth.readers.tables.cells import literal

# Up to so many values, a search through their list is quicker than fetching a cell.
_FEW = 16


class LabelColumn:
    """Without `values`, every cell is fetched. `name` ends the names of its columns in SQL."""

    def __init__(self, column: IdColumn, values: Sequence[str], name: str) -> None:
        self._column, self._name, self._values = column, name, [*map(plain, values)]
        self._text, self._has_text = f"CAST({column.text} AS VARCHAR)", column.text != "NULL"
        self._texts = [*dict.fromkeys(filter(str.isprintable, self._values))] * self._has_text
        with as_labels():
            self._ids = one_by_one([None, *self._texts])

    def inner(self) -> list[str]:
        """What to select first. `outer` uses these."""
        name, place = self._name, "0"
        if self._texts:
            texts = ", ".join(map(literal, self._texts))
            if len(self._texts) > _FEW:
                place = f"1 + enum_code(TRY_CAST({self._text} AS ENUM({texts})))::INTEGER"
            else:
                cases = (f"WHEN {literal(t)} THEN {i}" for i, t in enumerate(self._texts, 1))
                place = f"CASE {self._text} {' '.join(cases)} END"
        key = f"CASE WHEN place{name} > 0 THEN 0 ELSE {self._column.key} END"
        return [f"coalesce({place}, 0) AS place{name}", f"{key} AS key{name}"]

    def outer(self) -> list[str]:
        """The columns that `read` takes."""
        column, name = self._column, self._name
        outputs = [f"key{name}"]
        if column.text != column.value:
            outputs.append(f"CASE WHEN key{name} IS NULL THEN {column.value} END AS id{name}")
        if self._has_text:
            kept = f"WHEN place{name} > 0 THEN NULL WHEN {self._is_near()} THEN {self._text}"
            outputs += [f"place{name}", f"CASE {kept} END AS text{name}"]
        if column.declared_missing != "false":
            outputs.append(f"{column.declared_missing} AS declared{name}")
        return outputs

    def read(self, table: dict[str, Any]) -> Cells:
        """The cells among fetched rows."""
        keys, fetched = table[f"key{self._name}"], table.get(f"text{self._name}")
        with as_labels():
            ids = self._column.read({"key": keys, "id": table.get(f"id{self._name}", fetched)})
        nowhere = np.zeros(len(keys), np.bool_)
        declared = np.asarray(table.get(f"declared{self._name}", nowhere), np.bool_)
        if fetched is None:
            return Cells(ids, np.broadcast_to(np.array(None), len(keys)), nowhere, declared)
        places = np.asarray(table[f"place{self._name}"])
        is_text, texts = ~np.ma.getmaskarray(fetched), np.ma.getdata(fetched)
        texts[~is_text] = None
        listed = places[rows := np.flatnonzero(places)]
        texts[rows], is_text[rows] = np.array([None, *self._texts], object)[listed], True
        return Cells(filled_in(ids, rows, self._ids.rows(listed)), texts, is_text, declared)

    def _is_near(self) -> str:
        """A cell that has a key in SQL is plain ASCII, so `lower` folds its case as Python does."""
        if not 0 < len(self._values) <= _FEW:
            return "true"
        with as_labels():
            keys = one_by_one(self._values).keys.view(np.uint64).tolist()
        tests = [f"key{self._name} IS NULL", *(f"key{self._name} = {key}::UBIGINT" for key in keys)]
        for word in {text.casefold() for text in self._texts if any(map(str.isalpha, text))}:
            same = f"lower({self._text}) = {literal(word)}"
            tests.append(f"CASE WHEN strlen({self._text}) = {len(word)} THEN {same} END")
        return f"CASE {' '.join(f'WHEN {test} THEN true' for test in tests)} END"
