"""The regression band."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpwidth.releases.interval import Reference, are_three_in_order
from dpwidth.releases.slab import project
from dpwidth.terms.arrays import Floats

# So many spreads on each side of the median hold 95% of a normal law.
_SPREADS = 2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Band(Reference):
    """The rows whose last column y has `low <= y - (x @ slopes + intercept) <= high`.

    Here x is the other columns. The line is a robust fit, and about as many people are below the
    band as above it. With probability at least 1 - `beta` it holds at least `min_coverage` of the
    people, and at most `max_outside` people have a row that is within the bounds but outside it.

    A column in `log` enters that inequality as its natural logarithm. So if both do, a slope is an
    exponent; and if the response does, the band is from exp(`low`) to exp(`high`) times the line.
    `predict`, `edges`, `contains` and `spans` are in the columns' own units.
    """

    kind = "band"
    headline = ("slopes", "intercept", "low", "high", "max_outside")

    #: The slopes, in the coordinates in which the release is measured.
    coefficients: Floats
    #: In those coordinates, the intercepts of the lower edge, the line and the upper edge.
    limits: Floats
    #: In those coordinates, a row for each predictor: its noisy median and its spread.
    bulk: Floats | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        fits = self.coefficients.shape == (self.domain.dimension - 1,) and self.coefficients.size
        if not fits or self.domain.on_earth or not are_three_in_order(self.limits):
            raise ValueError("a band needs a slope for each predictor, and low <= 0 <= high")
        size = self.coefficients.size
        if self.bulk is not None and (self.bulk.shape != (size, 2) or self.bulk[:, 1].min() <= 0):
            raise ValueError("a band needs a median and a positive spread for each predictor")

    @property
    def slopes(self) -> Floats:
        """For each predictor, the change in the response for one of its units."""
        return np.asarray(self.coefficients * (self._units[-1] / self._units[:-1]))

    @property
    def intercept(self) -> float:
        return float(self.limits[1] * self._units[-1])

    @property
    def low(self) -> float:
        """The least residual in the band. It is at most 0."""
        return float((self.limits[0] - self.limits[1]) * self._units[-1])

    @property
    def high(self) -> float:
        """The greatest residual in the band. It is at least 0."""
        return float((self.limits[2] - self.limits[1]) * self._units[-1])

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def spans(self) -> Floats:
        """A row for each predictor: about where most people's values begin, their median, and
        where they end. It is rough, and nothing is promised of it."""
        least, most = np.transpose(self.domain.box[:-1])
        middle, spread = ((least + most) / 2, most - least) if self.bulk is None else self.bulk.T
        places = (middle + _SPREADS * np.outer([-1, 0, 1], spread)).clip(least, most)
        return self.domain.unprojected(np.column_stack([places, np.zeros(3)])).T[:-1]

    def predict(self, points: Any) -> Floats:
        """The response on the line, for rows of predictors. It is NaN if one is missing.

        The rows may have the response too, which is not used.
        """
        return self._on_line(points, self.limits[1])

    def edges(self, points: Any) -> tuple[Floats, Floats]:
        """The least and the greatest response in the band, for rows as in `predict`."""
        return self._on_line(points, self.limits[0]), self._on_line(points, self.limits[2])

    def contains(self, points: Any) -> NDArray[np.bool_]:
        """Which rows lie in the band. A row with a missing value does not."""
        heights = project(self._coordinates(points), np.append(-self.coefficients, 1))
        return np.asarray((self.limits[0] <= heights) & (heights <= self.limits[2]))

    def _on_line(self, points: Any, intercept: float) -> Floats:
        columns = self._predictors(points)
        response = project(columns, self.coefficients) + intercept
        return self.domain.unprojected(np.column_stack([*columns, response]))[:, -1]

    def _predictors(self, points: Any) -> list[Floats]:
        from dpwidth.readers.frames import read_columns

        size, names = self.domain.dimension, self.domain.columns
        # Where columns go by their places, the number of them says whether the response is there.
        is_placed = names is None or isinstance(points, np.ndarray | list | tuple)
        given = size if is_placed and np.shape(points)[1:] == (size,) else size - 1
        columns = read_columns(points, names and names[:given], given)[: size - 1]
        return self.domain.projected([*columns, np.ones(len(columns[0]))])[:-1]
