"""The flags that subcommands share, in groups."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dpwidth.cli.parsing import low_and_high, named, number, share
from dpwidth.terms.parameters import (
    DEFAULT_BETA,
    DEFAULT_GAMMA,
    DEFAULT_TAU,
    Adjacency,
    Countable,
    Number,
    Parameters,
    Precision,
)

if TYPE_CHECKING:
    from dpwidth.terms.bounds import Domain


def flag(metavar: str | None, help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **options)


AdjacencyFlag = Annotated[
    Adjacency,
    flag(
        None,
        "'replace' protects adding, removing or replacing a person. 'add-remove' protects the "
        "first two, as other libraries do, and needs less noise.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Promise:
    """The public parameters."""

    bound: Annotated[
        list[str],
        flag(
            "NAME=LOW:HIGH",
            "Pick a column and give its public range; once for each of 1 to 6 columns. "
            "Be generous, and never take it from the data.",
        ),
    ]
    epsilon: Annotated[
        Decimal,
        flag("NUMBER", "The privacy to spend; smaller is safer. 1 is common.", parser=number),
    ]
    gamma: Annotated[
        Decimal,
        flag("NUMBER", "A length is at most 1 + gamma times the best.", parser=number),
    ] = Decimal(str(DEFAULT_GAMMA))
    beta: Annotated[
        Decimal, flag("NUMBER", "The chance that the promise fails.", parser=number)
    ] = Decimal(str(DEFAULT_BETA))
    outliers: Annotated[int, flag("N", "People that the best fit may ignore.")] = 0
    coverage: Annotated[
        Decimal | None,
        flag("SHARE", "The share of people to hold, such as 0.95 or 95%.", parser=share),
    ] = None
    counting: Annotated[
        Countable,
        flag(
            None,
            "With --person, 'people' counts a person once in each of their groups, and 'rows' "
            "counts incidents, visits or fixes.",
        ),
    ] = "people"
    cap: Annotated[
        int | None,
        flag("N", "The most that one person adds to all the counts; else it is chosen privately."),
    ] = None
    adjacency: AdjacencyFlag = "replace"
    scale: Annotated[
        list[str] | None,
        flag(
            "bounds|NAME=UNIT",
            "For columns in different units: 'bounds' measures each by the length of its bounds; "
            "or give a public unit, once for each column.",
        ),
    ] = None
    log: Annotated[
        list[str] | None,
        flag(
            "COLUMN",
            "Take this column on a log scale, as for skewed laboratory values; may be repeated. "
            "Its bounds must be positive.",
            "--log",
        ),
    ] = None
    lonlat: Annotated[
        bool,
        flag(None, "The columns are longitude, then latitude; lengths are metres.", "--lonlat"),
    ] = False
    crs: Annotated[
        str | None,
        flag(
            "NAME",
            "The system of the two columns, if they are easting and then northing, such as "
            "EPSG:27700; lengths are in its unit. With --lonlat, the projection to measure on.",
            "--crs",
        ),
    ] = None

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return named(self.bound, "--bound", "NAME=LOW:HIGH, such as age=0:120", low_and_high)

    @property
    def units(self) -> str | dict[str, float] | None:
        if not self.scale:
            return None
        if self.scale == ["bounds"]:
            return "bounds"
        form = "'bounds' alone, or NAME=UNIT for each column, such as height=10"
        return named(self.scale, "--scale", form, float)

    @property
    def domain(self) -> "Domain":
        from dpwidth.terms.bounds import Domain

        return Domain.checked(self.bounds, self.lonlat, self.crs, self.units, self.log)

    def parameters(
        self, tau: Number = DEFAULT_TAU, precision: Precision | None = None
    ) -> Parameters:
        return Parameters.checked(
            self.epsilon,
            self.gamma,
            self.beta,
            self.outliers,
            self.coverage,
            self.adjacency,
            tau,
            self.counting,
            self.cap,
            precision,
        )


@dataclass(frozen=True, kw_only=True)
class RunFlags:
    """Who is protected, what pays, and where the work is done."""

    person: Annotated[
        str | None,
        flag(
            "COLUMN",
            "Protect all rows that share this id as one person. 'row' says that each row is a "
            "different person, and 'file' and 'folder' make a person of each. A column of such a "
            "name wins.",
        ),
    ] = None
    ledger: Annotated[
        Path | None, flag("FILE", "Charge a budget made by 'dpwidth budget init'.")
    ] = None
    seed: Annotated[
        int | None, flag("N", "For tests and demos. A seeded release is NOT PRIVATE.", min=0)
    ] = None
    keep_going: Annotated[
        bool, flag(None, "Release even if most rows are dropped.", "--keep-going")
    ] = False
    scheduler: Annotated[
        str | None, flag("ADDRESS", "Read Parquet and pass over it on this Dask cluster.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """Where the rows are, and how they are written."""

    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, Parquet, JSON Lines, xlsx, .npy, SAS, Stata, SPSS, GeoJSON, "
            "GeoPackage, GPX, KML, a shapefile or FlatGeobuf; - is standard input.",
        ),
    ]
    format: Annotated[
        str | None,
        flag(
            "KIND",
            "csv, parquet, jsonl, xlsx, npy, xpt, sas7bdat, dta, sav, por, geojson, geoparquet, "
            "gpkg, gpx, kml, shp or fgb, if the name does not say.",
        ),
    ] = None
    delimiter: Annotated[
        str | None, flag("CHAR", "What separates cells: a character, 'tab' or 'space'.")
    ] = None
    decimal: Annotated[str | None, flag("MARK", "The decimal mark: '.' or ','.")] = None
    encoding: Annotated[
        str | None,
        flag("NAME", "The text's encoding; else what the file declares, or UTF-8.", "--encoding"),
    ] = None
    skip: Annotated[int, flag("N", "Lines above the header.")] = 0
    no_header: Annotated[
        bool, flag(None, "The first line is data; use --column.", "--no-header")
    ] = False
    no_quotes: Annotated[
        bool, flag(None, "A quotation mark is an ordinary character.", "--no-quotes")
    ] = False
    trust_quotes: Annotated[
        bool,
        flag(None, "Quoted lines are one cell, even if they look like rows.", "--trust-quotes"),
    ] = False
    row_names: Annotated[
        bool, flag(None, "The header has no cell for the first column, as in R.", "--row-names")
    ] = False
    sheet: Annotated[str | None, flag("NAME", "The sheet of a workbook.")] = None
    layer: Annotated[
        str | None, flag("NAME", "The layer of a GeoPackage, a KMZ or a zip archive.")
    ] = None
    column: Annotated[
        list[str] | None, flag("NAME=NUMBER", "Name a column by its position, from 1.")
    ] = None
    point: Annotated[
        str | None,
        flag(
            "COLUMN",
            "With --lonlat, the column that holds both coordinates, as POINT (x y) or as a pair. "
            "COLUMN:lat,lon or COLUMN:lon,lat states a pair's order.",
        ),
    ] = None
    where: Annotated[
        list[str] | None,
        flag("COLUMN=VALUE", "Keep only such rows, or with != all others; may be repeated."),
    ] = None

    @property
    def positions(self) -> dict[str, int]:
        return named(self.column or [], "--column", "NAME=NUMBER, such as age=3", int)


AsJson = Annotated[bool, flag(None, "Print JSON instead of sentences.", "--json")]
Basemap = Annotated[
    Path | None, flag("FILE", "Public boundaries to draw, in place of coasts and borders.")
]
LedgerTotal = Annotated[
    bool, flag(None, "State in the report what the ledger has spent in all.", "--ledger-total")
]


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the release goes."""

    json: AsJson = False
    out: Annotated[
        list[Path] | None,
        flag(
            "FILE",
            "Also save as .json, .html (a report), .png, .svg, .geojson or .gpkg; districts, "
            "clusters, intervals, bands and ellipsoids as .csv; and a heat map as .tif; may be "
            "repeated.",
        ),
    ] = None
    overwrite: Annotated[
        bool,
        flag(None, "Let --out replace a file, which may be a release's only copy.", "--overwrite"),
    ] = False
    basemap: Basemap = None
    ledger_total: LedgerTotal = False


def grouped(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """Show Typer each dataclass parameter of `command` as that class's fields, but for some."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation
        for p in parameters
        if isinstance(p.annotation, type) and is_dataclass(p.annotation)
    }
    flat = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in parameters
        for each in (
            inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        )
        if each.name not in without
    ]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            own = [field.name for field in fields(group) if field.name not in without]
            values[name] = group(**{each: values.pop(each) for each in own})
        command(**values)

    vars(regrouped)["__signature__"] = inspect.Signature(flat)
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped
