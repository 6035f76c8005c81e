"""Saying what a file is, when it is not a table in the stated encoding."""

import codecs
import re

# Enough to tell text from other bytes.
SAMPLE_BYTES = 2**13

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
# One byte in 13 of compressed data is a control character, and more in other binary formats.
_MOST_CONTROLS = 1 / 50
_BINARY = {
    b"%PDF-": "a PDF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"7z\xbc\xaf": "a 7-Zip archive",
}
# UTF-32's mark starts with UTF-16's.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8": (codecs.BOM_UTF8,),
}
_SAVE = "save the table as CSV, xlsx or Parquet"


def refuse_binary(sample: bytes, encoding: str) -> None:
    """Raise unless a file's first bytes are text in `encoding`. Advice is tried on them first."""
    for signature, name in _BINARY.items():
        if sample.startswith(signature):
            raise ValueError(f"it is {name}, which is not read: {_SAVE}")
    marked = [name for name, marks in _MARKS.items() if sample.startswith(marks)][:1]
    stated = codecs.lookup(encoding).name
    if all(map(stated.startswith, marked)) and _is_text(sample, encoding):
        return
    for other in marked or ["utf-8", "utf-16-le", "utf-16-be", "cp1252", "latin-1"]:
        if _is_text(sample, other):
            advice = f"give --encoding {other}"
            if other in ("cp1252", "latin-1"):
                advice = f"name its encoding, such as --encoding {other}"
            raise ValueError(f"it is not {encoding} text: {advice}")
    raise ValueError(f"it is a binary file of a kind that is not read: {_SAVE}")


def encoding_advice(error: UnicodeError, encoding: str) -> str:
    """What to do about bytes that are not `encoding`, below first lines that are."""
    if codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        return "it is damaged, so get a whole copy"
    sample = error.object[error.start :] if isinstance(error, UnicodeDecodeError) else b""
    others = [name for name in ("utf-8", "cp1252", "latin-1") if _is_text(sample, name)]
    # The bytes may end within a character, which a sample is allowed to.
    others = [name for name in others if codecs.lookup(name) != codecs.lookup(encoding)]
    if not others:
        return "it has binary data further down, so get a whole copy"
    return f"name its encoding, such as --encoding {others[0]}"


def refuse_other_text(head: str) -> None:
    """Raise if text without the wanted header is JSON or markup, whose lines name no columns."""
    if re.match(r'\s*(\[\s*)?\{\s*"', head):
        raise ValueError("it is JSON: give --format jsonl, or --format geojson if it is GeoJSON")
    if re.match(r"\s*<(\?xml|!doctype|html|kml|gpx)", head, re.IGNORECASE):
        raise ValueError(f"it is XML or HTML, not delimited text: {_SAVE}")


def _is_text(sample: bytes, encoding: str) -> bool:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeError:
        return False
    # Almost any bytes are some text in UTF-16, but not one with a table's share of ASCII.
    wide = "\n".encode(encoding).count(0) > 0
    if wide and len(re.findall(r"[\t\n -~]", text)) < len(text) / 5:
        return False
    return len(_CONTROLS.findall(text)) <= len(text) * _MOST_CONTROLS
