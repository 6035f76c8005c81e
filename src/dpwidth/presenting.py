"""What a release asks of the code that presents it.

`present/` imports `releases/`, so a release cannot import it in turn. The package's `__init__`,
which is above both and runs before either, supplies it here. This module stands apart from
`releases/` so that doing so imports no NumPy.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

R_contra = TypeVar("R_contra", contravariant=True)


class Presentation(Protocol[R_contra]):
    """The work behind the methods of `Release` that have these names."""

    def summary(self, release: R_contra) -> str: ...

    def plot(self, release: R_contra, ax: Any, basemap: Any) -> Any: ...

    def save(self, release: R_contra, path: Path, basemap: Any, budget: Any) -> None: ...

    def explore(self, release: R_contra, tiles: str) -> Any: ...

    def to_geopandas(self, release: R_contra) -> Any: ...

    def to_geojson(self, release: R_contra) -> dict[str, Any]: ...

    def to_html(self, release: R_contra) -> str: ...


_load: Callable[[], Presentation[Any]]


def supply(load: Callable[[], Presentation[Any]]) -> None:
    """Say how to get the presentation. `load` is not called until a release needs it."""
    global _load
    _load = load


def presentation() -> Presentation[Any]:
    return _load()
