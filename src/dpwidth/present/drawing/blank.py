"""A release of too few people is drawn without its shape, which would be read as a finding."""

from typing import Any

from matplotlib.axes import Axes

from dpwidth.present.drawing.columns import View
from dpwidth.present.presenter import Presenter


def draw_panel(axes: Axes, shown: Presenter[Any]) -> None:
    """The main panel of a release that is not planar. If it is blank, only its axes are drawn."""
    if shown.blank and shown.mappable:
        View.of(shown.release.domain).blank(axes)
        return
    before = {*axes.patches, *axes.texts}
    shown.draw(axes)
    if shown.blank:
        for noise in {*axes.patches, *axes.texts} - before:
            noise.remove()
