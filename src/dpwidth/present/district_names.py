"""What to call the user's districts in a sentence."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

from dpwidth.present.words import printable

if TYPE_CHECKING:
    from dpwidth.geometry.districts import Districts

_LONGEST = 60
# What a field of names is called, in part or in whole, in the commonest boundary files.
_NAMED = ("name", "nom", "naam", "label", "title")


@lru_cache(maxsize=1)
def names_of(districts: "Districts") -> list[str]:
    """Each one's name, or else its id, or else its number. No two are alike."""
    columns = {
        name.lower(): ["" if value is None else _short(str(value)) for value in own.values]
        for name, own in districts.fields.items()
        if own.type in ("text", "json", "int16", "int32", "int64")
    }
    distinct = {name: len(set(values)) for name, values in columns.items()}
    # A table gives districts with no fields an id from 0.
    numbers = [str(number + bool(districts.fields)) for number in range(len(districts))]
    ids = next((columns[name] for name in columns if distinct[name] == len(districts)), numbers)
    # A state's name may stand beside its counties'.
    wordy = [
        name
        for name, values in columns.items()
        if 2 * distinct[name] > len(districts) and any(map(_is_word, values))
    ]
    if not wordy:
        return [f"district {own}" for own in ids]
    names = columns[
        max(wordy, key=lambda n: (n in _NAMED, any(part in n for part in _NAMED) or n[-2:] == "nm"))
    ]
    times = Counter(names)
    return [
        f"district {own}" if not name else name if times[name] == 1 else f"{name} [{own}]"
        for name, own in zip(names, ids, strict=True)
    ]


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text))


def _short(text: str) -> str:
    text = printable(text[: _LONGEST + 1]).strip()
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
