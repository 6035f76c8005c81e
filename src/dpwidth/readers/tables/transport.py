"""That a SAS transport file is whole. pyreadstat reads as far as it goes, and past its end."""

import mmap
from pathlib import Path

# The file is made of cards of this many bytes. One starts each data set, and one its rows.
_CARD = 80
_MEMBER, _NAMES, _ROWS = (b"HEADER RECORD*******" + word for word in (b"MEMB", b"NAM", b"OBS"))
# Where a card has its first number: the count of variables or, in version 8, of rows.
_NUMBER = 48


def refuse_odd_transport(path: Path) -> None:
    """Raise if it holds several data sets, fewer rows than it states, or part of a row."""
    size = path.stat().st_size
    is_whole = size > 0 and size % _CARD == 0
    if is_whole:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.find(_MEMBER) != data.rfind(_MEMBER):
                raise ValueError("it holds several data sets: export the one that you want alone")
            is_whole = _has_all_rows(data)
    if not is_whole:
        raise ValueError(
            "it is not a whole SAS transport file: get a whole copy, or check --format"
        )


def _has_all_rows(data: mmap.mmap) -> bool:
    member, names, rows = map(data.find, (_MEMBER, _NAMES, _ROWS))
    if not 0 <= member < names < rows:
        return False
    step, variables = (
        _number(data[member + 74 : member + 78]),
        _number(data[names + _NUMBER : names + 58]),
    )
    # A variable's description has its width in its fifth and sixth bytes.
    starts = range(names + _CARD, min(names + _CARD + step * variables, rows), step or 1)
    width = sum(int.from_bytes(data[start + 4 : start + 6]) for start in starts)
    if not width:
        return False
    whole, rest = divmod(len(data) - rows - _CARD, width)
    is_padded = rest < _CARD and not data[len(data) - rest :].strip(b" \0")
    return is_padded and whole >= _number(data[rows + _NUMBER : rows + 63])


def _number(field: bytes) -> int:
    return int(field) if field.strip().isdigit() else 0
