"""What all releases share: the public terms they were made under, and the saved format."""

import json
import math
import os
import typing
from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NotRequired, Self, TypedDict

import numpy as np

from dpwidth.presenting import presentation
from dpwidth.releases.limits import faults
from dpwidth.releases.printing import printed
from dpwidth.releases.views import viewed
from dpwidth.terms.arrays import Column, Floats
from dpwidth.terms.bounds import Domain
from dpwidth.terms.parameters import checked_adjacency

FORMAT = "dpwidth release"
#: The latest. A release is saved in the earliest format whose readers would state it truly.
FORMAT_VERSION = 3
SEEDED_WARNING = "NOT PRIVATE: made with a seed, for tests and demos only"

# Longer JSON is not for reading, and a line for each number would triple it.
_MOST_READABLE = 10_000

_KINDS: dict[str, type["Release"]] = {}

# The fields with a default that format 2 has: in every kind, and then in one. Any other field with
# a default is of format 3, and an older release has that default.
_OPTIONAL_IN_2 = ("adjacency", "coverage", "min_coverage", "too_few", "in_group")
_OPTIONAL_IN_2_OF = {"slab": ("factor", "slack"), "description": ("region",)}
# They record how a release came about, and are no part of what it says.
_NOT_COMPARED = ("format_version", "person", "where", "version")


class Terms(TypedDict):
    """The fields of `Release` itself, which every mechanism passes on unchanged."""

    domain: Domain
    epsilon: float
    gamma: float
    beta: float
    outliers: int
    by_person: bool
    seeded: bool
    adjacency: str
    in_group: NotRequired[bool]
    person: NotRequired[str | None]
    where: NotRequired[tuple[str, ...]]
    version: NotRequired[str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Release:
    """An immutable result that holds public parameters and private outputs, and nothing else.

    The parameters of the call, from `bounds` and `epsilon` to `log`, are attributes of the same
    names. With `lonlat` or `crs`, `__geo_interface__` gives the shapes as GeoJSON. Releases that
    differ only in `person`, `where` and `version` are equal.
    """

    # A subclass names its `kind` and adds fields: numbers, text, arrays, other releases or None.

    #: The class's name in lower case, such as "slab".
    kind: ClassVar[str]
    #: Attributes that `repr` shows. Those that are not fields are saved too, for other readers.
    headline: ClassVar[tuple[str, ...]]

    domain: Domain
    epsilon: float
    gamma: float
    beta: float
    outliers: int
    #: Whether all the rows of an id are protected together. If not, each row is protected alone.
    by_person: bool
    #: Whether `seed` was given. If so, the release is not private.
    seeded: bool
    adjacency: str = "replace"
    #: The share of people that was asked for.
    coverage: float | None = None
    #: With a `coverage`, the share that is held except with probability `beta`.
    min_coverage: float | None = None
    #: The release's own noisy count shows too few people for its shape to mean anything.
    too_few: bool = False
    #: It is one of a `Groups`, so all that it says is about the people counted in its group.
    in_group: bool = False
    #: The name of the column of ids, if they came from a named one.
    person: str | None = None
    #: The names of the columns in `--where`. The values that they were compared with are not kept.
    where: tuple[str, ...] = ()
    #: The version of dpwidth that made it. If it is None, `person` and `where` were not recorded.
    version: str | None = None

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = cls

    def __post_init__(self) -> None:
        checked_adjacency(self.adjacency)
        if (self.coverage is None) != (self.min_coverage is None):
            raise ValueError("a release needs both coverage and min_coverage, or neither")
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                # Backed by bytes, the array cannot be made writable again.
                frozen = np.frombuffer(value.tobytes(), value.dtype).reshape(value.shape)
                object.__setattr__(self, name, frozen)

    @property
    def bounds(self) -> tuple[tuple[float, float], ...]:
        return self.domain.bounds

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The columns' names, if `bounds` was a dict."""
        return self.domain.columns

    @property
    def scale(self) -> tuple[float, ...] | None:
        """Each column's unit of length, if one was given."""
        return self.domain.scale

    @property
    def log(self) -> tuple[str | int, ...]:
        """The columns on a log scale. Lengths, areas and directions are of their natural
        logarithms; the points that methods take and give are in the columns' own units."""
        return self.domain.log_columns

    @property
    def crs(self) -> str | None:
        """The system of the eastings and northings; or with `lonlat`, of the plane of lengths."""
        return self.domain.crs if self.domain.plane is None else self.domain.plane.crs

    @property
    def distortion(self) -> float | None:
        """On the globe, the most by which the projection changes a length, as a share of it."""
        projected = self.domain.plane or self.domain.system
        return None if projected is None else projected.distortion

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The release as GeoJSON. One that is not on the globe lacks this attribute."""
        try:
            return presentation().to_geojson(self)
        except ValueError as error:
            raise AttributeError(error) from None

    def to_dict(self) -> dict[str, Any]:
        """The release as plain lists, numbers and text."""
        saved: dict[str, Any] = {
            "format": FORMAT,
            "format_version": self._saved_format,
            "kind": self.kind,
        }
        if self.seeded:
            saved["warning"] = SEEDED_WARNING
        left_out = ["domain"] if self.in_group else ["domain", "in_group"]
        if saved["format_version"] < 3:
            left_out += [field.name for field in self._fields_of_format_3()]
        for name in (*self.headline, *(field.name for field in fields(self))):
            if name not in left_out:
                saved[name] = _plain(getattr(self, name))
        if self.domain.plane is not None and hasattr(self, "bearing"):
            saved["bearing"] = self.bearing
        return saved | self.domain.to_dict()

    def to_json(self) -> str:
        """The release as JSON, which `dpwidth.load` reads back exactly."""
        saved = self.to_dict()
        compact = json.dumps(saved, separators=(",", ":"), allow_nan=False)
        return compact if len(compact) > _MOST_READABLE else json.dumps(saved, indent=2)

    def summary(self) -> str:
        """The sentences that the command prints: what was found, promised and spent."""
        return presentation().summary(self)

    def plot(self, ax: Any = None, basemap: Any = None, *, show: str | None = None) -> Any:
        """A Matplotlib figure, drawn from the release alone and so as publishable as it is.

        Args:
            ax: Axes to draw the main panel in. On a map their coordinates are degrees.
            basemap: Public boundaries to draw in place of the coasts and borders: a file, a
                GeoPandas frame or Shapely geometries. False draws none.
            show: What a choropleth or a heat map with a population is coloured by: "risk", which
                is the default, "rate" or "count".
        """
        return presentation().plot(viewed(self, show), ax, basemap)

    def explore(self, tiles: str = "OpenStreetMap") -> Any:
        """A Folium map to pan and zoom, with a layer for each group and values on hover.

        It needs `lonlat` or `crs`. Whoever opens it fetches its script and its tiles from the web.
        It shows itself in a notebook, and its `save` writes an .html file.

        Args:
            tiles: The streets to draw under it: a name that Folium knows, such as
                "OpenTopoMap", or the address of your own tiles, with {z}, {x} and {y}.
        """
        return presentation().explore(self, tiles)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        basemap: Any = None,
        budget: Any = None,
        show: str | None = None,
    ) -> None:
        """Write a file, whole or not at all. Only .json can be loaded again.

        It replaces a file of that name. A different release in a .json file is first kept beside
        it, as NAME-earlier-DIGEST.json.

        Args:
            path: It ends in .json, .html for a report, .png, .svg, .geojson or .gpkg; or in .tif
                for a heat map, or .csv for a choropleth, hot spots, an interval, a band or an
                ellipsoid.
            basemap: For a picture or a report, as in `plot`.
            budget: A budget or ledger whose total the report should state. It is not charged.
            show: For a picture or a report, as in `plot`.
        """
        presentation().save(viewed(self, show), Path(path), basemap, budget)

    def to_geopandas(self) -> Any:
        """The shapes of a release of two columns as a GeoDataFrame, in the bounds' coordinates."""
        return presentation().to_geopandas(self)

    def _repr_html_(self) -> str:
        return presentation().to_html(self)

    @property
    def _parts(self) -> list["Release"]:
        return [part for part in vars(self).values() if isinstance(part, Release)]

    @property
    def _saved_format(self) -> int:
        if self.domain.crs is not None or self.domain.log:
            return 3
        for field in self._fields_of_format_3():
            if not np.array_equal(getattr(self, field.name), field.default):  # type: ignore[arg-type]
                return 3
        return max([self._format_version, *(part._saved_format for part in self._parts)])

    @property
    def _format_version(self) -> int:
        """The earliest format that has this kind and these terms."""
        plain = self.adjacency == "replace" and self.scale is None and self.coverage is None
        return 1 if plain and not self.in_group else 2

    @classmethod
    def _fields_of_format_3(cls) -> list[Field[Any]]:
        older = (*_OPTIONAL_IN_2, *_OPTIONAL_IN_2_OF.get(getattr(cls, "kind", ""), ()))
        return [f for f in fields(cls) if f.default is not MISSING and f.name not in older]

    def _coordinates(self, points: Any) -> list[Column]:
        """The user's points as columns, in the coordinates in which the release is measured."""
        from dpwidth.readers.frames import coordinates

        return coordinates(points, self.domain)

    @classmethod
    def _restore(cls, saved: Mapping[str, Any]) -> Self:
        hints, saved = _hints(cls), {"in_group": False, **saved}
        may_lack = {
            1: [field for field in fields(cls) if field.default is not MISSING],
            2: cls._fields_of_format_3(),
        }.get(saved["format_version"], [])
        values = {
            field.name: _typed(field.name, saved[field.name], hints[field.name])
            for field in fields(cls)
            if field.name != "domain" and (field.name in saved or field not in may_lack)
        }
        return cls(domain=Domain.from_dict(saved), **values)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_dict, (self.to_dict(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Release) and _said(self.to_dict()) == _said(other.to_dict())

    def __hash__(self) -> int:
        return hash(json.dumps(_said(self.to_dict())))

    def __repr__(self) -> str:
        parts = [f"{name}={_short(printed(self, name))}" for name in (*self.headline, "epsilon")]
        if self.coverage is not None:
            parts.append(f"coverage={self.coverage:.6g}, min_coverage={_short(self.min_coverage)}")
        if self.adjacency != "replace":
            parts.append(f"adjacency={self.adjacency!r}")
        if self.too_few:
            parts.append("too_few=True")
        if self.seeded:
            parts.append("seeded=True (NOT PRIVATE)")
        return f"{type(self).__name__}({', '.join(parts)})"


def from_dict(saved: Any) -> Release:
    """The release that `to_dict` gave."""
    if not isinstance(saved, Mapping) or saved.get("format") != FORMAT:
        raise ValueError("it is not a dpwidth release; save one with to_json() or --out FILE.json")
    try:
        known = saved["format_version"] in range(1, FORMAT_VERSION + 1)
        if not known or saved["kind"] not in _KINDS:
            raise ValueError(
                f"this dpwidth does not know a {saved['kind']!r} release in format "
                f"{saved['format_version']!r}; upgrade dpwidth"
            )
        release = _KINDS[saved["kind"]]._restore(saved)
        if fault := next(faults(release, release._parts), None):
            raise TypeError(fault)
        return release
    except KeyError as error:
        raise ValueError(f"the release lacks {error}; use an unedited copy") from None
    except (TypeError, OverflowError) as error:
        raise ValueError(f"the release is damaged ({error}); use an unedited copy") from None


def load(path: str | os.PathLike[str]) -> Release:
    """Read a release that was saved as JSON."""
    try:
        return from_dict(json.loads(Path(path).read_bytes()))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"cannot load {path}: it is not JSON ({error})") from None
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from None


# Reading a class's hints would be half the time that a release of many groups takes to load.
_hints: Callable[[Any], dict[str, Any]] = cache(typing.get_type_hints)


def _said(saved: Any) -> Any:
    """A saved form, without the record of how it and its parts came about."""
    if isinstance(saved, dict):
        return {name: _said(part) for name, part in saved.items() if name not in _NOT_COMPARED}
    is_members = isinstance(saved, list) and saved and isinstance(saved[0], dict)
    return list(map(_said, saved)) if is_members else saved


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Release):
        return value.to_dict()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _typed(name: str, value: Any, hint: Any) -> Any:
    """A saved value as the type that its field declares."""
    if hint is Any:
        # The kind's own `_restore` has made it.
        return value
    options = typing.get_args(hint)
    if type(None) in options:
        return None if value is None else _typed(name, value, options[0])
    if hint == tuple[str, ...]:
        if isinstance(value, list) and all(isinstance(text, str) for text in value):
            return tuple(value)
    elif not isinstance(hint, type):
        array = np.array(value)
        if array.ndim and array.dtype.kind in "if" and np.isfinite(array).all():
            return array.astype(np.float64 if hint == Floats else np.int64)
    elif issubclass(hint, Release):
        if isinstance(part := from_dict(value), hint):
            return part
    elif hint is float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
    elif type(value) is hint:
        return value
    raise TypeError(f"{name} has the wrong type")


def _short(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 36:
            return f"<{' x '.join(map(str, value.shape))} array>"
        return f"[{', '.join(map(_short, value))}]"
    if isinstance(value, str) and not value.isprintable():
        return repr(value)
    return f"{value:.6g}" if isinstance(value, float) else str(value)
