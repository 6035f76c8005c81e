"""Releases in plain sentences: what was found, what is promised, and what was spent."""

import numpy as np

from dpwidth.present import words
from dpwidth.present.presenter import presenter
from dpwidth.releases import Release
from dpwidth.releases.base import SEEDED_WARNING


def sentences(release: Release) -> list[str]:
    """The lines that the command prints. They come from the release alone."""
    shown = presenter(release)
    found = [] if release.too_few else shown.found()
    lines = [f"{SEEDED_WARNING}."] if release.seeded else []
    if release.too_few:
        lines += [
            f"No finding: by the release's own noisy count there are too few {words.who(release)}",
            "  for its shape to mean anything. 'dpwidth plan' says how many it takes.",
        ]
    else:
        lines += [f"Found: {found[0]}", *(f"  {line}" for line in found[1:])]
    lines += [f"  {line}" for line in measures(release) if found]
    lines.append(f"Promised, except with probability {release.beta:.15g}:")
    lines += [f"  - {promise}" for promise in shown.promises()]
    lines += [f"  {line}" for line in words.of_a_group(release)]
    unit = "person, with all their rows" if release.by_person else "row"
    cover = "Unseeded, it would protect" if release.seeded else "This protects"
    lines.append(f"Spent: epsilon = {release.epsilon:.15g}. {cover} each {unit}.")
    if release.adjacency == "add-remove":
        lines.append(
            "  That is against being added or removed. Against being replaced by another, "
            f"epsilon is {2 * release.epsilon:.15g}."
        )
    return list(map(words.printable, lines))


def measures(release: Release) -> list[str]:
    """How to read the finding; and what lengths are measured in or on, where that needs saying."""
    return [*presenter(release).notes(), *_units(release)]


def _units(release: Release) -> list[str]:
    logs = words.on_the_log_scale(release)
    if not presenter(release).has_lengths:
        return logs
    if release.scale is not None:
        return [*logs, f"Lengths and angles are in units of {words.units(release)}."]
    if release.distortion is not None:
        percent = np.format_float_positional(round(100 * release.distortion, 9), trim="-")
        return [f"Lengths on the map differ from those on the ground by at most {percent}%."]
    return logs


def caption(release: Release) -> str:
    """What the release cost and what it promises, to stand under a picture."""
    unit = "person" if release.by_person else "row"
    cost = f"ε = {release.epsilon:.6g} for each {unit}"
    if release.adjacency == "add-remove":
        cost += " added or removed"
    privacy = f"Made with {cost}." if release.seeded else f"Differentially private, with {cost}."
    units = "on the log scale" if release.log else "in the columns' units"
    if release.scale is not None:
        units = f"in units of {words.units(release)}"
    if release.distortion is not None:
        where = (
            "a map that"
            if release.domain.system is None
            else f"{release.domain.system.name}, which"
        )
        units = f"measured on {where} distorts them by at most {100 * release.distortion:g}%"
    shown, logs = presenter(release), words.on_the_log_scale(release)
    each = " for each group" if shown.parts() else ""
    promise = f"Except with probability {release.beta:.15g}{each}, {shown.short_promise()}."
    rest = "Only rows within the bounds count." + f" Lengths are {units}." * shown.has_lengths
    return " ".join([privacy, promise, *shown.remarks(), *words.of_a_group(release), rest, *logs])
