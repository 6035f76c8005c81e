"""Refusing a table in which 1,234 might be a thousand times what it was read as."""

from collections.abc import Callable, Mapping

import duckdb

from dpwidth.readers.tables import cells
from dpwidth.readers.tables.names import shown


def refuse_doubt(
    connection: duckdb.DuckDBPyConnection,
    source: str,
    columns: Mapping[str, str],
    usual_mark: str | None,
) -> None:
    """A lone mark is read as decimal. Raise unless the format or other cells bear that out.

    `columns` maps names to SQL text over `source`. No cell's value is decided here.
    """

    def example(test: Callable[[str, str], str], mark: str, *shapes: str) -> tuple[str, str] | None:
        """A column's name and a cell that passes `test`. Only cells of `shapes` are tested."""
        picks = []
        for cell in columns.values():
            likely = " OR ".join(f"{cell} LIKE '{shape}'" for shape in shapes)
            picks.append(
                f"CASE WHEN {likely} THEN CASE WHEN {test(cell, mark)} THEN {cell} END END"
            )
        names = ", ".join(f"p{index}" for index in range(len(picks)))
        row = connection.execute(
            f"FROM (SELECT {', '.join(picks)} FROM {source}) AS picks({names}) "
            f"WHERE coalesce({names}) IS NOT NULL LIMIT 1"
        ).fetchone()
        found = zip(columns, row or (), strict=False)
        return next(((name, cell) for name, cell in found if cell is not None), None)

    def proven(mark: str, other: str) -> bool:
        return example(cells.is_proof, mark, f"%{mark}%", f"%{other}%{other}%") is not None

    for mark, other in [(",", "."), (".", ",")] if usual_mark else [(",", ".")]:
        doubt = example(cells.is_doubtful, mark, f"%{mark}%")
        if doubt is None:
            continue
        supported = usual_mark is not None and (mark == usual_mark or proven(mark, other))
        if not supported or proven(other, mark):
            name, cell = doubt
            raise ValueError(
                f"{shown(cell)} in column {name!r} is ambiguous: give --decimal '{mark}' if its "
                f"'{mark}' is the decimal mark, or --decimal '{other}' if it sets off thousands"
            )
