"""The files that a release is saved as. Each is written whole or not at all."""

import importlib
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from dpwidth.present import geojson
from dpwidth.privacy.budget import Budget
from dpwidth.releases import Release
from dpwidth.terms.bounds import Domain

WHOLE, REPORT = ".json", ".html"
#: The endings of the files that hold a picture, and of those that hold shapes.
DRAWN, MAPS = (REPORT, ".png", ".svg"), (".geojson", ".gpkg")
ENDINGS = (WHOLE, *DRAWN, *MAPS)


def check(path: Path, kind: str, domain: Domain) -> None:
    """Raise unless such a release can be saved with this ending, with the libraries at hand."""
    suffix = path.suffix.lower()
    if suffix not in ENDINGS:
        raise ValueError(f"{path} has the wrong ending: use {' or '.join(ENDINGS)}")
    if suffix in MAPS:
        geojson.check_mappable(kind, domain, globe=suffix == ".geojson")
    # Without its extra each of these raises, and names the remedy.
    if suffix == ".gpkg":
        importlib.import_module("dpwidth.present.gis")
    if suffix in DRAWN:
        importlib.import_module("dpwidth.present.drawing.picture")


def save(release: Release, path: Path, basemap: Any = None, budget: Budget | None = None) -> None:
    """Write the file that the name's ending asks for."""
    check(path, release.kind, release.domain)
    content = _content(release, path.suffix.lower(), basemap, budget)
    with replacing(path) as file:
        file.write(content)


def _content(release: Release, suffix: str, basemap: Any, budget: Budget | None) -> bytes:
    if suffix == REPORT:
        from dpwidth.present.report import page

        return page(release, basemap, budget).encode()
    if suffix in DRAWN:
        from dpwidth.present.drawing.picture import rendered

        return rendered(release, suffix.removeprefix("."), basemap)
    if suffix == ".gpkg":
        from dpwidth.present.gis import geopackage

        return geopackage(release)
    return (f"{release.to_json()}\n" if suffix == WHOLE else geojson.dumps(release)).encode()


@contextmanager
def replacing(path: Path, *, secret: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends well and its bytes are on disk."""
    with drafted(path) as (draft, target):
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if secret:
            draft.chmod(0o600)
        elif target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)


@contextmanager
def drafted(path: Path) -> Iterator[tuple[Path, Path]]:
    """A name in a private folder beside the file that `path` leads to, and that file."""
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(prefix=".dpwidth-", dir=target.parent) as folder:
            yield Path(folder, target.name), target
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(
            f"cannot write {path} ({error.strerror}): choose a writable folder with room"
        ) from None
