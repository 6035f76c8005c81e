"""Output files, and what goes into them: all checked before anything is spent."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dpwidth.budgets.ledger import Ledger
from dpwidth.cli.flags import Output
from dpwidth.drafts import check_writable
from dpwidth.present import files
from dpwidth.terms.bounds import Domain
from dpwidth.terms.grouping import Grouping


class Extras(NamedTuple):
    """What pictures and reports show beside the release."""

    basemap: Any = None
    budget: Ledger | None = None


def prepared(
    output: Output,
    kind: str,
    domain: Domain,
    inputs: Sequence[os.stat_result],
    ledger: Ledger | None,
    suffixes: Sequence[str] = files.ENDINGS,
) -> Extras:
    """Raise unless such a release can be saved as `output` asks."""
    paths, basemap = output.out or [], None
    asked = {path.suffix.lower() for path in paths}
    if output.basemap is not None:
        if asked.isdisjoint(files.DRAWN):
            raise ValueError("--basemap is for a picture: add --out FILE.png, .svg or .html")
        basemap = _basemap(output.basemap, domain, inputs)
        inputs = [*inputs, output.basemap.stat()]
    check_outputs(paths, suffixes, inputs)
    for path in paths:
        files.check(path, kind, domain)
    if output.ledger_total and (ledger is None or files.REPORT not in asked):
        raise ValueError("--ledger-total is for a report: it needs --ledger and --out FILE.html")
    if not output.overwrite and (taken := next(filter(Path.exists, paths), None)):
        raise ValueError(
            f"--out {taken} exists and may be a release's only copy, so nothing was spent: "
            "choose another name, or add --overwrite"
        )
    return Extras(basemap, ledger if output.ledger_total else None)


def check_size(output: Output, districts: Any, grouping: Grouping | None) -> None:
    """Raise if a map file would repeat these districts, if there are any, too often."""
    mapped = any(path.suffix.lower() in files.MAPS for path in output.out or [])
    if mapped and districts is not None and grouping is not None:
        from dpwidth.present.count_tables import check_shapes

        check_shapes(districts, len(grouping.names))


def check_outputs(
    paths: Sequence[Path], suffixes: Sequence[str], inputs: Sequence[os.stat_result]
) -> None:
    """Raise unless every path can be written without replacing one of `inputs`, or each other."""
    targets = [os.path.normcase(os.path.realpath(path)) for path in paths]
    for path, target in zip(paths, targets, strict=True):
        if targets.count(target) > 1:
            raise ValueError(f"--out names the file {path} twice: give it once")
        if path.exists():
            if _is_among(path, inputs):
                raise ValueError(f"--out {path} would overwrite an input: choose another name")
            if not stat.S_ISREG(path.stat().st_mode) or not os.access(path, os.W_OK):
                raise ValueError(f"--out {path} is not a writable file: choose another name")
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"--out {path} has the wrong ending: use {' or '.join(suffixes)}")
        check_writable(path)


def _basemap(path: Path, domain: Domain, inputs: Sequence[os.stat_result]) -> Any:
    from dpwidth.present.basemap import boundaries

    if path.exists() and _is_among(path, inputs):
        raise ValueError(
            f"--basemap {path} is an input, which would be drawn as it is: give public boundaries"
        )
    return boundaries(path, domain)


def _is_among(path: Path, inputs: Sequence[os.stat_result]) -> bool:
    status = path.stat()
    return any(os.path.samestat(status, other) for other in inputs)
