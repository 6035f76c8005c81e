"""What one cell means, as SQL expressions of that cell alone."""

from collections.abc import Sequence

import numpy as np

from dpwidth.readers.id_keys import query
from dpwidth.terms.arrays import Column

_SPACES = " \t\r\n\u00a0\u2009\u202f\u200b\u200e\u200f\ufeff"
_DECORATION = _SPACES + "$€£¥₹°"
_GROUPING = "[ '’\u00a0\u2009\u202f]"
_OTHER_MARK = {".": ",", ",": "."}


def literal(text: str) -> str:
    """`text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def number(cell: str, decimal: str | None) -> str:
    """The text `cell` as a double, or NULL. With no `decimal`, a lone point or comma is decimal."""
    marks = [decimal] if decimal else [".", ","]
    # COALESCE is lazy, so only the cells that the first cast turns down meet a regular expression.
    others = ", ".join(form("plain", mark) for form in (_ungrouped, _grouped) for mark in marks)
    rest = let("plain", _plain(cell), f"coalesce({others})")
    rest = f"CASE WHEN regexp_matches({cell}, '[0-9０-９]') THEN {rest} END"
    return f"coalesce({_ungrouped(cell, decimal)}, {rest})"


def truth(cell: str) -> str:
    """1, 0 or NULL. A loader makes truth values of these words, unless a row keeps them text."""
    return f"CASE lower(trim({cell})) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"


def is_doubtful(cell: str, mark: str) -> str:
    """Whether `cell` is like 1,234, whose `mark` may be decimal or set off thousands."""
    return f"regexp_full_match({_plain(cell)}, '[+-]?[1-9]\\d{{0,2}}[{mark}]\\d{{3}}')"


def is_proof(cell: str, mark: str) -> str:
    """Whether `cell` is a number only if `mark` is the decimal mark, as 1,5 and 1.234,5 are."""
    return f"({number(cell, mark)} IS NOT NULL AND {number(cell, _OTHER_MARK[mark])} IS NULL)"


def read_numbers(texts: Sequence[str], label: str, *, unsure: bool = False) -> Column:
    """Text in memory as a file's would be read. `label` names it, if a cell like 1,234 stops it.

    A loader that was told the decimal mark still leaves the whole column as text for one odd cell.
    Where that may be so, `unsure` makes a cell like 1.234 need one like 1.5.
    """
    tests = {
        "value": f"coalesce({number('cell', None)}, 'NaN')",
        "comma": is_doubtful("cell", ","),
        "point": is_doubtful("cell", "."),
        "comma_proof": is_proof("cell", ","),
        "point_proof": is_proof("cell", "."),
    }
    picks = ", ".join(f"{test} AS {name}" for name, test in tests.items())
    found = query(f"SELECT {picks} FROM cells", {"cell": np.array(texts, object)})
    in_doubt = found["comma_proof"].any() or (unsure and not found["point_proof"].any())
    if found["comma"].any() or (found["point"].any() and in_doubt):
        raise ValueError(
            f"{label} has text like 1{',' if found['comma'].any() else '.'}234, whose mark may be "
            "decimal or set off thousands: make plain numbers of it first"
        )
    return np.asarray(found["value"])


def is_total(cell: str) -> str:
    """Whether `cell` labels a row of sums, which is no one's point and depends on everyone."""
    label = "'(?i)(grand |sub)?totals?:? *'"
    return f"CASE WHEN {cell} ILIKE '%total%' THEN regexp_full_match({cell}, {label}) END"


def _plain(cell: str) -> str:
    """In ASCII, with any minus in front, and without a currency sign or spaces in thousands."""
    text = f"translate({cell}, '−–－＋．，０１２３４５６７８９', '---+.,0123456789')"
    text = f"trim({text}, {literal(_DECORATION)})"
    text = f"regexp_replace({text}, '^\\((.*)\\)$|^(.*\\d)-$', '-\\1\\2')"
    text = f"regexp_replace({text}, '^([+-])[$€£¥₹]', '\\1')"
    spaced = literal(f"[+-]?\\d{{1,3}}({_GROUPING}\\d{{3}})+([.,]\\d*)?")
    joined = f"regexp_replace(bare, {literal(_GROUPING)}, '', 'g')"
    return let(
        "bare", text, f"CASE WHEN regexp_full_match(bare, {spaced}) THEN {joined} ELSE bare END"
    )


def let(name: str, value: str, body: str) -> str:
    """`body` with `name` standing for `value`, which is computed once."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _ungrouped(cell: str, mark: str | None) -> str:
    # A cast that fails is several times slower than one that works, so pick the right one first.
    point = f"TRY_CAST({cell} AS DOUBLE)"
    comma = f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)"
    if mark is None:
        return f"CASE WHEN contains({cell}, ',') THEN {comma} ELSE {point} END"
    if mark == ".":
        return f"CASE WHEN NOT contains({cell}, ',') THEN {point} END"
    return f"CASE WHEN NOT contains({cell}, '.') THEN {comma} END"


def _grouped(cell: str, mark: str) -> str:
    group = _OTHER_MARK[mark]
    groups = f"(\\d{{0,2}}([{group}]\\d{{3}})*|\\d?([{group}]\\d\\d)+)[{group}]\\d{{3}}"
    digits = f"replace(replace({cell}, '{group}', ''), ',', '.')"
    return (
        f"CASE WHEN regexp_full_match({cell}, '[+-]?[1-9]{groups}([{mark}]\\d*)?') "
        f"THEN TRY_CAST({digits} AS DOUBLE) END"
    )
