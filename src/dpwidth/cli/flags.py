"""The flags that subcommands share, in groups, and the parsing of their text."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from dpwidth.terms.parameters import DEFAULT_BETA, DEFAULT_GAMMA, Parameters, exact

Value = TypeVar("Value")


def number(text: str | Decimal) -> Decimal:
    """The decimal exactly as typed, so that a budget's sums are exact."""
    try:
        return Decimal(text)
    except InvalidOperation:
        raise typer.BadParameter(f"{text!r} is not a number such as 0.5") from None


def step(text: str) -> Fraction:
    """A decimal, or a power of two.

    >>> step("2^-4") == step("0.0625")
    True
    """
    power = re.fullmatch(r"2(?:\^|\*\*)-([0-9]{1,3})", text)
    return Fraction(1, 2 ** int(power[1])) if power else exact(number(text), "tau")


def _flag(metavar: str | None, help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **options)


@dataclass(frozen=True, kw_only=True)
class Promise:
    """The public parameters."""

    bound: Annotated[
        list[str],
        _flag(
            "NAME=LOW:HIGH",
            "Pick a column and give its public range; once for each of 1 to 6 columns. "
            "Be generous, and never take it from the data.",
        ),
    ]
    epsilon: Annotated[
        Decimal,
        _flag("NUMBER", "The privacy to spend; smaller is safer. 1 is common.", parser=number),
    ]
    gamma: Annotated[
        Decimal,
        _flag("NUMBER", "A length is at most 1 + gamma times the best.", parser=number),
    ] = Decimal(str(DEFAULT_GAMMA))
    beta: Annotated[
        Decimal, _flag("NUMBER", "The chance that the promise fails.", parser=number)
    ] = Decimal(str(DEFAULT_BETA))
    outliers: Annotated[int, _flag("N", "People that the best fit may ignore.")] = 0
    lonlat: Annotated[
        bool,
        _flag(None, "The columns are longitude, then latitude; lengths are metres.", "--lonlat"),
    ] = False
    crs: Annotated[
        str | None,
        _flag("NAME", "With --lonlat, the projection to measure on, such as EPSG:3035.", "--crs"),
    ] = None

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return _named(self.bound, "--bound", "NAME=LOW:HIGH, such as age=0:120", _range)

    def keywords(self) -> dict[str, Any]:
        """The library's arguments, checked."""
        Parameters.checked(self.epsilon, self.gamma, self.beta, self.outliers)
        names = ("bounds", "epsilon", "gamma", "beta", "outliers", "lonlat", "crs")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, kw_only=True)
class RunFlags:
    """Who is protected, what pays, and where the work is done."""

    person: Annotated[
        str | None, _flag("COLUMN", "Protect all rows that share this id as one person.")
    ] = None
    ledger: Annotated[
        Path | None, _flag("FILE", "Charge a budget made by 'dpwidth budget init'.")
    ] = None
    seed: Annotated[
        int | None, _flag("N", "For tests and demos. A seeded release is NOT PRIVATE.", min=0)
    ] = None
    keep_going: Annotated[
        bool, _flag(None, "Release even if most rows are dropped.", "--keep-going")
    ] = False
    scheduler: Annotated[
        str | None, _flag("ADDRESS", "Read Parquet and pass over it on this Dask cluster.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """Where the rows are, and how they are written."""

    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, Parquet, JSON Lines, xlsx, .npy, GeoJSON, GeoPackage or GPX; "
            "- is standard input.",
        ),
    ]
    format: Annotated[
        str | None,
        _flag(
            "KIND",
            "csv, parquet, jsonl, xlsx, npy, geojson, gpkg or gpx, if the name does not say.",
        ),
    ] = None
    delimiter: Annotated[
        str | None, _flag("CHAR", "What separates cells: a character, 'tab' or 'space'.")
    ] = None
    decimal: Annotated[str | None, _flag("MARK", "The decimal mark: '.' or ','.")] = None
    encoding: Annotated[str, _flag("NAME", "The text's encoding.", "--encoding")] = "utf-8"
    skip: Annotated[int, _flag("N", "Lines above the header.")] = 0
    no_header: Annotated[
        bool, _flag(None, "The first line is data; use --column.", "--no-header")
    ] = False
    no_quotes: Annotated[
        bool, _flag(None, "A quotation mark is an ordinary character.", "--no-quotes")
    ] = False
    sheet: Annotated[str | None, _flag("NAME", "The sheet of a workbook.")] = None
    layer: Annotated[str | None, _flag("NAME", "The layer of a GeoPackage.")] = None
    column: Annotated[
        list[str] | None, _flag("NAME=NUMBER", "Name a column by its position, from 1.")
    ] = None

    @property
    def positions(self) -> dict[str, int]:
        return _named(self.column or [], "--column", "NAME=NUMBER, such as age=3", int)


AsJson = Annotated[bool, _flag(None, "Print JSON instead of sentences.", "--json")]


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the release goes."""

    json: AsJson = False
    out: Annotated[
        list[Path] | None,
        _flag("FILE", "Also save as .json, .geojson, .png or .svg; may be repeated."),
    ] = None


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of `command` as that class's fields."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation
        for p in parameters
        if isinstance(p.annotation, type) and is_dataclass(p.annotation)
    }
    flat = [
        flag.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in parameters
        for flag in (
            inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        )
    ]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    vars(regrouped)["__signature__"] = inspect.Signature(flat)
    regrouped.__annotations__ = {flag.name: flag.annotation for flag in flat}
    return regrouped


def _named(
    texts: Iterable[str], flag: str, form: str, parse: Callable[[str], Value]
) -> dict[str, Value]:
    """Repeated NAME=VALUE flags. A name may itself hold '='."""
    values: dict[str, Value] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        malformed = ValueError(f"cannot read {flag} {text!r}: write {form}")
        if not name:
            raise malformed
        if name in values:
            raise ValueError(f"{flag} names {name!r} twice: give each column once")
        try:
            values[name] = parse(value)
        except ValueError:
            raise malformed from None
    return values


def _range(text: str) -> tuple[float, float]:
    low, high = text.split(":")
    return float(low), float(high)
