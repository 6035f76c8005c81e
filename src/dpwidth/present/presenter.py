"""What a kind of release must say of itself to be printed, drawn and mapped."""

import importlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dpwidth.present.fills import Fills
from dpwidth.present.words import printable, who
from dpwidth.releases import Groups, Release
from dpwidth.terms.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from dpwidth.present.district_tables import Table

R = TypeVar("R", bound=Release)
Role = Literal["area", "frame", "contour"]

#: The most parts that are drawn. A picture of more would be many metres long.
MOST_PANELS = 120


@dataclass(frozen=True, kw_only=True)
class Shape:
    """An area on the release's plane."""

    #: Its name in a picture's key.
    label: str
    #: A Shapely polygon or several, with holes or without; or lines.
    geometry: Any
    #: An "area" is the finding; a "frame" is what it was found in; a "contour" is one of a series.
    role: Role = "area"
    #: Its feature's properties. With None it is drawn, but left out of GeoJSON.
    properties: dict[str, Any] | None = None
    #: Whether its feature ends at the bounds. In a picture every shape does.
    clip: bool = False
    #: Words that a picture writes above it.
    tag: str = ""


@dataclass(frozen=True, kw_only=True)
class Mesh:
    """Many small quadrilaterals on the release's plane, coloured by a value each."""

    #: What the values are, for the colour bar.
    label: str
    #: An (n, 4, 2) array, in order around each cell.
    corners: Floats
    values: NDArray[Any]
    #: A positive value, below which a cell is taken for noise and left blank.
    floor: float
    #: The smoothed values at (n, 2) points of the plane. If given, they are drawn instead.
    smooth: Callable[[Floats], Floats] | None = None
    #: The properties that all their features share. With None they are left out of GeoJSON.
    properties: dict[str, Any] | None = None
    #: More properties, each with one value a cell.
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Part:
    """One of several releases with the same kind and bounds."""

    title: str
    release: Release
    #: How many people it is about, in words.
    size: str
    #: From the properties of one of its features to those that it has in the whole.
    tagged: Callable[[dict[str, Any]], dict[str, Any]]


class Span(NamedTuple):
    """A range of one column's values, in the user's units."""

    low: float
    high: float
    #: The same in words.
    text: str
    middle: float | None = None


class Listing(NamedTuple):
    """A table in a report. The first column names the rows."""

    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Presenter(ABC, Generic[R]):
    """The words and shapes of one kind of release.

    With two columns a kind gives its words and its `shapes` or `cells`, and so gets its picture,
    its report and its GIS files. `draw` and `panels` are for the rest, and only they may import
    Matplotlib.
    """

    #: Whether a release of this kind has a place on the globe, if it was made with `lonlat`.
    mappable: ClassVar[bool] = True
    #: Whether its GeoJSON is one Feature, and not a FeatureCollection.
    single_feature: ClassVar[bool] = False
    #: Whether it has a `table`, which is then its CSV file and its GIS files.
    tabular: ClassVar[bool] = False
    #: Whether it has a `record`, which is then a line of its CSV file.
    has_record: ClassVar[bool] = False
    #: The module in `kinds` that presents such releases by group.
    grouped: ClassVar[str] = "groups"

    release: R

    @abstractmethod
    def found(self) -> list[str]:
        """The lines that follow "Found:"."""

    @abstractmethod
    def promises(self) -> list[str]:
        """The items that follow "Promised, except with probability β:"."""

    @abstractmethod
    def title(self) -> str:
        """The finding, as a picture's heading."""

    @abstractmethod
    def short_promise(self) -> str:
        """The clause that follows "Except with probability β," under a picture."""

    def remarks(self) -> list[str]:
        """Sentences that a reader of the picture needs, after its promise."""
        return []

    def notes(self) -> list[str]:
        """How to read such a finding. With groups it is said once."""
        return []

    def listings(self) -> list[Listing]:
        """The tables of its report."""
        return []

    def table(self) -> "Table":
        """If it is `tabular`, its areas with their fields."""
        raise NotImplementedError(f"a {self.release.kind} has no table")

    def record(self) -> dict[str, Any]:
        """If it `has_record`, its findings by name, as they are printed."""
        raise NotImplementedError(f"a {self.release.kind} has no record")

    def span(self) -> Span | None:
        """With one column, its row in a picture of groups."""
        return None

    def shapes(self) -> list[Shape]:
        """With two columns, the areas to draw and to map, the lowest first."""
        return []

    def cells(self) -> Mesh | None:
        """With two columns, the cells that lie under the shapes."""
        return None

    def fills(self) -> list[Fills]:
        """Panels of districts coloured by value. If there are any, they are the whole picture."""
        return []

    def parts(self) -> list[Part]:
        """The releases that this one sets side by side."""
        return []

    def shared(self) -> tuple[list[str], list[str]]:
        """With parts, those of the findings and of the promises that are about no single part."""
        return self.found(), self.promises()

    @property
    def has_lengths(self) -> bool:
        """Whether it states lengths or areas, whose units then need saying."""
        return True

    @property
    def gathers(self) -> bool:
        """With parts, whether `draw` and `panels` show them all, in place of a panel for each."""
        return False

    @property
    def planar(self) -> bool:
        """Whether its picture is made of its shapes and cells."""
        return self.mappable and self.release.domain.dimension == 2

    @property
    def blank(self) -> bool:
        """Whether its picture must show no shape, since that would be noise."""
        return self.release.too_few

    def draw(self, axes: "Axes") -> None:
        """Unless it is planar, draw the main panel."""
        raise NotImplementedError(f"a {self.release.kind} has no picture with these columns")

    def panels(self, picture: "Figure") -> float:
        """Unless it is planar, add all panels to a figure; return their height in inches."""
        self.draw(picture.subplots())
        return 5.0


def hull(corners: Floats) -> Any:
    """The convex Shapely geometry with these corners."""
    import shapely

    # GEOS multiplies coordinates, which near the ends of the floats would overflow or vanish.
    power = math.frexp(abs(corners).max())[1]
    small = shapely.multipoints(np.ldexp(corners, -power)).convex_hull
    return shapely.transform(small, lambda points: np.ldexp(points, power))


def presenter_type(kind: str) -> type[Presenter[Any]]:
    """The class `KindPresenter` in the module `kinds.kind`."""
    module = importlib.import_module(f"dpwidth.present.kinds.{kind}")
    found: type[Presenter[Any]] = getattr(module, f"{kind.title()}Presenter")
    return found


def presenter(release: Release) -> Presenter[Any]:
    if not isinstance(release, Release):
        raise TypeError(f"release must be a dpwidth release, not {type(release).__name__}")
    kind = presenter_type(release.of).grouped if isinstance(release, Groups) else release.kind
    return presenter_type(kind)(release)


def headline(release: Release) -> str:
    """The title of a picture or a report. A finding that is noise is no headline."""
    shown = presenter(release)
    if release.too_few and not shown.parts():
        return f"Too few {who(release)} to show a shape at ε = {release.epsilon:.6g}"
    return printable(shown.title())
