"""Where a heat map's squares lie.

All places here are *unit places*: the domain's box is the square [0, 1]². That is a map's first
square. Thin data get a second, a parallelogram drawn closely around them.
"""

from typing import NamedTuple

import numpy as np

from dpwidth.terms.arrays import Floats, Ranges


class Window(NamedTuple):
    """The parallelogram `origin + (u, v) @ edges`, for u and v from 0 to 1."""

    origin: Floats
    edges: Floats

    @classmethod
    def of_box(cls, box: Ranges) -> "Window":
        low, high = np.transpose(box)
        return cls(low, np.diag(high - low))

    @property
    def area(self) -> float:
        (a, b), (c, d) = self.edges.tolist()
        return float(abs(a * d - b * c))

    @property
    def inverse(self) -> Floats:
        """Written out, so that it rounds alike on every machine of a cluster."""
        (a, b), (c, d) = self.edges
        return np.asarray(np.array([[d, -b], [-c, a]]) / (a * d - b * c), np.float64)

    @property
    def frame(self) -> Floats:
        """The 3 × 2 array that takes (x, y, 1) to (u, v)."""
        return np.vstack([self.inverse, self.inward(np.zeros(2))])

    def outward(self, places: Floats) -> Floats:
        """From (u, v) to the coordinates in which the window is given."""
        return self.origin + places @ self.edges

    def inward(self, places: Floats) -> Floats:
        return (places - self.origin) @ self.inverse

    def within(self, outer: "Window") -> "Window":
        """This window, given in the (u, v) of `outer`, in the coordinates of `outer` itself."""
        return Window(outer.outward(self.origin), self.edges @ outer.edges)


WHOLE = Window(np.zeros(2), np.eye(2))
