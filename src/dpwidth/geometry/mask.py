"""A mask: the public area in which people can be."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely

from dpwidth.terms.bounds import Domain

LAND = "land"
#: Within the bounds. A release stores them all.
MOST_CORNERS = 1_000_000
# Well-known binary takes 16 bytes a corner, and less than 4 more for its rings and polygons.
_MOST_BYTES = 20 * MOST_CORNERS


@dataclass(frozen=True, repr=False)
class Mask:
    #: One valid MultiPolygon on the plane, which is within the bounds and not empty.
    area: Any
    #: "land" if it is the atlas's, or None if it is the user's own.
    source: str | None = None
    #: The bounds whose plane it is on.
    domain: Domain | None = None

    def __post_init__(self) -> None:
        if self.source not in (None, LAND):
            raise ValueError(f"a mask's source is {LAND!r} or None")
        if (corners := shapely.get_num_coordinates(self.area)) > MOST_CORNERS:
            raise ValueError(
                f"it has {corners:,} corners within the bounds, and at most {MOST_CORNERS:,} are "
                "taken: simplify it"
            )
        if not (isinstance(self.area, shapely.MultiPolygon) and corners and self.area.is_valid):
            raise ValueError("a mask must be a valid MultiPolygon with some area")

    def __repr__(self) -> str:
        return f"Mask({len(self.area.geoms):,} polygons, source={self.source!r})"

    def to_dict(self) -> dict[str, Any]:
        """Plain values. The area is well-known binary (WKB), compressed by zlib, in Base64."""
        packed = zlib.compress(shapely.to_wkb(self.area, byte_order=1), 1)
        domain = None if self.domain is None else self.domain.to_dict()
        return {"source": self.source, "domain": domain, "area": base64.b64encode(packed).decode()}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """The mask that `to_dict` gave. If it is damaged, a TypeError or a KeyError."""
        try:
            packed = base64.b64decode(saved["area"], validate=True)
            with np.errstate(invalid="ignore"):
                area = shapely.from_wkb(zlib.decompressobj().decompress(packed, _MOST_BYTES))
            domain = None if saved["domain"] is None else Domain.from_dict(saved["domain"])
            return cls(area, saved["source"], domain)
        except (ValueError, NotImplementedError, zlib.error, shapely.errors.GEOSException) as error:
            raise TypeError(f"mask: {error}") from None
