"""Releases in plain sentences: what was found, what is promised, and what was spent."""

import numpy as np

from dpwidth.present import words
from dpwidth.present.presenter import presenter
from dpwidth.releases import Plan, Release
from dpwidth.releases.base import SEEDED_WARNING


def sentences(release: Release) -> list[str]:
    """The lines that the command prints. They come from the release alone."""
    shown = presenter(release)
    found, promises = shown.found(), shown.promises()
    lines = [f"{SEEDED_WARNING}."] if release.seeded else []
    lines += [f"Found: {found[0]}", *(f"  {line}" for line in found[1:])]
    if release.distortion is not None:
        percent = np.format_float_positional(round(100 * release.distortion, 9), trim="-")
        lines.append(f"  Lengths on the map differ from those on the ground by at most {percent}%.")
    lines.append(f"Promised, except with probability {release.beta:.15g}:")
    lines += [f"  - {promise}" for promise in promises]
    unit = "person, with all their rows" if release.by_person else "row"
    cover = "Unseeded, it would protect" if release.seeded else "This protects"
    lines.append(f"Spent: epsilon = {release.epsilon:.15g}. {cover} each {unit}.")
    return lines


def plan_sentences(plan: Plan) -> list[str]:
    """What a slab would promise."""
    return [
        f"At epsilon = {plan.epsilon:.15g} a slab would promise, "
        f"except with probability {plan.beta:.15g}:",
        f"  - at most {plan.max_outside:,} people are outside it, however many there are in all;",
        f"  - {words.near_best(plan, plan.resolution, 'as wide as the thinnest slab')}",
        f"That is under one in ten once there are more than {10 * plan.max_outside:,} people.",
        "No data were read and nothing was spent.",
    ]


def caption(release: Release) -> str:
    """What the release cost and what it promises, to stand under a picture."""
    unit = "person" if release.by_person else "row"
    cost = f"ε = {release.epsilon:.6g} for each {unit}"
    privacy = f"Made with {cost}." if release.seeded else f"Differentially private, with {cost}."
    units = "in the columns' units"
    if release.distortion is not None:
        units = f"measured on a map that distorts them by at most {100 * release.distortion:.3g}%"
    return (
        f"{privacy} Except with probability {release.beta:.3g}, "
        f"{presenter(release).short_promise()}. "
        f"Only rows within the bounds count. Lengths are {units}."
    )
