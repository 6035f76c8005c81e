"""Keys that name a person alike in every partition, whatever type each holds its ids in.

A key depends on the id's value alone. An id whose value another partition could spell differently
is refused, since a person who is split in two is protected only at 2ε.
"""

import hashlib
import numbers
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from dpwidth.points.batches import Ids
from dpwidth.readers.float_ids import refuse_rounded

_NUMBERS = b"numbers"


def shared_ids(ids: Ids, cells: Any) -> tuple[Ids, tuple[bytes, ...]]:
    """`ids`, read from `cells` for this partition only, under shared keys; and their kinds."""
    if cells.dtype.kind in "biu":
        return ids, () if ids.missing.all() else (_NUMBERS,)
    # A missing id's key is arbitrary, and may equal a real person's.
    present = np.flatnonzero(~ids.missing)
    _, first, again = np.unique(ids.keys[present], return_index=True, return_inverse=True)
    # Nulls go first: with one among them, pandas turns integer categories to floats.
    named = [_kind_and_key(cell) for cell in np.asarray(cells.take(present[first]))]
    keys = np.zeros(len(ids.keys), np.uint64)
    keys[present] = np.array([key for _, key in named], np.uint64)[again]
    return Ids(keys.view(np.int64), ids.missing), tuple({kind for kind, _ in named})


def refuse_mixed(kinds: set[bytes]) -> None:
    """One odd id turns a whole partition's 7s into "7"s, so a table may hold only one kind."""
    if len(kinds) > 1:
        mixed = b" and ".join(sorted(kinds)).decode()
        raise ValueError(
            f"the ids are a mix of {mixed}, which could split a person: read them as one type in "
            "every partition, such as text"
        )


def _kind_and_key(cell: Any) -> tuple[bytes, int]:
    if isinstance(cell, str):
        return b"text", _hash(b"text", cell.encode(errors="surrogatepass"))
    if isinstance(cell, bytes):
        return b"bytes", _hash(b"bytes", cell)
    if isinstance(cell, UUID):
        return b"UUIDs", _hash(b"uuid", cell.bytes)
    if isinstance(cell, numbers.Real | Decimal | np.bool_) and not isinstance(cell, np.timedelta64):
        return _NUMBERS, _number_key(cell)
    raise TypeError(
        f"on Dask, person must hold numbers, text, bytes or UUIDs, not {type(cell).__name__}: "
        "convert the ids to text"
    )


def _number_key(cell: Any) -> int:
    """Equal numbers have one key, whatever their types."""
    if cell in (np.inf, -np.inf):
        return _hash(b"infinity", bytes([bool(cell > 0)]))
    if isinstance(cell, float | np.floating):
        refuse_rounded(cell)
    top, bottom = cell.as_integer_ratio() if hasattr(cell, "as_integer_ratio") else (int(cell), 1)
    if bottom == 1 and -(2**63) <= top < 2**64:
        return int(top) % 2**64
    return _hash(b"ratio", f"{top:x}/{bottom:x}".encode())


def _hash(kind: bytes, value: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(value, digest_size=8, person=kind).digest())
