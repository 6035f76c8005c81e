"""The subcommand that makes a map to pan and zoom."""

from pathlib import Path
from typing import Annotated

import typer

import dpwidth
from dpwidth.cli.terminal import note
from dpwidth.cli.using import Saved


def explore(
    saved: Saved,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    tiles: Annotated[
        str,
        typer.Option(
            metavar="NAME|URL",
            help="The streets: a name such as 'OpenTopoMap', or an address with {z}, {x} and {y}.",
        ),
    ] = "OpenStreetMap",
) -> None:
    """Make a saved release a map to pan and zoom. It spends nothing.

    The page fetches a script and street tiles from the web when it is opened. The report does not.
    """
    from dpwidth.cli.saving import check_outputs
    from dpwidth.drafts import writing
    from dpwidth.present.explore import page

    check_outputs([out], [".html"], [saved.stat()])
    text, fetches = page(dpwidth.load(saved), tiles)
    with writing(out, overwrite=True) as file:
        file.write(text.encode())
    note(f"{out} is written. {fetches}")
