"""What the data holder may say about a file's form, and what is wanted from the file."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

FORMATS = ("csv", "parquet", "jsonl", "xlsx", "npy")
_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """One field for each of the command's reading flags. `positions` is `--column`."""

    format: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    skip: int = 0
    header: bool = True
    quotes: bool = True
    trust_quotes: bool = False
    sheet: str | None = None
    positions: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(f"--format must be one of {', '.join(FORMATS)}, not {self.format!r}")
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
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise ValueError(
                f"--encoding {self.encoding!r} is unknown: give a name such as cp1252 or utf-16"
            ) from None
        if self.skip < 0:
            raise ValueError(f"--skip must be 0 or more, not {self.skip}")
        for name, position in self.positions.items():
            if position < 1:
                raise ValueError(f"--column counts from 1, but puts {name!r} at {position}")


class Request(NamedTuple):
    """The columns wanted from every file of a source, and how to read them."""

    columns: Sequence[str]
    person: str | None
    options: ReadOptions

    @property
    def names(self) -> list[str]:
        """The columns of numbers, then the person's if there is one."""
        return [*self.columns] if self.person is None else [*self.columns, self.person]

    @property
    def sought(self) -> list[str]:
        """The names that a header must hold, since no --column places them."""
        return [name for name in self.names if name not in self.options.positions]
