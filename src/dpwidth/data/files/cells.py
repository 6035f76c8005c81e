"""What one cell means, as SQL expressions of that cell alone."""

# Programs write these for an absent value. Read as an id, one would split a person in two.
_NO_ID = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None", "\\N")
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
    plain = _plain(cell)
    # COALESCE is lazy, so only the cells that the first cast turns down meet a regular expression.
    readings = [f"TRY_CAST({cell} AS DOUBLE)"] if "." in marks else []
    readings += [_ungrouped(cell, ",")] if "," in marks else []
    readings += [_ungrouped(plain, mark) for mark in marks]
    readings += [_grouped(plain, mark) for mark in marks]
    return f"coalesce({', '.join(readings)})"


def is_doubtful(cell: str, mark: str) -> str:
    """Whether `cell` is like 1,234, whose `mark` may be decimal or set off thousands."""
    return f"regexp_full_match({_plain(cell)}, '[+-]?[1-9]\\d{{0,2}}[{mark}]\\d{{3}}')"


def is_proof(cell: str, mark: str) -> str:
    """Whether `cell` is a number only if `mark` is the decimal mark, as 1,5 and 1.234,5 are."""
    return f"({number(cell, mark)} IS NOT NULL AND {number(cell, _OTHER_MARK[mark])} IS NULL)"


def id_text(cell: str) -> str:
    """The text `cell` as an id: as typed but for the spaces around it, or NULL if it is none."""
    text = f"trim({cell}, {literal(_SPACES)})"
    return f"CASE WHEN {text} NOT IN ({', '.join(map(literal, _NO_ID))}) THEN {text} END"


def whole_as_text(value: str) -> str:
    """A number as an id. It is 7 for 7.0, which writers turn 7 into when another id is missing."""
    whole = f"CASE WHEN {value} = trunc({value}) THEN TRY_CAST({value} AS HUGEINT) END"
    return f"coalesce(CAST({whole} AS VARCHAR), CAST({value} AS VARCHAR))"


def _plain(cell: str) -> str:
    """Without a currency or degree sign, with an ASCII minus, and without spaces in thousands."""
    text = f"trim(translate({cell}, '−–', '--'), {literal(_DECORATION)})"
    text = f"regexp_replace({text}, '^([+-])[$€£¥₹]', '\\1')"
    spaced = literal(f"[+-]?\\d{{1,3}}({_GROUPING}\\d{{3}})+([.,]\\d*)?")
    joined = f"regexp_replace({text}, {literal(_GROUPING)}, '', 'g')"
    return f"(CASE WHEN regexp_full_match({text}, {spaced}) THEN {joined} ELSE {text} END)"


def _ungrouped(cell: str, mark: str) -> str:
    if mark == ".":
        return f"TRY_CAST({cell} AS DOUBLE)"
    return f"TRY_CAST(replace(replace({cell}, '.', '?'), ',', '.') AS DOUBLE)"


def _grouped(cell: str, mark: str) -> str:
    group = _OTHER_MARK[mark]
    groups = f"(\\d{{0,2}}([{group}]\\d{{3}})*|\\d?([{group}]\\d\\d)+)[{group}]\\d{{3}}"
    digits = f"replace(replace({cell}, '{group}', ''), ',', '.')"
    return (
        f"CASE WHEN regexp_full_match({cell}, '[+-]?[1-9]{groups}([{mark}]\\d*)?') "
        f"THEN TRY_CAST({digits} AS DOUBLE) END"
    )
