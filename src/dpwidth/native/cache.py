"""Compiled kernels on disk. Whatever state the disk is in, the worst outcome is a compilation.

Numba's own cache misses a change in another file, runs damaged machine code, and raises where it
cannot write. Here a file is named by its kernel's fingerprint and starts with a checksum.
"""

import hashlib
import logging
import os
import pickle
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import parse_assembly
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature
from numba.misc.appdirs import user_cache_dir

from dpwidth.native.fingerprint import fingerprint

_CHECKSUM_BYTES = 32


class _Notice:
    """A warning that a process gives once."""

    def __init__(self, words: str) -> None:
        self._words, self._unsaid = words, threading.Lock()

    def give(self) -> None:
        if self._unsaid.acquire(blocking=False):
            logging.getLogger("dpwidth").warning(self._words)


_COMPILING = _Notice(
    "dpwidth is compiling its kernels. This happens once and takes up to a minute."
)
_NOT_KEPT = _Notice(
    "dpwidth cannot store its kernels, so every run will compile them: set NUMBA_CACHE_DIR to a "
    "folder that you can write to."
)


def folders() -> list[Path]:
    """Kernels are read from any of these, and written to the first that takes them."""
    if chosen := vars(numba.config)["CACHE_DIR"]:
        return [Path(chosen, "dpwidth")]
    own, users = Path(__file__).with_name("__pycache__"), Path(user_cache_dir("numba", False))
    # Without a home, that path starts with a plain "~", and would lie in the working folder.
    return [own / "kernels", users / "dpwidth"] if users.is_absolute() else [own / "kernels"]


class KernelCache(NullCache):
    """What Numba asks before it compiles one kernel, and tells afterwards."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        name = self._name(sig, target_context.codegen())
        for folder in folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == _checksum(name, body):
                    return CompileResult._rebuild(target_context, *pickle.loads(body))
        _COMPILING.give()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Such code holds addresses in this process.
        if cres.library.has_dynamic_globals:
            return
        # Numba would store code for callers to link with, and parse it on every load. No caller
        # links with this copy, and a load needs only the names.
        names = (function.name for function in cres.library.get_defined_functions())
        stubs = "\n".join(f'@"{name}" = global i8 0' for name in names)
        cres.library._shared_module = parse_assembly(stubs)
        name, body = self._name(sig, cres.codegen), dumps(cres._reduce())
        if not any(_written(folder / name, _checksum(name, body) + body) for folder in folders()):
            _NOT_KEPT.give()

    def _name(self, signature: Any, codegen: Any) -> str:
        arguments, _ = normalize_signature(signature)
        digest = fingerprint(self._kernel, arguments, codegen.magic_tuple())
        return f"{self._kernel.__name__}-{digest[:32]}.nbc"


def _checksum(name: str, body: bytes) -> bytes:
    return hashlib.sha256(name.encode() + body).digest()


def _written(path: Path, content: bytes) -> bool:
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        return False
    return True
