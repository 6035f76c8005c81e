"""Refusing tables whose log says which files count: Delta Lake, Iceberg and Hudi.

Their folders keep superseded files, so a person would be read once for each version.
"""

from collections.abc import Iterable
from pathlib import Path

# For each format: what marks a table's folder, and a call that gives its current rows.
_FORMATS = {
    "Delta Lake": ("_delta_log", "deltalake.DeltaTable(path).to_pandas()"),
    "Iceberg": ("metadata/*.metadata.json*", "PyIceberg's table.scan().to_pandas()"),
    "Hudi": (".hoodie", 'spark.read.format("hudi").load(path).toPandas()'),
}


def refuse_logged(paths: Iterable[Path]) -> None:
    """Raise if any of these files or folders lies in such a table, by its name or its target."""
    places = {place for path in paths for place in (path.parent.resolve(), path.resolve())}
    folders = {folder for place in places for folder in (place, *place.parents) if folder.is_dir()}
    for folder in sorted(folders):
        for name, (mark, export) in _FORMATS.items():
            if any(folder.glob(mark)):
                raise ValueError(
                    f"the {name} table {str(folder)!r} keeps old versions of its rows, which would "
                    "count a person many times: export the current rows to a file outside it, as "
                    f"with {export}.to_parquet(file)"
                )
