"""The words on a picture: the finding above it and the guarantee below it."""

from dpwidth.present.plots_style import printable
from dpwidth.releases import (
    Box,
    Density,
    Description,
    Diameter,
    Fattening,
    Outline,
    Release,
    Slab,
    Width,
)
from dpwidth.releases.description import length_text


def title(release: Release) -> str:
    """What the release found."""
    match release:
        case Description():
            return printable(release.summary())
        case Width():
            return f"Width {length_text(release.width, release.domain)}"
        case Diameter():
            return f"Diameter {length_text(release.diameter, release.domain)}"
        case Slab():
            heading = (
                "" if release.bearing is None else f", at bearing {round(release.bearing) % 180}°"
            )
            return f"A slab of width {length_text(release.width, release.domain)}{heading}"
        case Box():
            return f"A box of {_sides(release)}"
        case Fattening():
            return f"The fattening of a box of {_sides(release.box)}"
        case Outline():
            return f"An outline of {len(release.vertices)} sides, in a box of {_sides(release.box)}"
        case Density():
            return f"The density in a box of {_sides(release.box)}"
    return release.kind


def guarantee(release: Release) -> str:
    """What the release cost and what it promises."""
    unit = "person" if release.by_person else "row"
    cost = f"ε = {release.epsilon:.6g} for each {unit}"
    privacy = f"Made with {cost}." if release.seeded else f"Differentially private, with {cost}."
    units = "in the columns' units"
    if release.distortion is not None:
        units = f"measured on a map that distorts them by at most {100 * release.distortion:.3g}%"
    return (
        f"{privacy} Except with probability {release.beta:.3g}, {_promise(release)}. "
        f"Only rows within the bounds count. Lengths are {units}."
    )


def _promise(release: Release) -> str:
    who = "people" if release.by_person else "rows"
    match release:
        case Width():
            return f"some slab of this width leaves out at most {release.max_outside:,} {who}"
        case Diameter():
            return (
                "along each direction tried, an interval this long leaves out at most "
                f"{release.max_outside:,} {who}"
            )
        case Slab() | Box() | Outline():
            return f"the {release.kind} leaves out at most {release.max_outside:,} {who}"
        case Description(outline=Outline(max_outside=most)):
            return f"{_promise(release.box)} and the outline at most {most:,}"
        case Description() | Fattening() | Density():
            return _promise(release.box)
    raise TypeError(f"there is no picture of a {release.kind}")


def _sides(box: Box) -> str:
    return " × ".join(length_text(side, box.domain) for side in box.widths)
