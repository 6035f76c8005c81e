"""Output files: checked before anything is spent, and written whole or not at all."""

import importlib
import os
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dpwidth.present import geojson
from dpwidth.releases import Release
from dpwidth.terms.bounds import Domain

PICTURES = (".png", ".svg")
MAP = ".geojson"
RELEASE_FILES = (".json", MAP, *PICTURES)


def check_outputs(
    paths: Sequence[Path], suffixes: Sequence[str], inputs: Sequence[os.stat_result]
) -> None:
    """Raise unless every path can be written without replacing one of `inputs`."""
    for path in paths:
        if path.exists():
            status = path.stat()
            if any(os.path.samestat(status, other) for other in inputs):
                raise ValueError(f"--out {path} would overwrite an input: choose another name")
            if not stat.S_ISREG(status.st_mode) or not os.access(path, os.W_OK):
                raise ValueError(f"--out {path} is not a writable file: choose another name")
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"--out {path} has the wrong ending: use {' or '.join(suffixes)}")
        if path.suffix.lower() in PICTURES:
            # Without Matplotlib this raises, and names the remedy.
            importlib.import_module("dpwidth.present.drawing.picture")
        with _draft(path) as (draft, _):
            draft.touch()


def check_maps(paths: Sequence[Path], kind: str, domain: Domain) -> None:
    """Raise if a path asks for GeoJSON of a release that has no shape on the globe."""
    if any(path.suffix.lower() == MAP for path in paths):
        geojson.check_mappable(kind, domain)


@contextmanager
def replacing(path: Path, *, secret: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends well and its bytes are on disk."""
    with _draft(path) as (draft, target):
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if secret:
            draft.chmod(0o600)
        elif target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)


def save(release: Release, path: Path) -> None:
    """Write JSON, GeoJSON or a picture, as the name's ending says."""
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix in PICTURES:
            from dpwidth.present.drawing import picture

            picture.save(release, file, suffix.removeprefix("."))
        elif suffix == MAP:
            file.write(geojson.dumps(release).encode())
        else:
            file.write(f"{release.to_json()}\n".encode())


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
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
