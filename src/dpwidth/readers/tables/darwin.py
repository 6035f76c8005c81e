"""The meta.xml of a Darwin Core archive, which names its main table and gives that table's form."""

from collections.abc import Sequence
from dataclasses import replace
from io import BufferedIOBase
from typing import NamedTuple, Self
from xml.etree import ElementTree

from dpwidth.readers.tables.names import fold
from dpwidth.readers.tables.options import ReadOptions

_MOST_BYTES = 2**22


class Core(NamedTuple):
    """The archive's core. Its other tables only extend it."""

    element: ElementTree.Element

    @classmethod
    def described_in(cls, file: BufferedIOBase) -> Self | None:
        """None if the file is some other XML."""
        try:
            element = ElementTree.fromstring(file.read(_MOST_BYTES)).find("{*}core")
        except (ElementTree.ParseError, LookupError, ValueError):
            return None
        return None if element is None else cls(element)

    @property
    def files(self) -> list[str]:
        """Their paths, from the folder of meta.xml."""
        return [(name.text or "").strip() for name in self.element.iterfind("{*}files/{*}location")]

    def applied(self, options: ReadOptions, names: Sequence[str]) -> ReadOptions:
        """The options with what is declared, wherever no flag says otherwise."""
        declared = self.element.get
        options = replace(
            options,
            delimiter=options.delimiter or declared("fieldsTerminatedBy"),
            encoding=options.encoding or declared("encoding"),
            quotes=options.quotes and declared("fieldsEnclosedBy") != "",
        )
        if declared("ignoreHeaderLines") != "0":
            return options
        terms = {
            fold(field.get("term", "").rpartition("/")[2]): int(index) + 1
            for field in self.element.iterfind("{*}field")
            if (index := field.get("index", "")).isdecimal()
        }
        positions = {name: terms[fold(name)] for name in names if fold(name) in terms}
        return replace(options, header=False, positions={**positions, **options.positions})
