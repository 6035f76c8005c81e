"""Tables of areas read off a heat map: the user's districts with their people, and contours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry.districts import Districts
from dpwidth.present.district_tables import Table, crs_of, table
from dpwidth.present.draping import draped
from dpwidth.releases import Heatmap
from dpwidth.terms.fields import Field

#: The fields that `counted` adds, in the order of `Counts`.
FIELDS = ("people", "people_error", "people_low", "people_high")


def counted(heatmap: Heatmap, districts: Districts, too_few: bool) -> Table:
    """The districts with FIELDS, and `too_few` if so."""
    people, error, low, high = heatmap.count_in(districts)
    values = people.round(), np.ceil(error), np.floor(low), np.ceil(high)
    added: dict[str, Any] = dict(zip(FIELDS, np.array(values, np.int64), strict=True))
    return table(districts, heatmap.domain, added | ({"too_few": True} if too_few else {}))


def contoured(heatmap: Heatmap, shares: Sequence[float]) -> Table:
    """One row a share, in the coordinates of the bounds. Its area is that of `Heatmap.area_of`."""
    areas, plane = heatmap.contours(shares), heatmap.domain.plane
    if plane is None:
        placed = [shapely.transform(area, heatmap.domain.unprojected) for area in areas]
    else:
        placed = [None if area.is_empty else draped(area, plane, clip=False) for area in areas]
    fields = {"share": Field.of(shares), "area": Field.of(map(heatmap.area_of, areas))}
    for name in ("epsilon", "adjacency", "seeded", "too_few"):
        fields[name] = Field.of([getattr(heatmap, name)] * len(shares))
    return Table(fields, np.array(placed, object), crs_of(heatmap.domain))
