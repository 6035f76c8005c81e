"""Panels placed by the inch. Matplotlib's layout engines misjudge panels of a fixed shape."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

#: In inches. At this width the type is still large enough on a page.
WIDTH, MARGIN = 8.0, 0.15


class Still(Figure):
    """A figure that is only written to a file, so that nobody zooms it or changes it."""


class Room(NamedTuple):
    """The inches that a panel's labels take on each side."""

    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def around(cls, axes: Axes) -> "Room":
        # Measuring parses the labels.
        for text in axes.findobj(Text):
            text.set(parse_math=False, usetex=False)
        outer = axes.get_tightbbox() or axes.bbox
        inner = axes.bbox
        sides = inner.x0 - outer.x0, outer.x1 - inner.x1, outer.y1 - inner.y1, inner.y0 - outer.y0
        return cls(*(max(0.0, side) / axes.figure.dpi for side in sides))


class Page:
    """Gathers the places of a figure's panels, in inches from the top left of the first."""

    def __init__(self, picture: Figure) -> None:
        self.picture = picture
        self.places: dict[Axes, tuple[float, float, float, float]] = {}
        #: How far down the panels and their labels reach.
        self.height = 0.0

    def add(self, left: float, top: float, across: float, down: float) -> Axes:
        axes = self.picture.add_axes((0, 0, 1, 1))
        self.put(axes, left, top, across, down)
        return axes

    def put(self, axes: Axes, left: float, top: float, across: float, down: float) -> None:
        self.places[axes] = left, top, across, down
        self._position(axes, 0)

    def finish(self, above: float, below: float) -> None:
        """Size the figure, with so much room above the panels and below them."""
        height = above + self.height + below
        self.picture.set_size_inches(WIDTH, height)
        for axes in self.places:
            self._position(axes, above)
        if not self.places:
            area = (0.01, below / height, 0.98, self.height / height)
            self.picture.set_layout_engine("constrained", rect=area, wspace=0.03)

    def _position(self, axes: Axes, above: float) -> None:
        left, top, across, down = self.places[axes]
        width, height = self.picture.get_size_inches()
        bottom = height - above - top - down
        axes.set_position((left / width, bottom / height, across / width, down / height))
        axes.set_in_layout(True)
