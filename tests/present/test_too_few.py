"""Nothing shows a release of too few people as a finding."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import dpwidth
from dpwidth.present.presenter import headline, presenter

from support.written import releases

KINDS = [*((2, kind) for kind in releases(2)), (1, "slab"), (1, "box"), (3, "slab"), (3, "box")]


@pytest.mark.parametrize(("size", "kind"), KINDS)
def test_there_is_no_finding_in_words_or_in_the_picture(size, kind):
    release = releases(size, too_few=True)[kind]
    assert "Found" not in release.summary()
    assert headline(release).startswith("Too few people")
    release.plot(ax=(own := Figure().subplots()))
    for axes in (*release.plot().axes, own):
        assert [text.get_text() for text in axes.texts] == ["Too few people\nto show a shape"]
        assert not any(patch.get_fill() or patch.get_gid() for patch in axes.patches)


def test_a_description_leaves_out_a_part_of_too_few():
    whole = releases(2)["description"]
    found = replace(whole, outline=replace(whole.outline, too_few=True))
    assert "There are too few people for the outline." in found.summary()
    assert [shape.label for shape in presenter(found).shapes()] == ["box"]
    found = replace(whole, box=replace(whole.box, too_few=True))
    assert (found.elongation, found.correlation, found.looks_like) == (None, None, None)
    assert "<=" not in found.summary()
    assert [shape.label for shape in presenter(found).shapes()] == ["outline"]


def test_a_heat_map_of_too_few_gives_no_contours_and_no_points():
    heatmap = dpwidth.heatmap(np.zeros((3, 2)), [(-1, 1)] * 2, 1, seed=0)
    for method in (heatmap.contours, heatmap.sample):
        with pytest.raises(ValueError, match="too few people"):
            method()
    assert not heatmap.plot().axes[0].images
