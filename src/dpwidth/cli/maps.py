"""Reading a saved heat map: counts in districts, synthetic points and contours, all at no cost."""

import csv
import io
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from dpwidth.cli.saving import check_outputs
from dpwidth.cli.terminal import confide, publish
from dpwidth.present import files
from dpwidth.releases import Heatmap, load
from dpwidth.releases.base import SEEDED_WARNING

_TABLE = ".csv"
# Points are turned into text this many at a time.
_BATCH = 2**16


def count(saved: Path, districts: Path, layer: str | None, out: Path | None) -> None:
    """Print or write the districts' own fields, with their people."""
    from dpwidth.present import districts as tables

    heatmap = _heatmap(saved)
    _check(out, heatmap, (_TABLE, *files.MAPS), saved, districts)
    _deliver(tables.counted(heatmap, tables.read(districts, layer)), out)


def contours(saved: Path, shares: Sequence[Decimal], out: Path) -> None:
    """Write one feature a share."""
    from dpwidth.present import districts as tables

    heatmap = _heatmap(saved)
    _check(out, heatmap, files.MAPS, saved)
    _deliver(tables.contoured(heatmap, [float(share) for share in shares]), out)


def sample(saved: Path, n: int | None, seed: int | None, out: Path) -> None:
    """Write synthetic points under the names of the map's columns."""
    heatmap = _heatmap(saved)
    _check(out, heatmap, (_TABLE,), saved)
    points = heatmap.sample(n, seed)
    with files.replacing(out) as file:
        file.write(_lines([heatmap.columns or ("column_1", "column_2")]))
        for start in range(0, len(points), _BATCH):
            file.write(_lines(points[start : start + _BATCH].tolist()))
    confide(f"wrote {len(points):,} synthetic points to {out}")


def _heatmap(saved: Path) -> Heatmap:
    release = load(saved)
    holder = getattr(release, "region", None) or release
    if not isinstance(heatmap := getattr(holder, "heatmap", holder), Heatmap):
        raise ValueError(
            f"{saved} is a release of kind {release.kind!r}, with no heat map of its own: give "
            "one saved by 'dpwidth heatmap' or 'dpwidth region', without --by"
        )
    if heatmap.seeded:
        confide(f"the heat map is {SEEDED_WARNING}")
    if heatmap.too_few:
        confide("by its own noisy count, the heat map has too few people to show a shape")
    return heatmap


def _check(out: Path | None, heatmap: Heatmap, endings: Sequence[str], *inputs: Path) -> None:
    if out is not None:
        check_outputs([out], endings, [path.stat() for path in inputs])
        if out.suffix.lower() != _TABLE:
            files.check(out, heatmap.kind, heatmap.domain)


def _deliver(table: Any, out: Path | None) -> None:
    from dpwidth.present.districts import content

    if out is None:
        publish(content(table, _TABLE).decode().removesuffix("\n"))
    else:
        with files.replacing(out) as file:
            file.write(content(table, out.suffix.lower()))


def _lines(rows: Any) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
