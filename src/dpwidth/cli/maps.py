"""Reading saved heat maps: counts in districts, synthetic points and contours, all at no cost.

Synthetic rows are drawn from a saved distribution too.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from dpwidth.cli.saving import check_outputs
from dpwidth.cli.terminal import confide, note, publish_table
from dpwidth.drafts import writing
from dpwidth.present import files, spreadsheet
from dpwidth.present.district_tables import Table, added_names, content, group_fields, table
from dpwidth.present.districts import Maps, contoured, counts
from dpwidth.readers.districts import districts_from
from dpwidth.releases import Release, load
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.releases.distribution import round_whole, whole_places
from dpwidth.releases.heatmap import MOST_SAMPLED
from dpwidth.terms.arrays import Floats
from dpwidth.terms.fields import free_name

_TABLE = ".csv"
# Districts times groups. Such a table takes about a gigabyte to write as CSV.
_MOST_ROWS = 2_000_000
# A synthetic point is written to this many digits of the bounds' side, which is finer than rows
# are kept.
_DIGITS = 10


def count(
    saved: Path,
    districts: Path,
    layer: str | None,
    encoding: str | None,
    out: Path | None,
    *,
    limits: bool,
) -> None:
    """Print or write the districts' own fields, with their counts in each group."""
    release, maps = _loaded(saved)
    _check(out, release, (_TABLE, *files.MAPS), saved, districts)
    given = districts_from(districts, layer, encoding, flags="--")
    if (rows := len(given) * len(maps.heatmaps)) > _MOST_ROWS:
        raise ValueError(
            f"{len(given):,} districts in {len(maps.heatmaps):,} groups make {rows:,} rows, and "
            f"at most {_MOST_ROWS:,} are written: count the districts in parts"
        )
    added = counts(maps, given, limits=limits)
    _deliver(table(given, release.domain, added, maps.groups), out)
    names = added_names(list(added), given)
    if names != list(added):
        note(f"the districts' own fields keep their names, so the counts are in {names[0]}")
    if any(maps.too_few):
        which = "some groups have" if maps.groups else "the release has"
        confide(f"{which} too few people to show a shape: go by {names[2]} and {names[3]}")


def contours(saved: Path, shares: Sequence[Decimal], out: Path) -> None:
    """Write one feature a group and share."""
    release, maps = _shaped(saved, "its contours")
    _check(out, release, files.MAPS, saved)
    _deliver(contoured(maps, [float(share) for share in shares], release), out)


def sample(saved: Path, n: int | None, seed: int | None, out: Path, whole: Sequence[str]) -> None:
    """Write synthetic rows under the names of the release's columns. Each row says what it is."""
    release, maps = _shaped(saved, "points drawn from it", laws=True)
    _check(out, release, (_TABLE,), saved)
    sizes = _dealt(n, [each.count for each in maps.heatmaps])
    names = list(release.columns or (f"column_{i + 1}" for i in range(len(release.bounds))))
    rounded = whole_places(whole, replace(release.domain, columns=tuple(names)))
    names += group_fields(maps.groups, 1, names)
    with writing(out, overwrite=True) as file:
        file.write(spreadsheet.header([*names, free_name("synthetic", names)]))
        for number, (each, size) in enumerate(zip(maps.heatmaps, sizes, strict=True)):
            rows = each.sample(size, None if seed is None else seed + number)
            round_whole(rows, rounded, release.bounds)
            digits = list(map(_digits, release.bounds, rows.T))
            rest = [*(labels[number] for labels in maps.groups.values()), 1]
            file.writelines(spreadsheet.number_lines(rows, digits, rest))
    confide(f"wrote {sum(sizes):,} synthetic points to {out}")


def _digits(bounds: tuple[float, float], values: Floats) -> int:
    """Enough to keep a column within its bounds, and to write whole numbers out."""
    low, high = bounds
    digits = _DIGITS + math.ceil(math.log10(max(abs(low), abs(high)) / (abs(high - low) or 360)))
    is_exact = all(float(f"{end:.{digits}g}") == end for end in bounds)
    return digits if is_exact and (values % 1).any() else 17


def _dealt(n: int | None, counts: list[int]) -> list[int]:
    """`n` points in proportion to the counts, to within one each; or else the counts themselves."""
    if (total := sum(counts) if n is None else n) > MOST_SAMPLED:
        raise ValueError(f"at most {MOST_SAMPLED:,} points are drawn, not {total:,}: give --n")
    if n is None:
        return counts
    before = np.cumsum([0, *counts] if any(counts) else [0, *[1] * len(counts)], dtype=np.float64)
    return [int(size) for size in np.diff(np.round(before / before[-1] * n))]


def _loaded(saved: Path, *, laws: bool = False) -> tuple[Release, Maps]:
    release = load(saved)
    if (maps := Maps.of(release, laws=laws)) is None:
        others = ", or by 'dpwidth distribution'" * laws
        raise ValueError(
            f"{saved} is a release of kind {getattr(release, 'of', release.kind)!r}, with no heat "
            f"map of its own: give one saved by 'dpwidth heatmap' or 'dpwidth region'{others}"
        )
    if release.seeded:
        confide(f"the {maps.heatmaps[0].kind.replace('heatmap', 'heat map')} is {SEEDED_WARNING}")
    return release, maps


def _shaped(saved: Path, product: str, *, laws: bool = False) -> tuple[Release, Maps]:
    """The maps with enough people, for a product with no error bars to show that it is noise."""
    release, maps = _loaded(saved, laws=laws)
    if all(maps.too_few):
        limits = "'dpwidth count' still gives limits, and " * (Maps.of(release) is not None)
        raise ValueError(
            f"{saved} has too few people, by its own noisy count, so {product} would show noise: "
            f"{limits}'dpwidth plan' says how many a shape takes"
        )
    if few := np.flatnonzero(maps.too_few).tolist():
        shown = ["/".join(str(labels[n]) for labels in maps.groups.values()) for n in few[:10]]
        more = f" and {len(few) - len(shown):,} more" if few[10:] else ""
        note(f"groups with too few people to show a shape are left out: {', '.join(shown)}{more}")
    return release, maps.with_enough()


def _check(out: Path | None, release: Release, endings: Sequence[str], *inputs: Path) -> None:
    if out is not None:
        check_outputs([out], endings, [path.stat() for path in inputs])
        if out.suffix.lower() != _TABLE:
            files.check(out, "heatmap", release.domain)


def _deliver(areas: Table, out: Path | None) -> None:
    if out is None:
        publish_table(content(areas, _TABLE).decode().removesuffix("\n"))
    else:
        with writing(out, overwrite=True) as file:
            file.write(content(areas, out.suffix.lower()))
