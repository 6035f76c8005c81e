"""What the data holder may say about a file's form, and what is wanted from the file."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpwidth.points.batches import Batch, Cells, Label
from dpwidth.readers import cutting, id_columns
from dpwidth.readers.dates.columns import dates_in
from dpwidth.readers.id_keys import as_labels
from dpwidth.readers.roles import AsDates, AsNumbers
from dpwidth.readers.unit import ROW
from dpwidth.terms.arrays import Ranges

FORMATS = ("csv", "parquet", "jsonl", "xlsx", "npy", "xpt", "sas7bdat", "dta", "sav", "por")
#: As a person, these stand for a row's own file or folder, unless a column has that name.
BY_PATH = ("file", "folder")
STAND_INS = (*BY_PATH, ROW)
POINT_ORDERS = ("lon,lat", "lat,lon")
_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """One field for each of the command's reading flags. `positions` is `--column`."""

    format: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    #: None is the one that the file declares, or else UTF-8.
    encoding: str | None = None
    skip: int = 0
    header: bool = True
    quotes: bool = True
    trust_quotes: bool = False
    row_names: bool = False
    sheet: str | None = None
    positions: Mapping[str, int] = field(default_factory=dict)
    layer: str | None = None
    #: With --lonlat, the bounds.
    globe: Ranges | None = None
    #: With --crs alone, the system that geometries are given in.
    crs: str | None = None
    #: The column that holds both coordinates, and the order of a bare pair in it.
    point: str | None = None
    point_order: str | None = None
    #: Each column and value of --where.
    compared: Sequence[tuple[str, str]] = ()
    #: For a label, all the values that it is compared with, so that other text can be left out.
    listed: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.row_names and not self.header:
            raise ValueError("--row-names is about the header: leave it out with --no-header")
        if self.point is not None and self.globe is None:
            raise ValueError("--point reads a longitude and a latitude: add --lonlat")
        if self.delimiter is not None:
            delimiter = _DELIMITER_WORDS.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or delimiter in '"\r\n\0' or delimiter.isalnum():
                raise ValueError(
                    f"--delimiter must be one sign such as ';', or tab or space, not {delimiter!r}"
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        try:
            io.TextIOWrapper(io.BytesIO(), self.codec)
        except LookupError:
            raise ValueError(
                f"--encoding {self.encoding!r} is unknown: give a name such as cp1252 or utf-16"
            ) from None
        if self.skip < 0:
            raise ValueError(f"--skip must be 0 or more, not {self.skip}")
        for name, position in self.positions.items():
            if position < 1:
                raise ValueError(f"--column counts from 1, but puts {name!r} at {position}")

    @property
    def codec(self) -> str:
        """The encoding of a file that declares none."""
        return "utf-8" if self.encoding is None else self.encoding


class Request(NamedTuple):
    """The columns wanted from every file of a source, and how to read them."""

    columns: Sequence[str]
    person: str | None
    options: ReadOptions
    #: Further columns, to be compared with listed values.
    labels: Sequence[str] = ()
    #: Whether a table with any column besides `columns` is refused, since no person is stated.
    alone: bool = False

    @property
    def keyed(self) -> list[str]:
        """The columns to read as ids: the person's if there is one, then the labels."""
        return [*self.labels] if self.person is None else [self.person, *self.labels]

    @property
    def names(self) -> list[str]:
        """The columns of numbers, then the keyed ones."""
        return [*self.columns, *self.keyed]

    @property
    def sought(self) -> list[str]:
        """The names that a header must hold, since no --column places them."""
        return [name for name in self.names if name not in self.options.positions]

    def batch(self, numbers: Sequence[NDArray[Any]], keyed: Sequence[Any]) -> Batch:
        """The batch of these columns of numbers, and of `keyed` columns that are in memory."""
        people = None if self.person is None else id_columns.read(keyed[0])
        labels = keyed[len(keyed) - len(self.labels) :]
        return Batch(numbers, people, tuple(map(_label, self.labels, labels)))


def _label(name: str, column: Any) -> Label:
    if isinstance(name, AsDates):
        return dates_in(column, f"column {name!r}")
    if isinstance(name, AsNumbers):
        return cutting.in_file(column, f"column {name!r}")
    with as_labels():
        ids = id_columns.read(column)
    cells = column.to_pylist() if hasattr(column, "to_pylist") else column
    texts = np.fromiter(map(_text, cells), object, len(ids.keys))
    is_text = np.fromiter((text is not None for text in texts), np.bool_, len(texts))
    return Cells(ids, texts, is_text, np.zeros_like(is_text))


def _text(cell: Any) -> str | None:
    """Some writers store text as plain bytes."""
    if isinstance(cell, bytes):
        with suppress(UnicodeDecodeError):
            return cell.decode()
    return str(cell) if isinstance(cell, str) else None
