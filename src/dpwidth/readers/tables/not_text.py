"""What to say of a file that is not delimited text in the stated encoding."""

import re

_SAVE = "save the table as CSV, xlsx or Parquet"


def undecodable(encoding: str) -> ValueError:
    """The error for bytes that are not text in `encoding`."""
    return ValueError(
        f"it is not {encoding} text: name its encoding, such as --encoding cp1252 or --encoding "
        f"utf-16, or if it is no text at all, {_SAVE}"
    )


def refuse_other_text(head: str, encoding: str) -> None:
    """Raise if text without the wanted header is of a kind whose lines name no columns."""
    if "\0" in head:
        raise undecodable(encoding)
    if re.match(r'\s*(\[\s*)?\{\s*"', head):
        raise ValueError("it is JSON: give --format jsonl, or --format geojson if it is GeoJSON")
    if re.match(r"\s*<(\?xml|!doctype|html|kml|gpx)", head, re.IGNORECASE):
        raise ValueError(f"it is XML or HTML, not delimited text: {_SAVE}")
