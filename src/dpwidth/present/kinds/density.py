"""A density in words, and as cells in its box."""

import math

import numpy as np

from dpwidth.present import words
from dpwidth.present.kinds.box import BoxPresenter
from dpwidth.present.presenter import Mesh, Presenter, Shape
from dpwidth.present.properties import scalars
from dpwidth.releases import Density


class DensityPresenter(Presenter[Density]):
    def found(self) -> list[str]:
        density = self.release
        cells = " by ".join(map(str, density.counts.shape))
        first, *rest = BoxPresenter(density.box).found()
        return [f"noisy counts of {words.who(density)} in {cells} cells of {first}", *rest]

    def promises(self) -> list[str]:
        return [words.outside(self.release, self.release.box.max_outside, "the box", end=".")]

    def title(self) -> str:
        return f"The density in a {BoxPresenter(self.release.box).name()}"

    def short_promise(self) -> str:
        return BoxPresenter(self.release.box).short_promise()

    def shapes(self) -> list[Shape]:
        return [BoxPresenter(self.release.box).frame()]

    def cells(self) -> Mesh:
        density, box = self.release, self.release.box
        places = np.indices(density.counts.shape).reshape(2, -1).T
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        size = box.widths / density.counts.shape
        # Noise alone lifts about two cells above this many standard deviations.
        deviations = max(1, math.log(density.counts.size / 4) / math.sqrt(2))
        return Mesh(
            label=f"{words.who(density)} in a cell (noise ±{density.noise:.2g})",
            corners=(box.low + (places[:, None] + square) * size) @ box.axes,
            values=density.counts.ravel(),
            floor=max(0.5, density.noise * deviations),
            properties=scalars(density),
            columns={"count": density.counts.ravel()},
        )
