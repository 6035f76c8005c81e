"""The public inputs of a release, as its report lists them."""

import numpy as np

from dpwidth.present import words
from dpwidth.releases import Release


def inputs(release: Release) -> list[tuple[str, str, list[str]]]:
    """For each: what it is, its keyword, and its lines. A region's are those of its map."""
    holder = getattr(release, "region", None) or release
    holder, found = getattr(holder, "heatmap", holder), []
    if (population := getattr(holder, "population", None)) is not None:
        people = f"{np.sum(population):,.0f} people"
        public = "It is public input: its numbers are published as they are, without noise"
        found.append(("Population at risk", "population", [people, public]))
    mask = getattr(holder, "within", None)
    if mask is not None or getattr(holder, "masked", False):
        which = ["Land, from Natural Earth"] if mask is not None and mask.source else []
        public = "The mask is public input: its outline is published as it is, without noise"
        found.append(("Where people can be", "within", [*which, public]))
    if (precision := getattr(holder, "precision", None)) is not None:
        steps = zip(words.names(release), precision, strict=True)
        lines = [f"{name}: {step:.15g}" for name, step in steps]
        found.append(("Step to which the rows were rounded", "precision", lines))
    return found
