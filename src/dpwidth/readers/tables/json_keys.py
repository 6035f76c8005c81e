"""Where in JSON records a name's value may lie: under that key, or down a path like place.lat."""

from collections.abc import Iterable

from dpwidth.readers.tables.cells import literal
from dpwidth.readers.tables.engine import Connection
from dpwidth.readers.tables.names import fold, unknown_column

# Each costs a pass over the file, for a message that lists few names anyway.
_MOST_OPENED = 20


class Keys:
    """The keys of the column `record` in `source`. Other records' keys change no record's value."""

    def __init__(self, source: str, connection: Connection) -> None:
        self._source, self._connection = source, connection
        self._levels: dict[str, dict[str, bool]] = {}

    def under(self, pointer: str) -> dict[str, bool]:
        """The keys at a JSON pointer, and whether some object has each twice."""
        if pointer not in self._levels:
            arguments = f"record, {literal(pointer)}" if pointer else "record"
            lists = f"SELECT DISTINCT json_keys({arguments}) AS keys FROM {self._source}"
            query = (
                "SELECT key, bool_or(len(list_filter(keys, lambda k: k = key)) > 1) FROM (SELECT "
                f"keys, unnest(keys) AS key FROM ({lists})) GROUP BY key ORDER BY key"
            )
            self._levels[pointer] = dict(self._connection.execute(query).fetchall())
        return self._levels[pointer]

    def pointers(self, name: str) -> list[str]:
        """The places of `name`, best first: that very key, other spellings of it, then paths."""
        if found := self._pointers(name, ""):
            return found
        top = list(self.under(""))
        inner = [f"{key}.{k}" for key in top[:_MOST_OPENED] for k in self.under(_step(key))]
        raise unknown_column([*top, *inner], name)

    def besides(self, places: Iterable[list[str]]) -> list[str]:
        """The names of all that is beside these places, or beside the paths to them."""
        used = {pointer for pointers in places for pointer in pointers}
        above = {pointer[:at] for pointer in used for at, sign in enumerate(pointer) if sign == "/"}
        beside = (holder + step for holder in sorted(above) for step in self._steps_from(holder))
        return [_name(pointer) for pointer in beside if pointer not in used | above]

    def _steps_from(self, pointer: str) -> list[str]:
        steps = [_step(key) for key in self.under(pointer)]
        if not pointer:
            return steps
        query = f"SELECT max(json_array_length(record, {literal(pointer)})) FROM {self._source}"
        [(items,)] = self._connection.execute(query).fetchall()
        return [*steps, *(f"/{item}" for item in range(items or 0))]

    def _pointers(self, name: str, start: str) -> list[str]:
        found = self._steps(name, start)
        for dot in (place for place, sign in enumerate(name) if sign == "."):
            for pointer in self._steps(name[:dot], start):
                found += self._pointers(name[dot + 1 :], pointer)
        return found

    def _steps(self, name: str, start: str) -> list[str]:
        if start and name.isascii() and name.isdigit():
            return [start + _step(name)]
        repeated = self.under(start)
        spellings = sorted((key for key in repeated if fold(key) == fold(name)), key=name.__ne__)
        if any(repeated[key] for key in spellings):
            raise ValueError(f"an object has the key {name!r} twice: remove or rename one")
        return [start + _step(key) for key in spellings]


def _step(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def _name(pointer: str) -> str:
    return pointer[1:].replace("/", ".").replace("~1", "/").replace("~0", "~")
