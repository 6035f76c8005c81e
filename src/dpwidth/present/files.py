"""The files that a release is saved as. Each is written whole or not at all."""

import hashlib
import importlib
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from dpwidth.budgets.budget import Budget
from dpwidth.drafts import writing
from dpwidth.present import geojson
from dpwidth.present.presenter import presenter, presenter_type
from dpwidth.releases import Choropleth, Groups, Release, load
from dpwidth.releases.base import FORMAT
from dpwidth.releases.views import unviewed
from dpwidth.terms.bounds import Domain

WHOLE, REPORT, TABLE = ".json", ".html", ".csv"
#: The endings of the files that hold a picture, and of those that hold shapes.
DRAWN, MAPS = (REPORT, ".png", ".svg"), (".geojson", ".gpkg")
RASTERS = (".tif", ".tiff")
ENDINGS = (WHOLE, *DRAWN, *MAPS, *RASTERS, TABLE)


def check(path: Path, kind: str, domain: Domain) -> None:
    """Raise unless such a release can be saved with this ending, with the libraries at hand."""
    suffix = path.suffix.lower()
    if suffix not in ENDINGS:
        raise ValueError(f"{path} has the wrong ending: use {' or '.join(ENDINGS)}")
    # Whether groups have a table is known once the kind of their members is.
    if suffix == TABLE and kind != Groups.kind and not _has_table(kind):
        raise ValueError(
            f"{path} has the wrong ending: this {kind} is no table, so use "
            f"{' or '.join((WHOLE, *DRAWN, *MAPS))}"
        )
    if suffix in MAPS:
        geojson.check_mappable(kind, domain, globe=suffix == ".geojson")
    # Without its extra each of these raises, and names the remedy.
    if suffix == ".gpkg":
        importlib.import_module("dpwidth.present.gis")
    if suffix in RASTERS:
        importlib.import_module("dpwidth.present.geotiff").check(kind, domain)
    if suffix in DRAWN:
        importlib.import_module("dpwidth.present.drawing.picture")


def save(release: Release, path: Path, basemap: Any = None, budget: Budget | None = None) -> None:
    """Write the file, in place of any other. Another release that it holds is first set aside.

    To raise would lose the new release, which a script may hold nowhere else.
    """
    if path.suffix.lower() != WHOLE:
        write(release, path, basemap, budget, overwrite=True)
        return

    def keep(earlier: Path) -> None:
        if _is_another(release, earlier, content := earlier.read_bytes()):
            aside = set_aside(content, path.parent, f"{path.stem}-earlier")
            logging.getLogger("dpwidth").warning(f"{path} held another release, kept as {aside}")

    with writing(path, overwrite=True, keep=keep) as file:
        file.write(whole(release))


def write(
    release: Release,
    path: Path,
    basemap: Any = None,
    budget: Budget | None = None,
    *,
    overwrite: bool,
) -> None:
    """Write the file that the name's ending asks for."""
    check(path, kind_of(release), release.domain)
    content = _content(release, path.suffix.lower(), basemap, budget)
    with writing(path, overwrite=overwrite) as file:
        file.write(content)


def kind_of(release: Release) -> str:
    """The kind that decides which files a release has: with groups, that of each."""
    return release.of if isinstance(release, Groups) else release.kind


def table(release: Release, suffix: str) -> bytes:
    """The .csv, .geojson or .gpkg file of a release that is a table."""
    from dpwidth.present import count_tables, district_tables

    if suffix in MAPS and isinstance(release, Groups) and release.of == Choropleth.kind:
        count_tables.check_shapes(next(iter(release.values())).districts, len(release))
    return district_tables.content(presenter(release).table(), suffix, kind_of(release))


def whole(release: Release) -> bytes:
    """The content of its .json file."""
    return f"{release.to_json()}\n".encode()


def set_aside(saved: bytes, folder: Path, stem: str) -> Path:
    """Keep a saved release under a name that ends as its SHA-256 begins, and replace nothing."""
    path = folder / f"{stem}-{hashlib.sha256(saved).hexdigest()[:12]}{WHOLE}"
    try:
        with writing(path, overwrite=False) as file:
            file.write(saved)
    except FileExistsError:
        if path.read_bytes() != saved:
            raise
    return path


def _has_table(kind: str) -> bool:
    return presenter_type(kind).tabular or presenter_type(kind).has_record


def _is_another(release: Release, path: Path, content: bytes) -> bool:
    """One that is damaged, or from a later dpwidth, is worth keeping too."""
    with suppress(ValueError):
        return load(path) != release
    return FORMAT.encode() in content


def _content(release: Release, suffix: str, basemap: Any, budget: Budget | None) -> bytes:
    if suffix == REPORT:
        from dpwidth.present.report import page

        return page(release, basemap, budget).encode()
    if suffix in DRAWN:
        from dpwidth.present.drawing.picture import rendered

        return rendered(release, suffix.removeprefix("."), basemap)
    release = unviewed(release)
    if suffix in RASTERS:
        from dpwidth.present.geotiff import geotiff

        return geotiff(release)
    if suffix != WHOLE and presenter(release).tabular:
        return table(release, suffix)
    if suffix == TABLE:
        from dpwidth.present.records import csv

        return csv(release)
    if suffix == ".gpkg":
        from dpwidth.present.gis import geopackage

        return geopackage(release)
    return whole(release) if suffix == WHOLE else geojson.dumps(release).encode()
