"""The map to explore, in Chromium. Every request is answered from this machine."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
import shapely

import dpwidth

pytest.importorskip("folium")
from dpwidth.present import explore

LEAFLET = Path("/usr/share/javascript/leaflet")
TILE = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><path d='M0 4h8M4 0v8' "
TILE += "stroke='#999' stroke-width='.1'/></svg>"
NAMES = ["<b>x</b>", "{{ 7 * 7 }} {% x {#", '"><img src=leak.png>', "</script>`${1}`\\ é&amp;"]
LEEDS = [(-2.05, -1.05), (53.5, 54.1)]
MAP = "Object.entries(window).find(([name]) => name.startsWith('map_'))[1]"


@pytest.fixture
def opened(browser, tmp_path):
    """Open a release's map. Gives the page, the hosts that it called on, and its notice."""
    if not LEAFLET.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("libjs-leaflet is not installed")
    context, errors = browser.new_context(), []
    context.set_default_timeout(120_000)

    def opened(release, tiles="OpenStreetMap"):
        page, hosts = context.new_page(), set()

        def answer(route):
            address = urlsplit(route.request.url)
            hosts.add(address.hostname)
            if (name := Path(address.path).name).startswith("leaflet."):
                route.fulfill(path=LEAFLET / name)
            else:
                route.fulfill(body=TILE, content_type="image/svg+xml")

        text, fetches = explore.page(release, tiles)
        (path := tmp_path / "map.html").write_text(text, "utf-8")
        page.route(lambda url: url != path.as_uri(), answer)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        page.wait_for_selector(".leaflet-tile-loaded")
        return page, hosts, fetches

    yield opened
    context.close()
    assert errors == []


def hover(page, lon, lat):
    at = page.evaluate(f"{MAP}.latLngToContainerPoint([{lat}, {lon}])")
    page.mouse.move(5, 300)
    page.wait_for_function("!document.querySelector('.dpwidth-tip')")
    # Leaflet looks at the pointer only so often.
    page.wait_for_timeout(100)
    page.mouse.move(at["x"], at["y"])
    return page.locator(".dpwidth-tip").inner_text()


def test_groups_are_layers_with_values_on_hover_and_names_stay_text(opened):
    geopandas = pytest.importorskip("geopandas")
    squares = [shapely.box(-2 + i / 5, 53.6, -1.8 + i / 5, 54) for i in range(4)]
    districts = geopandas.GeoDataFrame({"name": NAMES}, geometry=squares, crs=4326)
    sizes = [400, 300, 200, 100]
    rows = np.repeat([(-1.9 + i / 5, 53.8) for i in range(4)], sizes, axis=0)
    keywords = {"by": np.repeat(NAMES, sizes), "groups": NAMES, "districts": districts}
    counts = dpwidth.by_group(dpwidth.choropleth, rows, LEEDS, 1, lonlat=True, seed=0, **keywords)
    page, hosts, fetches = opened(counts)
    layers = page.locator(".leaflet-control-layers label")
    assert [name.strip() for name in layers.all_inner_texts()] == NAMES
    for at in (1, 3):
        layers.nth(at).click()
        assert page.locator(".note").inner_text() == NAMES[at]
        name, value, interval = hover(page, -1.9 + at / 5, 53.8).splitlines()
        assert (name, value) == (NAMES[at], f"rows: {counts[NAMES[at]].counts[at]:.0f}")
        assert interval.startswith("95% interval")
    assert page.locator("b, img[src*=leak]").count() == 0
    assert len(hosts) == 2
    assert all(host in fetches for host in hosts)
    assert fetches in page.locator("aside").inner_text()
    assert page.title().startswith("NOT PRIVATE")


@pytest.mark.parametrize(
    ("keywords", "bounds", "middle", "spread", "place"),
    [
        ({"crs": 27700}, [(39e4, 47e4), (39e4, 47e4)], (43e4, 433e3), 2000, (-1.546, 53.792)),
        ({"lonlat": True}, [(175, -175), (-20, -14)], (180.2, -17), 0.4, (180.2, -17)),
    ],
)
def test_a_region_lies_over_its_place_on_the_user_s_own_tiles(
    opened, keywords, bounds, middle, spread, place
):
    rows = np.random.default_rng(0).normal(middle, spread, (3000, 2))
    region = dpwidth.region(rows, bounds, 1, seed=0, **keywords)
    page, hosts, _ = opened(region, "http://localhost/{z}/{x}/{y}.png")
    assert "localhost" in hosts
    density = float(hover(page, *place).splitlines()[0].rpartition(": ")[2])
    # The pointer is on a whole pixel, so it may be in a neighbouring cell.
    at = region.domain.projected([np.array([value], float) for value in middle])
    near = shapely.dwithin(
        shapely.polygons(region.heatmap.corners), shapely.points(*at), region.area**0.5 / 50
    )
    assert abs(1e6 * region.heatmap.density[near] / density - 1).min() < 0.05


def test_what_cannot_be_explored_is_refused(monkeypatch):
    rows = np.random.default_rng(0).normal((-1.5, 53.8), 0.05, (2000, 2))
    heatmap = dpwidth.heatmap(rows, LEEDS, 1, lonlat=True, seed=0)
    for release, tiles, message in [
        (dpwidth.heatmap(rows, LEEDS, 1, seed=0), "OpenStreetMap", "--lonlat or --crs"),
        (dpwidth.heatmap(rows[:0], LEEDS, 1, lonlat=True, seed=0), "OpenStreetMap", "too few"),
        (heatmap, "streets", "unknown"),
    ]:
        with pytest.raises(ValueError, match=message):
            explore.explore(release, tiles)
    monkeypatch.setattr(explore.layers, "MOST_NUMBERS", 100)
    with pytest.raises(ValueError, match="too much detail"):
        explore.explore(heatmap, "OpenStreetMap")
