"""Districts that are coloured by a value each, as a presenter asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.terms.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Fills:
    """One panel. Those in a row with the same `label` share a scale and a colour bar."""

    #: What the values are, for the colour bar.
    label: str
    #: An array of Shapely polygons on the release's plane and within its bounds; some may be empty.
    #: Panels that are given the same array share the work of placing it.
    areas: Any
    #: One for each area. NaN is drawn in grey.
    values: Floats
    #: The panel's heading. A picture of one panel has none.
    title: str = ""
    #: Whether the values are changes, to be coloured from blue through white at 0 to red.
    diverging: bool = False
    #: Whether the values are positive ratios, to be coloured so about 1, by their logarithms.
    relative: bool = False
    #: What grey means, for the key.
    missing: str = "no value"
    #: Which areas get a bold edge and, if `diverging`, an arrowhead up or down.
    marked: NDArray[np.bool_] | None = None
    #: What the mark means, for the key.
    mark: str = ""
    #: For a map to explore: what each area is called, and the ends of its value's 95% interval.
    names: Sequence[str] | None = None
    low: Floats | None = None
    high: Floats | None = None
