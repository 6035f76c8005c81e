"""A heat map as a GeoTIFF of people in each pixel, with a band for each group."""

import math
import warnings
from typing import Any, NamedTuple, Self

import numpy as np

from dpwidth.geometry.pixel_shares import shared_out
from dpwidth.geometry.sketch import PIXEL, PIXELS, RING
from dpwidth.present import counting
from dpwidth.present.presenter import headline, presenter
from dpwidth.present.text import caption
from dpwidth.present.words import printable
from dpwidth.releases import Distribution, Groups, Heatmap, Release
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.terms.arrays import Floats
from dpwidth.terms.bounds import Domain

try:
    from rasterio.errors import NotGeoreferencedWarning
    from rasterio.io import MemoryFile
    from rasterio.transform import Affine
except ImportError as error:
    raise ImportError("a GeoTIFF needs rasterio: pip install 'dpwidth[raster]'") from error

# The kinds that hold a heat map.
_KINDS = ("heatmap", "region", "description", "distribution")
#: The pixels along the longer side of the bounds are a power of two between these.
FEWEST_ACROSS, MOST_ACROSS = 256, 4096
#: In all bands together, which before compression is 256 MB. Many groups get fewer across.
MOST_PIXELS = 2**26
# Pixels are half as wide as the cells that hold the most crowded quarter of the people.
_CROWDED, _PIXELS_A_CELL = 0.25, 2
# On the globe a side is straight only for so many pixels.
_STRAIGHT = 16
# So many parts of cells are shared out at once.
_BATCH = 2**17


def check(kind: str, domain: Domain) -> None:
    """Raise unless such a release has a heat map. Groups are judged by their members, later."""
    if kind not in (*_KINDS, Groups.kind) or domain.dimension != 2:
        raise ValueError(
            "a .tif file holds a heat map, so it is for heatmap, region, and describe or "
            "distribution of two columns: use .gpkg or .geojson for other shapes"
        )
    if domain.log:
        raise ValueError(
            "the pixels of a .tif file are evenly spaced, so it cannot hold a map on a log scale: "
            "use .gpkg for its cells, or .png"
        )


def geotiff(release: Release) -> bytes:
    """The file's content. A band sums to its map's count, and one of too few people is all NaN."""
    parts = presenter(release).parts()
    members = [part.release for part in parts] or [release]
    check(members[0].kind, domain := release.domain)
    if any(isinstance(member, Distribution) and member.kept is not None for member in members):
        raise ValueError(
            "a .tif file holds a heat map, and a marginal has none of its own: release the "
            "distribution of just these two columns, in this order, or use .png"
        )
    maps = [_heatmap(member) for member in members]
    grid = _Grid.of(domain, _across([each for each in maps if each is not None], len(maps)))
    profile = {
        "driver": "GTiff",
        "width": grid.columns,
        "height": grid.rows,
        "count": len(maps),
        "dtype": "float32",
        "nodata": math.nan,
        "crs": "EPSG:4326" if domain.plane else domain.system and domain.system.definition.to_wkt(),
        "transform": Affine(grid.steps[0], 0, grid.corner[0], 0, grid.steps[1], grid.corner[1]),
        "compress": "deflate",
        "interleave": "band",
    }
    # Pixels of size 1 from the origin are the user's own, and no lack of a place.
    quiet = warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning)
    with quiet, MemoryFile() as memory:
        with memory.open(**profile) as file:
            file.update_tags(**_tags(release))
            for band, heatmap in enumerate(maps, 1):
                _write(file, band, grid, heatmap)
                label = counting.label(heatmap or release)
                file.set_band_description(band, parts[band - 1].title if parts else label)
                file.set_band_unit(band, f"{label} in a pixel")
        return bytes(memory.read())


class _Grid(NamedTuple):
    """Pixels over the bounds, in their coordinates, from the top left."""

    domain: Domain
    corner: Floats
    steps: Floats
    #: The bounds' width and height in pixels, of which the last may be a part.
    spans: Floats

    @classmethod
    def of(cls, domain: Domain, across: int) -> Self:
        (left, right), (bottom, top) = domain.bounds
        if domain.plane is not None:
            left, right = domain.plane.west, domain.plane.east
        sides = np.array([right - left, top - bottom])
        # Columns that are no place may be in different units.
        steps = np.full(2, sides.max() / across) if domain.on_earth else sides / across
        return cls(domain, np.array([left, top]), steps * (1, -1), sides / steps)

    @property
    def columns(self) -> int:
        return max(1, math.ceil(self.spans[0] - 1e-9))

    @property
    def rows(self) -> int:
        return max(1, math.ceil(self.spans[1] - 1e-9))

    def people(self, heatmap: Heatmap) -> Floats:
        """The people in each pixel, spread within their cells as `count_in` spreads them."""
        sketch, found = heatmap.sketch, np.zeros((self.rows, self.columns))
        pixels = PIXEL * sketch.tiling.sides * self.spans.max()
        cuts = np.ceil(pixels / _STRAIGHT).astype(np.int64)
        for cut in np.unique(cuts[heatmap.people > 0]).tolist():
            steps = np.indices((cut, cut)).reshape(2, -1).T
            offsets = PIXELS[:, None, None] + PIXEL / cut * (steps[:, None] + RING)
            cells = np.flatnonzero((cuts == cut) & (heatmap.people > 0))
            for own in np.array_split(cells, math.ceil(len(cells) * offsets.size / 8 / _BATCH)):
                corners = self._placed(sketch.placed(own, offsets.reshape(-1, 2)).reshape(-1, 2))
                weights = (sketch.pixels[own] / cut**2).repeat(cut**2)
                kept = np.isfinite(corners).all(axis=(1, 2)) & (weights > 0)
                found += shared_out(corners[kept], weights[kept], self.rows, self.columns)
        # What falls off a projection's map has no pixel.
        return found * float(heatmap.people.sum() / (found.sum() or 1))

    def _placed(self, points: Floats) -> Floats:
        """Fours of corners on the plane, in pixels. Those beyond the bounds move to their edge."""
        corners = self.domain.unprojected(points).reshape(-1, 4, 2)
        if (plane := self.domain.plane) is not None:
            lon = corners[..., 0]
            lon -= 360 * np.round((lon - lon[:, :1]) / 360)
            lon -= 360 * np.round((lon.mean(axis=1)[:, None] - (plane.west + plane.east) / 2) / 360)
        return np.asarray(((corners - self.corner) / self.steps).clip(0, self.spans))


def _heatmap(release: Release) -> Heatmap | None:
    found: Heatmap | None = getattr(release, "heatmap", release)  # type: ignore[arg-type]
    return None if found is None or found.too_few or release.too_few else found


def _across(maps: list[Heatmap], bands: int) -> int:
    wanted = float(FEWEST_ACROSS)
    for heatmap in maps:
        shares = np.sqrt(heatmap.sketch.areas / heatmap.sketch.box.area)
        weights = heatmap.people + 1e-9
        crowded = np.quantile(shares, _CROWDED, weights=weights, method="inverted_cdf")
        wanted = max(wanted, _PIXELS_A_CELL / crowded)
    most = min(MOST_ACROSS, math.sqrt(MOST_PIXELS / bands))
    return int(2 ** min(math.ceil(math.log2(wanted) - 1e-9), math.floor(math.log2(most))))


def _write(file: Any, band: int, grid: _Grid, heatmap: Heatmap | None) -> None:
    if heatmap is None:
        file.write(np.full((grid.rows, grid.columns), np.nan, np.float32), band)
        file.update_tags(band, too_few="true")
    else:
        file.write(grid.people(heatmap).astype(np.float32), band)
        file.update_tags(band, count=heatmap.count, count_error=heatmap.count_error)


def _tags(release: Release) -> dict[str, Any]:
    warning = f"{SEEDED_WARNING}. " * release.seeded
    return {
        "TIFFTAG_IMAGEDESCRIPTION": printable(f"{warning}{headline(release)}. {caption(release)}"),
        "epsilon": release.epsilon,
        "adjacency": release.adjacency,
        "beta": release.beta,
        "seeded": str(release.seeded).lower(),
    }
