"""The command's lines, set as paragraphs and lists."""

import itertools
import re
from typing import NamedTuple

from dpwidth.present.presenter import presenter
from dpwidth.present.text import measures
from dpwidth.releases import Release

# An inequality, or a pair of coordinates.
_FORMULA = re.compile(r"\s*\(?-?[\d.]+(e[+-]?\d+)?( <= |, -?\d\S*\)$)")


class Passage(NamedTuple):
    lines: list[str]
    #: Whether each line stands by itself, in a typewriter face.
    formulas: bool


class Finding(NamedTuple):
    blocks: list[Passage]
    #: What the lengths are measured in.
    notes: list[str]
    promises: list[str]


def finding(release: Release) -> Finding:
    """What was found and promised. Of a release with parts, it is what they share."""
    shown = presenter(release)
    found, promises = shown.shared() if shown.parts() else (shown.found(), shown.promises())
    if release.too_few and not shown.parts():
        found = []
    runs = itertools.groupby(map(str.strip, found), lambda line: bool(_FORMULA.match(line)))
    blocks = [Passage(list(lines), formulas) for formulas, lines in runs]
    if blocks:
        blocks[0].lines[0] = _capital(blocks[0].lines[0])
    listed = [f"{_capital(promise).rstrip(';.')}." for promise in promises]
    return Finding(blocks, measures(release) if found else [], listed)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
