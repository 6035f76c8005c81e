"""A heat map's cells where they lie on the plane, with finer pixels inside them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from dpwidth.geometry import ground
from dpwidth.geometry.fit import Fit, quarter_shares
from dpwidth.geometry.land import Land
from dpwidth.geometry.prior import Prior
from dpwidth.geometry.surface import Surface
from dpwidth.geometry.tiling import QUARTERS, Tiling
from dpwidth.geometry.window import Window
from dpwidth.terms.arrays import Floats, Ints
from dpwidth.terms.bounds import Domain

#: The corners of a unit square, counter-clockwise.
RING = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
#: The lowest corners of a cell's 4 × 4 pixels, in their order, and a pixel's side.
PIXELS = (QUARTERS[:, None] / 2 + QUARTERS / 4).reshape(16, 2)
PIXEL = 1 / 4

# The quarters of a cell with this many scales of noise in people are spread by splines of the
# cell's size. Fuller and emptier cells get narrower and wider ones, within these limits.
_AMPLE, _WIDTHS = 2, (0.4, 1.5)
# A layout is rounded to this many steps in all.
_LAYOUT_STEPS = 500


@dataclass(frozen=True)
class Sketch:
    domain: Domain
    #: Each square of the tiling, in unit places.
    windows: list[Window]
    tiling: Tiling
    people: Floats
    #: The scale of each cell's Laplace noise.
    noise: Floats
    #: If a population lays each cell's people out, the weights of its 16 pixels.
    layout: Ints | None = None
    land: Land | None = None

    @cached_property
    def box(self) -> Window:
        return Window.of_box(self.domain.box)

    def placed(self, cells: Ints, offsets: Floats) -> Floats:
        """Places on the plane. `offsets[i]` are several places in cell i, as a unit square."""
        places = self.tiling.lows[cells, None] + self.tiling.sides[cells, None, None] * offsets
        for square, window in enumerate(self.windows):
            own = self.tiling.squares[cells] == square
            places[own] = window.within(self.box).outward(places[own])
        return places

    @cached_property
    def corners(self) -> Floats:
        return self.placed(np.arange(len(self.tiling)), RING)

    @cached_property
    def areas(self) -> Floats:
        """Each cell's area on the plane."""
        squares = np.array([window.area for window in self.windows]) * self.box.area
        return np.asarray(squares[self.tiling.squares] * self.tiling.sides**2)

    @cached_property
    def pixels(self) -> Floats:
        """Each cell's people in its 16 pixels: leaning to crowded neighbours, and within bounds."""
        if self.layout is not None:
            return self._kept_within(self._laid_out)
        return self._kept_within(_quartered(*self._quarters)[1].reshape(-1, len(PIXELS)))

    @property
    def _laid_out(self) -> Floats:
        assert self.layout is not None
        return np.asarray(self.layout * (self.people / self.layout.sum(axis=1))[:, None])

    @cached_property
    def _quarters(self) -> tuple[Tiling, Floats]:
        if self.layout is None:
            return _quartered(self.tiling, self.people)
        return Tiling((self.tiling.depths + 1).repeat(4)), self._laid_out.reshape(-1, 4).sum(axis=1)

    def _ashore(self, land: Land, quarters: Floats) -> Floats:
        """The quarters' people, moved within their cells to where the land is."""
        cells = np.flatnonzero(self.people > 0)
        middles = self.placed(cells, PIXELS + PIXEL / 2).reshape(-1, 2)
        dry = ground.covered(land.area, *middles.T).reshape(-1, 4, 4).mean(axis=2)
        quarters = quarters.reshape(-1, 4).copy()
        kept = quarters[cells] * np.where(dry.any(axis=1, keepdims=True), dry, 1)
        quarters[cells] = kept * (self.people[cells] / kept.sum(axis=1))[:, None]
        return quarters.ravel()

    def _kept_within(self, pixels: Floats) -> Floats:
        """The pixels of cells that cross the edge of the bounds, with their people moved inside."""
        bounds = ground.footprint(self.domain)
        inside = ground.covered(bounds, *self.corners.reshape(-1, 2).T).reshape(-1, 4)
        cells = np.flatnonzero(~inside.all(axis=1) & (self.people > 0))
        middles = self.placed(cells, PIXELS + PIXEL / 2).reshape(-1, 2)
        kept = pixels[cells] * ground.covered(bounds, *middles.T).reshape(-1, len(PIXELS))
        cells, kept = cells[kept.any(axis=1)], kept[kept.any(axis=1)]
        pixels[cells] = kept * (self.people[cells] / kept.sum(axis=1))[:, None]
        return pixels

    @cached_property
    def surface(self) -> Surface:
        """The smoothed map. A cell whose count is mostly noise is spread the wider."""
        widen = np.sqrt(_AMPLE * self.noise / np.maximum(self.people, self.noise)).clip(*_WIDTHS)
        widths = np.minimum(self.tiling.sides * widen, 0.5).repeat(4)
        quarters, people = self._quarters
        if self.land is not None:
            people = self._ashore(self.land, people)
        return Surface.of(quarters, self.windows, people, widths)

    def density_at(self, points: Floats) -> Floats:
        """The surface's people for each unit of area, at (n, 2) points of the plane."""
        places = self.box.inward(points)
        heights = np.max([sheet.at(places) for sheet in self.surface.sheets], axis=0)
        if self.land is not None:
            heights = heights * ground.covered(self.land.area, *points.T)
        return np.asarray(heights / self.box.area)

    def densest(self, share: float) -> Any:
        """The densest area on the plane, within the bounds and mask, with a share of the map."""
        surface = self.surface.smooth_at(share)
        [level], _ = surface.levels(np.array([share]))
        found = ground.joined(shapely.transform(surface.above(level), self.box.outward))
        allowed = ground.footprint(self.domain) if self.land is None else self.land.area
        return ground.clipped(found, allowed)


def layout_of(tiling: Tiling, fit: Fit, prior: Prior) -> Ints:
    """`Sketch.layout`, as a population and the neighbours would have it between them."""
    _, people = _quartered(*_quartered(tiling, fit.people, prior, fit.trust), prior, fit.trust)
    shares = people.reshape(-1, len(PIXELS)) / np.where(fit.people, fit.people, 1)[:, None]
    return np.maximum(np.rint(_LAYOUT_STEPS * shares), 1).astype(np.int64)


def _quartered(
    tiling: Tiling, people: Floats, prior: Prior | None = None, trust: float = 0
) -> tuple[Tiling, Floats]:
    shares, own = np.full((len(tiling), 4), 0.25), people > 0
    shares[own] = quarter_shares(tiling.edges, people, tiling.starts[own], tiling.depths[own])
    if prior is not None:
        hints = prior.shares(tiling.starts[own], tiling.depths[own], shares[own])
        shares[own] += trust * (hints - shares[own])
    return Tiling((tiling.depths + 1).repeat(4)), (people[:, None] * shares).ravel()
