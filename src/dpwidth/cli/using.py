"""The subcommands that use a saved release. None of them spends anything."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

import dpwidth
from dpwidth.cli.compare_flags import Compare, Show, compared
from dpwidth.cli.distributions import Whole
from dpwidth.cli.flags import (
    Basemap,
    LedgerTotal,
    Output,
    Table,
    grouped,
)
from dpwidth.cli.parsing import share

Saved = Annotated[
    Path,
    typer.Argument(metavar="RELEASE.json", exists=True, dir_okay=False, help="A saved release."),
]


def plot(
    saved: Saved,
    out: Annotated[
        list[Path],
        typer.Option(
            metavar="FILE",
            help=".html (a report), .png, .svg, .geojson, .gpkg, .tif for a heat map, or .csv for "
            "a choropleth, hot spots, an interval, a band or an ellipsoid; may be repeated.",
        ),
    ],
    basemap: Basemap = None,
    ledger: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The ledger for --ledger-total.")
    ] = None,
    ledger_total: LedgerTotal = False,
    compare: Compare = None,
    show: Show = None,
) -> None:
    """Draw or report a saved release. It reads no data and spends nothing."""
    from dpwidth.cli.saving import prepared
    from dpwidth.present import files
    from dpwidth.releases.views import viewed

    if ledger is not None and not ledger_total:
        raise ValueError("plot charges no ledger: omit --ledger, or add --ledger-total")
    release = viewed(compared(dpwidth.load(saved), compare), show)
    budget = None if ledger is None else dpwidth.Ledger(ledger)
    output = Output(out=out, overwrite=True, basemap=basemap, ledger_total=ledger_total)
    inputs = [path.stat() for path in (saved, ledger) if path is not None]
    endings = [ending for ending in files.ENDINGS if ending != files.WHOLE]
    extras = prepared(output, files.kind_of(release), release.domain, inputs, budget, endings)
    for path in out:
        files.write(release, path, *extras, overwrite=True)


def count(
    saved: Saved,
    districts: Annotated[
        Path,
        typer.Argument(
            metavar="DISTRICTS", exists=True, help="Polygons: GeoJSON, a GeoPackage or a shapefile."
        ),
    ],
    layer: Annotated[str | None, typer.Option(metavar="NAME", help="The layer to read.")] = None,
    encoding: Annotated[
        str | None,
        typer.Option("--encoding", metavar="NAME", help="The file's, if it is not UTF-8."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=".csv, .geojson or .gpkg; else CSV is printed."),
    ] = None,
    limits: Annotated[
        bool, typer.Option("--limits", help="Add wider limits that rest on no model.")
    ] = False,
) -> None:
    """Read a saved heat map's counts in your districts. It spends nothing."""
    from dpwidth.cli import maps

    maps.count(saved, districts, layer, encoding, out, limits=limits)


def sample(
    saved: Saved,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv file to write.")],
    n: Annotated[
        int | None, typer.Option("--n", metavar="N", min=0, help="How many in all; else the count.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="To draw the same points again.")
    ] = None,
    whole: Whole = None,
) -> None:
    """Draw synthetic rows from a saved distribution or heat map. It spends nothing."""
    from dpwidth.cli import maps

    maps.sample(saved, n, seed, out, whole or [])


def contours(
    saved: Saved,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .geojson or .gpkg file to write.")],
    shares: Annotated[
        list[Decimal] | None,
        typer.Option(
            "--share", metavar="SHARE", parser=share, help="May be repeated; else 50% and 95%."
        ),
    ] = None,
) -> None:
    """Outline the densest shares of a saved heat map. It spends nothing."""
    from dpwidth.cli import maps

    maps.contours(saved, shares or [Decimal("0.5"), Decimal("0.95")], out)


@grouped
def transform(
    saved: Saved,
    table: Table,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv file to write.")],
    inverse: Annotated[
        bool, typer.Option("--inverse", help="Take axis_1, axis_2, ... back to the columns.")
    ] = False,
) -> None:
    """Apply a saved fattening to a table. The rows it writes are still confidential."""
    from dpwidth.cli import transforming

    transforming.transform(saved, table, out, inverse)


COMMANDS = plot, count, sample, contours, transform
