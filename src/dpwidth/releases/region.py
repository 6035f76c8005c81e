"""The region: the densest part of a heat map that holds a given share of the people."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.base import Release
from dpwidth.releases.heatmap import Heatmap
from dpwidth.terms.arrays import Floats, Ints


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Region(Release):
    """Polygons, with islands and holes, that hold about `coverage` of the people.

    With probability at least 1 - `beta`, they hold at least `min_coverage`, and at most
    `max_outside` people have a point that is within the bounds but outside them. `epsilon` pays
    for the `heatmap` too. With `precision`, that is about the rows as they were recorded. With
    `within`, the polygons lie within the mask, and rows off it count as outside.

    With `log`, `vertices`, `geometry` and `area` are on the log scale. `contains` and
    `to_geopandas` use the columns' own units.
    """

    kind = "region"
    headline = ("area", "max_outside")

    max_outside: int
    #: The closed rings of `geometry`, one after another. Ring i runs from `rings[i]` to
    #: `rings[i + 1]`; polygon j has the rings from `polygons[j]` to `polygons[j + 1]`, outer first.
    vertices: Floats
    rings: Ints
    polygons: Ints
    heatmap: Heatmap

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.heatmap.domain != self.domain or self.coverage is None:
            raise ValueError("a region needs a coverage, and a heat map with the same bounds")
        low, high = np.transpose(self.domain.box)
        if not (
            self.vertices.shape[1:] == (2,)
            and (abs(self.vertices - (low + high) / 2) <= high - low).all()
            and _cuts(self.rings, len(self.vertices), least=4)
            and _cuts(self.polygons, len(self.rings) - 1, least=1)
            and (self.vertices[self.rings[:-1]] == self.vertices[self.rings[1:] - 1]).all()
            and self.geometry.is_valid
        ):
            raise ValueError("a region's rings must make valid polygons within its bounds")

    @cached_property
    def geometry(self) -> Any:
        """A Shapely MultiPolygon on the plane."""
        import shapely

        offsets = self.rings.copy(), self.polygons.copy(), np.array([0, len(self.polygons) - 1])
        kind = shapely.GeometryType.MULTIPOLYGON
        return shapely.from_ragged_array(kind, self.vertices.copy(), offsets)[0]

    @cached_property
    def area(self) -> float:
        """In the plane's units, or with `lonlat` in m² on the ground."""
        return self.heatmap.area_of(self.geometry)

    def to_dict(self, public: bool = True) -> dict[str, Any]:
        saved = super().to_dict()
        return saved if public else saved | {"heatmap": self.heatmap.to_dict(public=False)}

    def saved_public(self) -> dict[str, Any]:
        """The public inputs of its map, which a release by group saves once for all its groups."""
        return self.heatmap.saved_public()

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        shared = {name: saved[name] for name in Heatmap.public if name in saved}
        return super()._restore({**saved, "heatmap": {**saved["heatmap"], **shared}})

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the region or on its edge. A row with a missing value does not."""
        from dpwidth.geometry.ground import covered

        return covered(self.geometry, *self._coordinates(points))


def _cuts(offsets: Ints, length: int, least: int) -> bool:
    """Whether `offsets` cut a list of this length into runs of at least `least`."""
    return bool(
        offsets.ndim == 1
        and len(offsets) > 1
        and (offsets[0], offsets[-1]) == (0, length)
        and 0 <= offsets.min() <= offsets.max() <= length
        and np.diff(offsets).min() >= least
    )
