"""What one cell means, as SQL expressions of that cell alone."""

from dpwidth.readers.float_ids import exact_below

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
    # COALESCE is lazy, so only the cells that the first cast turns down meet a regular expression.
    others = ", ".join(form("plain", mark) for form in (_ungrouped, _grouped) for mark in marks)
    rest = _let("plain", _plain(cell), f"coalesce({others})")
    rest = f"CASE WHEN regexp_matches({cell}, '[0-9０-９]') THEN {rest} END"
    return f"coalesce({_ungrouped(cell, decimal)}, {rest})"


def is_doubtful(cell: str, mark: str) -> str:
    """Whether `cell` is like 1,234, whose `mark` may be decimal or set off thousands."""
    return f"regexp_full_match({_plain(cell)}, '[+-]?[1-9]\\d{{0,2}}[{mark}]\\d{{3}}')"


def is_proof(cell: str, mark: str) -> str:
    """Whether `cell` is a number only if `mark` is the decimal mark, as 1,5 and 1.234,5 are."""
    return f"({number(cell, mark)} IS NOT NULL AND {number(cell, _OTHER_MARK[mark])} IS NULL)"


def id_key(cell: str) -> str:
    """A hash of the id in `cell`, as typed but for the spaces around it. NULL if there is none."""
    # Two spellings of one accent look alike, and read as two ids they would split a person.
    text = f"nfc_normalize(trim({cell}, {literal(_SPACES)}))"
    absent = ", ".join(map(literal, _NO_ID))
    # NOT IN would become a join, which DuckDB 1.4 runs out of order.
    # Trimming is slow, and changes nothing in an id of visible ASCII.
    return (
        f"CASE WHEN regexp_full_match({cell}, '[!-~]+') "
        f"THEN CASE WHEN NOT list_contains([{absent}], {cell}) THEN hash({cell}) END "
        f"WHEN NOT list_contains([{absent}], {text}) THEN hash({text}) END"
    )


def is_total(cell: str) -> str:
    """Whether `cell` labels a row of sums, which is no one's point and depends on everyone."""
    label = "'(?i)(grand |sub)?totals?:? *'"
    return f"CASE WHEN {cell} ILIKE '%total%' THEN regexp_full_match({cell}, {label}) END"


def whole_as_text(value: str) -> str:
    """A number as an id. It is 7 for 7.0, which writers turn 7 into when another id is missing."""
    whole = f"CASE WHEN {value} = trunc({value}) THEN TRY_CAST({value} AS HUGEINT) END"
    # By way of its text, a decimal 7.10 and a single-precision 7.1 become one double.
    other = f"CAST(CAST({value} AS VARCHAR) AS DOUBLE)"
    return f"coalesce(CAST({whole} AS VARCHAR), CAST({other} AS VARCHAR))"


def is_rounded(value: str, dtype: str) -> str:
    """Whether the float `value`, of NumPy's `dtype`, is too large to be an exact id."""
    return f"(isfinite({value}) AND abs({value}) >= {exact_below(dtype)})"


def _plain(cell: str) -> str:
    """In ASCII, with any minus in front, and without a currency sign or spaces in thousands."""
    text = f"translate({cell}, '−–－＋．，０１２３４５６７８９', '---+.,0123456789')"
    text = f"trim({text}, {literal(_DECORATION)})"
    text = f"regexp_replace({text}, '^\\((.*)\\)$|^(.*\\d)-$', '-\\1\\2')"
    text = f"regexp_replace({text}, '^([+-])[$€£¥₹]', '\\1')"
    spaced = literal(f"[+-]?\\d{{1,3}}({_GROUPING}\\d{{3}})+([.,]\\d*)?")
    joined = f"regexp_replace(bare, {literal(_GROUPING)}, '', 'g')"
    return _let(
        "bare", text, f"CASE WHEN regexp_full_match(bare, {spaced}) THEN {joined} ELSE bare END"
    )


def _let(name: str, value: str, body: str) -> str:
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
