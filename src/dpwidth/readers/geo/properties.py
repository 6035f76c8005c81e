"""Fields of formats that have no header, in which each feature names its own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dpwidth.readers.geo.rows import Features, Wanted
from dpwidth.readers.tables.names import fold, only_some_have, unknown_column
from dpwidth.readers.tables.options import STAND_INS
from dpwidth.terms.arrays import Column


class Fields(NamedTuple):
    """A feature's properties, and the fields that the format gives it, by their folded names."""

    properties: Mapping[str, Any]
    own: Mapping[str, Any]


def with_fields(columns: list[Column], features: Sequence[Fields], wanted: Wanted) -> Features:
    """The rows of `features`. A property comes before a field of the feature's own."""
    known = {name: fold(name) for name in {n: 0 for f in features for n in f.properties}}
    fields = [*known, *{n: 0 for f in features for n in f.own if n not in known}]
    request, cells, places = wanted.among(fields), [], set[tuple[str, str]]()
    for name in request.keyed:
        folded = fold(name)
        spellings = [name, *sorted(other for other in known if known[other] == folded)]
        found = [_cell(feature, spellings, folded) for feature in features]
        used = {place for place, _ in found}
        if used == {None}:
            raise unknown_column(fields, name)
        if name == request.person and name in STAND_INS and None in used:
            raise only_some_have(name)
        places |= {(name, place) for place in used if place}
        cells.append([cell for _, cell in found])
    return Features(request, columns, cells, frozenset(places))


def refuse_two_places(places: set[tuple[str, str]]) -> None:
    """A feature's own id is often a serial number, which would make each of its rows a person."""
    for name, place in sorted(places):
        if place == "own" and (name, "property") in places:
            raise ValueError(
                f"some features have a property {name!r} and others only one of their own, which "
                "could split a person: give all of them the property, empty where it is unknown"
            )


def _cell(feature: Fields, spellings: Sequence[str], folded: str) -> tuple[str | None, Any]:
    for spelling in spellings:
        if spelling in feature.properties:
            return "property", feature.properties[spelling]
    return ("own", feature.own[folded]) if folded in feature.own else (None, None)
