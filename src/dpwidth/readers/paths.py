"""People who are known by their file or their folder."""

import glob
import hashlib
import os
from itertools import takewhile
from pathlib import Path


def fixed_part(source: str) -> Path:
    """The part of a file, folder or glob that comes before any wildcard, as an absolute path."""
    named = Path(os.path.expanduser(source))
    if not os.path.exists(named):
        named = Path(*takewhile(lambda part: not glob.has_magic(part), named.parts))
    return named.absolute()


def person_key(path: Path, root: Path, person: str) -> int:
    """The key of the person in a file. `root` is its source's `fixed_part`."""
    owner = path.absolute() if person == "file" else _folder(path.absolute(), root)
    digest = hashlib.blake2b(os.fsencode(owner), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _folder(path: Path, root: Path) -> Path:
    """The folder just below `root`, so that ann/2023 and ann/2024 are one person."""
    if len(path.parts) < len(root.parts) + 2:
        raise ValueError(
            f"{str(path)!r} is in no person's folder: with --person folder, give a glob whose "
            "first wildcard stands for the people, such as 'people/*/*.csv'"
        )
    return Path(*path.parts[: len(root.parts) + 1])
