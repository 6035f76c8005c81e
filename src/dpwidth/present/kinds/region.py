"""A region in words, and as a shape over its heat map."""

from dataclasses import replace

from dpwidth.present import counting, words
from dpwidth.present.kinds.heatmap import HeatmapPresenter
from dpwidth.present.presenter import Mesh, Presenter, Shape
from dpwidth.present.properties import guaranteed
from dpwidth.releases import Region


class RegionPresenter(Presenter[Region]):
    single_feature = True

    def found(self) -> list[str]:
        region = self.release
        parts = len(region.polygons) - 1
        holes = len(region.rings) - 1 - parts
        return [
            f"a region of {self._area()}, in {parts:,} part{'s' * (parts != 1)} "
            f"with {holes:,} hole{'s' * (holes != 1)},",
            f"made to hold {self._asked()} of about {region.heatmap.count:,} "
            f"{counting.label(region)}.",
        ]

    def promises(self) -> list[str]:
        region = self.release
        return [
            *words.holds(region, "the region"),
            words.outside(region, region.max_outside, "the region", end="."),
        ]

    def title(self) -> str:
        return f"The {self._asked()} region covers {self._area()}"

    def short_promise(self) -> str:
        return words.held(self.release, self.release.max_outside, "the region")

    def shapes(self) -> list[Shape]:
        region = self.release
        properties = guaranteed(region, region.max_outside)
        label = f"{self._asked()} region"
        return [Shape(label=label, geometry=region.geometry, properties=properties)]

    def cells(self) -> Mesh:
        return replace(HeatmapPresenter(self.release.heatmap).cells(), properties=None)

    def _asked(self) -> str:
        return words.percent(self.release.coverage or 0)

    def _area(self) -> str:
        return words.area(self.release, self.release.area)
