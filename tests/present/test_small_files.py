"""Pictures in files: what they leave out or share changes nothing that can be seen."""

import io
import re

import numpy as np
import PIL.Image
import pytest

import dpwidth
from dpwidth.present.drawing.picture import rendered

BOUNDS = [(6, 19), (35, 48)]


@pytest.fixture(scope="module")
def regions():
    rows = np.random.default_rng(0).normal((12, 43), (2, 1.5), (6000, 2))
    keywords = {"by": np.digitize(rows[:, 1], (42.4, 43.6)), "groups": range(3), "seed": 0}
    return dpwidth.by_group(dpwidth.region, rows, BOUNDS, 2, lonlat=True, **keywords)


def blurred(png):
    image = PIL.Image.open(io.BytesIO(png)).convert("RGB")
    return np.asarray(image.resize((100, 100), PIL.Image.Resampling.BOX), float)


def test_panels_share_one_basemap_and_a_browser_shows_what_matplotlib_does(regions, browser):
    svg = rendered(regions, "svg")
    assert svg.count(b'id="backdrop-land"') == 1
    assert svg.count(b'href="#backdrop-land"') == 2
    assert not re.search(rb'<path d="[^"]*\.\d{3}', svg)
    page = browser.new_page()
    page.set_content(svg[svg.index(b"<svg") :].decode())
    seen = blurred(page.locator("svg").screenshot())
    page.close()
    regions.plot().savefig(usual := io.BytesIO(), format="png", dpi=200)
    # The caption is left out, since each has its own fonts.
    for other in (seen, blurred(rendered(regions, "png"))):
        assert abs(other - blurred(usual.getvalue()))[8:85].mean() < 1.5


def test_a_picture_is_never_that_of_the_release_before(regions):
    first, second, again = (rendered(regions[group], "svg") for group in (0, 1, 0))
    assert first == again == rendered(regions[0], "svg") != second
