"""Reading a saved heat map: counts in districts, synthetic points and contours, all at no cost."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dpwidth.cli.saving import check_outputs
from dpwidth.cli.terminal import confide, publish_table
from dpwidth.drafts import writing
from dpwidth.present import files, spreadsheet
from dpwidth.releases import Heatmap, load
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.terms.fields import free_name

if TYPE_CHECKING:
    from dpwidth.present.district_tables import Table

_TABLE = ".csv"
# Points are turned into text this many at a time.
_BATCH = 2**16


def count(
    saved: Path, districts: Path, layer: str | None, encoding: str | None, out: Path | None
) -> None:
    """Print or write the districts' own fields, with their people."""
    from dpwidth.present.districts import counted
    from dpwidth.readers.districts import districts_from

    heatmap, too_few = _heatmap(saved)
    _check(out, heatmap, (_TABLE, *files.MAPS), saved, districts)
    _deliver(counted(heatmap, districts_from(districts, layer, encoding), too_few), out)
    if too_few:
        confide("the release has too few people to show a shape: go by people_low and people_high")


def contours(saved: Path, shares: Sequence[Decimal], out: Path) -> None:
    """Write one feature a share."""
    from dpwidth.present.districts import contoured

    heatmap = _shaped(saved, "its contours")
    _check(out, heatmap, files.MAPS, saved)
    _deliver(contoured(heatmap, [float(share) for share in shares]), out)


def sample(saved: Path, n: int | None, seed: int | None, out: Path) -> None:
    """Write synthetic points under the names of the map's columns. Each row says what it is."""
    heatmap = _shaped(saved, "points drawn from it")
    _check(out, heatmap, (_TABLE,), saved)
    points, names = heatmap.sample(n, seed), heatmap.columns or ("column_1", "column_2")
    with writing(out, overwrite=True) as file:
        file.write(spreadsheet.header([*names, free_name("synthetic", names)]))
        for start in range(0, len(points), _BATCH):
            x, y = points[start : start + _BATCH].T
            file.write(spreadsheet.lines([x, y, np.ones(len(x), np.int64)]))
    confide(f"wrote {len(points):,} synthetic points to {out}")


def _heatmap(saved: Path) -> tuple[Heatmap, bool]:
    """A release's heat map, and whether either has too few people."""
    release = load(saved)
    holder = getattr(release, "region", None) or release
    if not isinstance(heatmap := getattr(holder, "heatmap", holder), Heatmap):
        raise ValueError(
            f"{saved} is a release of kind {release.kind!r}, with no heat map of its own: give "
            "one saved by 'dpwidth heatmap' or 'dpwidth region', without --by"
        )
    if heatmap.seeded:
        confide(f"the heat map is {SEEDED_WARNING}")
    return heatmap, release.too_few or heatmap.too_few


def _shaped(saved: Path, product: str) -> Heatmap:
    """The heat map, for a product that has no error bars to show that it is noise."""
    heatmap, too_few = _heatmap(saved)
    if too_few:
        raise ValueError(
            f"{saved} has too few people, by its own noisy count, so {product} would show noise: "
            "'dpwidth count' still gives limits, and 'dpwidth plan' says how many a shape takes"
        )
    return heatmap


def _check(out: Path | None, heatmap: Heatmap, endings: Sequence[str], *inputs: Path) -> None:
    if out is not None:
        check_outputs([out], endings, [path.stat() for path in inputs])
        if out.suffix.lower() != _TABLE:
            files.check(out, heatmap.kind, heatmap.domain)


def _deliver(areas: "Table", out: Path | None) -> None:
    from dpwidth.present.district_tables import content

    if out is None:
        publish_table(content(areas, _TABLE).decode().removesuffix("\n"))
    else:
        with writing(out, overwrite=True) as file:
            file.write(content(areas, out.suffix.lower()))
