"""Files that appear whole or not at all: each is written as a draft, and then given its name."""

import logging
import os
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = ".dpwidth-"


@contextmanager
def writing(
    path: Path, *, overwrite: bool, secret: bool = False, keep: Callable[[Path], None] | None = None
) -> Iterator[BinaryIO]:
    """A file that is named `path` once the block ends well and its bytes are on disk.

    Args:
        overwrite: Without it, a name that is taken by then raises FileExistsError.
        secret: Whether its owner alone may read it.
        keep: With `overwrite`, it is shown each file that is replaced, before that is deleted.
    """
    target = Path(os.path.realpath(path))
    with _explaining(path), (_in_private if secret else beside)(target) as draft:
        with draft.open("xb") as file:
            if secret:
                draft.chmod(0o600)
            elif overwrite and target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            name_anew(draft, target)
        elif keep is None or target.is_dir():
            draft.replace(target)
        else:
            _displace(draft, target, keep)


def check_writable(path: Path) -> None:
    """Raise unless the folder takes new files, and one of this name."""
    with _explaining(path), _in_private(Path(os.path.realpath(path))) as draft:
        draft.touch()


@contextmanager
def beside(target: Path) -> Iterator[Path]:
    """A free name in the target's own folder, which is free again after the block.

    On Windows a file keeps the access list of the folder that it was made in, so one from a private
    temporary folder would be closed to those who share the target's.
    """
    draft = target.with_name(f"{_PREFIX}{uuid.uuid4().hex}")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def name_anew(draft: Path, target: Path) -> None:
    """Give `draft` the name `target`, durably. It raises FileExistsError if that is taken."""
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        # Some file systems have no hard links. Claim the name, then move the draft onto it.
        target.touch(exist_ok=False)
        draft.replace(target)
    # Not every system can sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _displace(draft: Path, target: Path, keep: Callable[[Path], None]) -> None:
    """A file is moved away before it is looked at, so no other process's can be replaced unseen.

    That takes hard links. Without them, two processes that save at one instant can still collide.
    """
    displaced: list[Path] = []
    try:
        while True:
            with suppress(FileExistsError):
                name_anew(draft, target)
                break
            # In plain view, since it is left there if this process dies.
            earlier = target.with_name(f"dpwidth-earlier-{uuid.uuid4().hex}{target.suffix}")
            with suppress(FileNotFoundError):
                displaced.append(target.rename(earlier))
        for earlier in displaced:
            with suppress(OSError):
                keep(earlier)
                earlier.unlink()
    finally:
        for earlier in filter(Path.exists, displaced):
            logging.getLogger("dpwidth").warning("%s held a file, now named %s", target, earlier)


@contextmanager
def _in_private(target: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=target.parent) as folder:
        yield Path(folder, target.name)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise FileExistsError(f"cannot write {path}, since another file has that name") from None
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(
            f"cannot write {path} ({error.strerror}): choose a writable folder with room"
        ) from None
