"""Degrees as people write them, as SQL expressions of one cell and the public bounds."""

from typing import NamedTuple

from dpwidth.readers.tables.cells import let, literal
from dpwidth.readers.tables.options import ReadOptions
from dpwidth.terms.arrays import Ranges

_HEMISPHERES = (("E", "W"), ("N", "S"))
_SIGNS = {
    "º": "°",
    "˚": "°",
    "′": "'",
    "’": "'",
    "´": "'",
    "″": '"',
    "”": '"',
    "−": "-",
    "–": "-",
    "\u00a0": " ",
}
_PART = r"(\d{1,%d}(?:[.,]\d+)?)"
_ANGLE = (
    rf"^([NSEW]?) ?([+-]?){_PART % 3}(?:(?: ?[°:] ?| ){_PART % 2}(?:(?: ?[':] ?| ){_PART % 2}"
    r"""(?: ?"| ?'')?| ?')?| ?°)? ?([NSEW]?)$"""
)
_FIELDS = "['front', 'sign', 'd', 'm', 's', 'back']"
_WKT = r"^(?:SRID=4326; ?)?(?:MULTI)?POINT ?Z?M? ?\({1,2} ?([^ ]+) ([^ ,)]+)(?: [^ ,)]+){0,2} ?\)+$"
# Likeliest first, since commas and spaces may stand within a coordinate as well as between two.
_PAIRS = (
    r"^([^;]+);([^;]+)$",
    r"^([^,]+),([^,]+)$",
    r"^(.+), (.+)$",
    r"^([^NSEW]+[NSEW])([^NSEW]+[NSEW])$",
    r"^([NSEW][^NSEW]+)([NSEW][^NSEW]+)$",
    r"^([^ ]+) ([^ ]+)$",
)


class CellCoordinates(NamedTuple):
    """The coordinates in one cell. `orders` has bit 1 if it fits the bounds as longitude and
    latitude, and bit 2 if it fits the other way round, unless its order is known."""

    longitude: str
    latitude: str
    orders: str


def angle(cell: str, axis: int) -> str:
    """41.8N or 41°48'N as a longitude (axis 0) or a latitude (1), or NULL."""
    # Without a sign of being an angle, "41 48" is as likely two numbers.
    marked = f"regexp_matches({cell}, '[NSEWnsew°º˚:]')"
    return f"CASE WHEN {marked} THEN {_angle(_plain(cell), axis)} END"


def places(cell: str, options: ReadOptions) -> str:
    """A struct with the fields of `CellCoordinates`, for WKT or a pair of coordinates."""
    assert options.globe is not None
    text = _plain(f"regexp_replace({cell}, '(?s)^.*\\n(\\(.*,.*\\))\\s*$', '\\1')")
    pairs = " ".join(
        f"WHEN regexp_matches(bare, '{pair}') THEN regexp_extract(bare, '{pair}', ['a', 'b'])"
        for pair in _PAIRS
    )
    pair = let("bare", "trim(text, '()[] ')", f"CASE {pairs} END")
    is_wkt = f"regexp_matches(text, '{_WKT}')"
    halves = f"CASE WHEN {is_wkt} THEN regexp_extract(text, '{_WKT}', ['a', 'b']) ELSE {pair} END"
    order = f"CASE WHEN {is_wkt} THEN 0 ELSE {_stated(options.point_order)} END"
    # Each half as a longitude and as a latitude, since a hemisphere allows only one.
    angles = ", ".join(
        f"list_transform([trim(h.a), trim(h.b)], lambda half: {_half('half', axis)})"
        for axis in (0, 1)
    )
    read = let("text", text, f"{{angles: {let('h', halves, f'[{angles}]')}, stated: {order}}}")
    return let("r", read, _choice(options.globe))


def _stated(order: str | None) -> str:
    return {None: "NULL", "lon,lat": "0", "lat,lon": "1"}[order]


def _choice(globe: Ranges) -> str:
    (west, east), (south, north) = globe
    span = east - west if east > west else east - west + 360
    ways = [(f"r.angles[1][{1 + way}]", f"r.angles[2][{2 - way}]") for way in (0, 1)]
    fits = [
        f"coalesce((({x} - ({west!r})) % 360 + 360) % 360 <= {span!r} "
        f"AND {y} BETWEEN {south!r} AND {north!r}, false)"
        for x, y in ways
    ]
    (x0, y0), (x1, y1) = ways
    swapped = f"coalesce(r.stated = 1, {fits[1]} OR {x0} + {y0} IS NULL)"
    unknown = f"r.stated IS NULL AND {x0} + {y0} + {x1} + {y1} IS NOT NULL AND {x0} <> {x1}"
    return (
        f"{{longitude: CASE WHEN {swapped} THEN {x1} ELSE {x0} END, "
        f"latitude: CASE WHEN {swapped} THEN {y1} ELSE {y0} END, "
        f"orders: CASE WHEN {unknown} THEN ({fits[0]})::INT + 2 * ({fits[1]})::INT ELSE 0 END}}"
    )


def _half(text: str, axis: int) -> str:
    decimal = f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"
    marked = f"regexp_matches({text}, '[NSW°:]|^E|E$')"
    return f"CASE WHEN {marked} THEN {_angle(text, axis)} ELSE {decimal} END"


def _plain(cell: str) -> str:
    signs = f"translate(upper({cell}), '{''.join(_SIGNS)}', {literal(''.join(_SIGNS.values()))})"
    return f"trim(regexp_replace({signs}, '\\s+', ' ', 'g'))"


def _angle(text: str, axis: int) -> str:
    d, m, s = (f"TRY_CAST(replace(p.{part}, ',', '.') AS DOUBLE)" for part in ("d", "m", "s"))
    positive, negative = _HEMISPHERES[axis]
    side = "(p.front || p.back)"
    valid = (
        f"({side} = '' OR {side} = '{positive}' OR {side} = '{negative}') "
        f"AND (p.m = '' OR ({m} < 60 AND {d} = trunc({d}))) "
        # Rounding makes 60 of 59.999 seconds.
        f"AND (p.s = '' OR ({s} <= 60 AND {m} = trunc({m})))"
    )
    size = f"CASE WHEN p.m = '' THEN {d} ELSE (({d} * 60 + {m}) * 60 + coalesce({s}, 0)) / 3600 END"
    sign = f"CASE WHEN p.sign = '-' OR {side} = '{negative}' THEN -1 ELSE 1 END"
    parts = f"regexp_extract({text}, {literal(_ANGLE)}, {_FIELDS})"
    return let("p", parts, f"CASE WHEN {valid} THEN {sign} * {size} END")
