"""The description: everything that one ε says about a shape, and the words for it."""

import math
from dataclasses import dataclass
from functools import cached_property

from dpwidth.releases.base import Release
from dpwidth.releases.box import Box
from dpwidth.releases.diameter import Diameter
from dpwidth.releases.heatmap import Heatmap
from dpwidth.releases.outline import Density, Outline
from dpwidth.releases.region import Region
from dpwidth.terms.bounds import Domain

#: From this aspect ratio up the data are called thin.
_THIN = 3
#: How each name ends the sentence "It looks ...".
LOOKS = {
    "rectangle": "like a rectangle",
    "ellipse": "like an ellipse",
    "triangle": "like a triangle",
    "ring": "like a ring",
    "clusters": "like separate clusters",
    "irregular": "irregular",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Description(Release):
    """A noisy `count` of people, a `box` and a `diameter`; and in 2-D an `outline`, a `region` with
    its `heatmap`, a `density`, and the name of what it `looks_like`.

    `epsilon` pays for all of them, and their guarantees hold together with probability at least
    1 - `beta`. One of those is that `count` is within `count_error` of the truth. A part's own
    `epsilon` is what publishing that part alone would reveal; parts overlap, so do not add them.
    `min_coverage` is the least of the parts'.
    """

    kind = "description"
    headline = ("count", "aspect", "bearing", "looks_like")

    count: int
    count_error: int
    box: Box
    diameter: Diameter
    #: None unless there are two columns, as are `density` and `region`.
    outline: Outline | None
    density: Density | None
    #: For 95% unless a `coverage` was given. It is also None for bounds that `dpwidth.region`
    #: refuses, and in a description that was saved in format 1.
    region: Region | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = (self.box, self.diameter, self.outline, self.density, self.region)
        if any(part is not None and part.domain != self.domain for part in parts):
            raise ValueError("the parts of a description need the same bounds")

    @property
    def aspect(self) -> float:
        """The box's longest side over its shortest. From 3 up the shape is called thin."""
        sides = self.box.high - self.box.low
        return float(sides.max() / sides.min())

    @property
    def bearing(self) -> float | None:
        """In 2-D, the box's long axis in degrees from 0 to 180, clockwise from the second column's
        axis, or on the globe from north."""
        if self.domain.dimension != 2:
            return None
        if self.domain.plane is not None:
            centre = (self.box.low + self.box.high) / 2 @ self.box.axes
            return self.domain.plane.bearing(centre, self.box.axes[-1])
        return (math.degrees(math.atan2(*self.box.axes[-1])) + 180) % 180

    @property
    def heatmap(self) -> Heatmap | None:
        """The region's heat map."""
        return None if self.region is None else self.region.heatmap

    @cached_property
    def looks_like(self) -> str | None:
        """In 2-D, "rectangle", "ellipse", "triangle", "ring", "clusters" or "irregular", up to
        stretching. It is None if the density, from which it is read, leaves a doubt."""
        from dpwidth.maps.likeness import likeness

        if self.density is None or self.too_few:
            return None
        return likeness(self.density.counts, self.density.noise, self.count)

    def in_brief(self) -> str:
        """What was found, in a few sentences."""
        who = "people" if self.by_person else "rows"
        count = f"About {self.count:,} {who} (±{self.count_error:,})."
        if self.too_few or self.count <= self.box.max_outside:
            return f"{count} That is too few to show a shape at this ε."
        across = length_text(self.diameter.diameter, self.domain)
        if self.domain.dimension == 1:
            return f"{count} They span about {across}."
        aspect = f"{self.aspect:,.0f}" if self.aspect >= 100 else f"{self.aspect:.1f}"
        shape = "thin" if self.aspect >= _THIN else "fat"
        found = f"The shape is {shape}, with aspect ratio {aspect} : 1 and diameter {across}."
        if self.looks_like is not None:
            found += f" It looks {LOOKS[self.looks_like]}."
        return f"{count} {found} {self._heading()}"

    def _heading(self) -> str:
        if self.aspect < 1 + 4 * self.gamma:
            return "No axis is clearly the longest."
        names = self.columns or [f"column {i + 1}" for i in range(self.domain.dimension)]
        if self.domain.plane is not None and self.bearing is None:
            return "Its centre is off the map."
        if self.bearing is None:
            nearest = names[int(abs(self.box.axes[-1]).argmax())]
            return f"Its long axis is nearest to that of {nearest}."
        degrees = round(self.bearing) % 180
        zero = f"the axis of {names[1]}" if self.domain.plane is None else "north"
        return f"Its long axis has bearing {degrees}°, clockwise from {zero}."


def length_text(length: float, domain: Domain) -> str:
    """A length to three digits, with its unit if that is known."""
    unit = "" if domain.plane is None else " m"
    if unit and length >= 1000:
        length, unit = length / 1000, " km"
    rounded = float(f"{length:.3g}")
    return f"{rounded:,.0f}{unit}" if 100 <= rounded < 1e9 else f"{rounded:g}{unit}"
