"""The types in which Parquet files hold the ids, which Dask hides by casting all to one."""

from collections import defaultdict
from typing import Any

import pyarrow.types
from dask.dataframe.dask_expr.io.parquet import ReadParquet


def refuse_hidden_rounding(frame: Any, person: str) -> None:
    """Raise if one file may hold a rounded float of an id that another holds exactly."""
    for step in frame.expr.find_operations(ReadParquet):
        types = defaultdict(set)
        for file in files_of(step):
            for field in file.physical_schema:
                if not pyarrow.types.is_null(field.type):
                    types[field.name].add(field.type)
        # If the ids were renamed or computed, they may come from any column.
        for name in [person] if person in types else types:
            if len(types[name]) > 1 and any(map(_has_floats, types[name])):
                raise ValueError(
                    f"the Parquet files store {name!r} as floats in some and otherwise in others, "
                    "which could split a person: store it in one type, or use the command, which "
                    "reads each file as it is stored"
                )


def files_of(step: Any) -> Any:
    """Dask has two readers, and no public way to ask either for its files."""
    about = step._dataset_info
    return about["ds"].get_fragments() if "ds" in about else step.fragments


def _has_floats(kind: Any) -> bool:
    parts = (kind.field(place).type for place in range(kind.num_fields))
    return pyarrow.types.is_floating(kind) or any(map(_has_floats, parts))
